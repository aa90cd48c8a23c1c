#include "slices.hpp"

#include <ranges>

#include "bit_source.hpp"
#include "cpu/whole_order.hpp"
#include "gil.hpp"
#include "items.hpp"
#include "order.hpp"
#include "tandem/distribution/bounded.hpp"

namespace tandem::python {
namespace {

// For fewer entries than this, scalar draws cost less than a buffer of words.
constexpr size_t BUFFERED_ENTRIES = 384;

// It copies the array's layout, which another thread may change while the GIL is let go.
class Slices {
 public:
  explicit Slices(const Items& only) : first_(only), rank_(1) { others_[0] = {1, 0}; }

  Slices(PyArrayObject* array, int axis)
      : first_(PyArray_BYTES(array), static_cast<size_t>(PyArray_DIM(array, axis)),
               static_cast<size_t>(PyArray_ITEMSIZE(array)), PyArray_STRIDE(array, axis)) {
    for (int i = PyArray_NDIM(array); i-- > 0;) {
      if (i == axis) continue;
      others_[rank_++] = {PyArray_DIM(array, i), PyArray_STRIDE(array, i)};
      count_ *= static_cast<size_t>(PyArray_DIM(array, i));
    }
    if (rank_ == 0) others_[rank_++] = {1, 0};
  }

  const Items& first() const { return first_; }
  size_t entries() const { return count_ * first_.count; }

  // In C order of the other axes.
  template <class Visit>
  TANDEM_INLINE void for_each(const Visit& visit) const {
    const Axis last = others_[0];
    Items slice = first_;
    for (size_t run = 0; run < count_ / static_cast<size_t>(last.extent); ++run) {
      slice.data = start_of(static_cast<npy_intp>(run));
      for (npy_intp i = 0; i < last.extent; ++i, slice.data += last.stride) visit(slice);
    }
  }

 private:
  struct Axis {
    npy_intp extent, stride;
  };

  char* start_of(npy_intp run) const {
    char* start = first_.data;
    for (size_t i = 1; i < rank_; run /= others_[i++].extent)
      start += run % others_[i].extent * others_[i].stride;
    return start;
  }

  Items first_;
  Axis others_[NPY_MAXDIMS];  // from the last to the first
  size_t rank_ = 0;
  size_t count_ = 1;
};

// Reads a `BitSource` through pointers that can stay in registers while items are stored.
struct WordReader {
  template <unsigned Width>
    requires(Width == 32)
  TANDEM_INLINE uint32_t bits() {
    if (TANDEM_RARELY(next == end)) {
      const std::span<const uint32_t> words = source.take_many();
      next = words.data();
      end = next + words.size();
    }
    return *next++;
  }

  BitSource& source;
  const uint32_t* next = nullptr;
  const uint32_t* end = nullptr;
};

// These are the swaps by which `Permutation` lists a short order, made on the items themselves. It returns
// `words` as it is afterwards.
template <class Words, class Size>
Words swap_in_each(const Slices& slices, Words words, Size bytes) {
  slices.for_each([&](const Items& slice) {
    for (uint32_t i = 1; i < slice.count; ++i) slice.swap(i, detail::draw_below(words, i + 1), bytes);
  });
  return words;
}

void shuffle_short_slices(const Slices& slices, AnyGenerator& rng) {
  detail::checked_span(detail::layout_of<Standard<uint64_t>>(), position_of(rng),
                       slices.entries() + Permutation::LISTED);
  if (slices.entries() < BUFFERED_ENTRIES) {
    std::visit([&](auto& each) { each = swap_in_each(slices, each, slices.first().bytes); }, rng);
    return;
  }
  BitSource source(rng);
  slices.first().with_size([&](auto bytes) {
    const WordReader rest = swap_in_each(slices, WordReader{source}, bytes);
    source.put_back(static_cast<size_t>(rest.end - rest.next));
  });
  source.hand_back();
}

// Entries of a long order are made this many at a time, so that they stay in the cache.
constexpr size_t PIECE = detail::cpu::LONGEST_WHOLE_ORDER;

// Ctrl-C leaves the items as they were.
void take_in_pieces(const Items& slice, const char* before, const Permutation& order, Device& host,
                    int64_t* entries) {
  try {
    for (size_t first = 0; first < slice.count; first += PIECE) {
      const Items piece = slice.part(first, std::min(PIECE, slice.count - first));
      (*signal_poll())();
      host.fill_places(entries, piece.count, order, detail::PlacesFrom{first, 1});
      piece.take(before, entries);
    }
  } catch (const std::exception&) {
    slice.take(before, std::views::iota(size_t{0}));
    throw;
  }
}

void shuffle_long_slices(const Slices& slices, Device& host, AnyGenerator& rng, Unlock unlock) {
  const size_t n = slices.first().count;
  // A shorter order never touches this room. It makes the block larger than a copy of the items, so that
  // freeing both does not hand their pages back to the system.
  const size_t entry_bytes = std::min(n, PIECE) * sizeof(int64_t);
  const nb::object scratch = scratch_array(entry_bytes + (n * slices.first().bytes));
  char* const before = bytes_of(scratch) + entry_bytes;
  run_unlocked(host, rng, slices.entries(), unlock, [&](Device& device, AnyGenerator& own) {
    AnyGenerator moved = own;
    slices.for_each([&](const Items& slice) {
      const Permutation order = draw_permutation(host, n, moved);
      if (&device != &host) return;
      (*signal_poll())();
      slice.copy_to(before);
      if (n > PIECE) {
        take_in_pieces(slice, before, order, host, reinterpret_cast<int64_t*>(bytes_of(scratch)));
      } else {
        slice.take(before, detail::cpu::WholeOrder::of_this_thread().compute(order.network()));
      }
    });
    own = moved;
  });
}

}  // namespace

void shuffle_slices(nb::handle items, int axis, Device& host, AnyGenerator& rng, Unlock unlock) {
  const bool is_list = PyList_CheckExact(items.ptr());
  auto* const array = reinterpret_cast<PyArrayObject*>(items.ptr());
  require(is_list || (PyArray_Check(items.ptr()) && PyArray_ISWRITEABLE(array) && axis >= 0 &&
                      axis < PyArray_NDIM(array)),
          "x must be a list, or a writable array that has this axis");
  const Slices slices = is_list ? Slices(Items(items)) : Slices(array, axis);
  if (slices.entries() == 0) return;
  if (slices.first().count <= Permutation::LISTED) {
    shuffle_short_slices(slices, rng);
    return;
  }
  // No other thread may see references while some are there twice.
  shuffle_long_slices(slices, host, rng,
                      is_list || PyDataType_REFCHK(PyArray_DESCR(array)) ? nullptr : unlock);
}

}  // namespace tandem::python
