// Gives each vector of a fill a lane: it copies groups of them to a transposed buffer, and back.
#include "tandem/cpu/vectors.hpp"

namespace tandem::detail::cpu {
namespace {

bool is_shared(const ParameterArrays& sets, unsigned table) {
  return std::none_of(sets.arrays[table].strides, sets.arrays[table].strides + sets.rank, std::identity());
}

// The entries of a buffer, for each vector of a group.
uint64_t entries_of(const VectorTerms& terms) {
  uint64_t entries = terms.length;
  for (unsigned k = 0; k < MOST_TABLES; ++k) entries += is_shared(terms.sets, k) ? 0 : terms.set_sizes[k];
  return entries;
}

// `Word` is as wide as a component.
template <class Word>
class GroupFinisher {
 public:
  GroupFinisher(const FinishKernels& kernels, const VectorArray& array)
      : kernels_(kernels),
        array_(array),
        buffer_(std::make_unique_for_overwrite<Word[]>(kernels.lanes * entries_of(array.terms))),
        group_{buffer_.get(), array.terms.length, {}, {}} {
    Word* free = buffer_.get() + (kernels.lanes * array.terms.length);
    for (unsigned k = 0; k < MOST_TABLES; ++k) {
      group_.is_shared[k] = is_shared(array.terms.sets, k);
      group_.tables[k] = group_.is_shared[k] ? array.terms.sets.arrays[k].data : free;
      tables_[k] = free;
      if (!group_.is_shared[k]) free += kernels.lanes * array.terms.set_sizes[k];
    }
  }

  // Spare lanes repeat the last vector.
  void finish(uint64_t first, size_t count) {
    const auto lanes = static_cast<int64_t>(kernels_.lanes);
    const VectorTerms& terms = array_.terms;
    Word* vectors[VectorGroup::MOST_LANES];
    for (size_t i = 0; i < kernels_.lanes; ++i) {
      const Run place = array_.locate(first + least(i, count - 1));
      vectors[i] = static_cast<Word*>(array_.out) + place.offset;
      copy(buffer_.get() + i, lanes, vectors[i], array_.component_stride, terms.length);
      for (unsigned k = 0; k < MOST_TABLES; ++k) {
        if (group_.is_shared[k]) continue;
        const Word* set =
            static_cast<const Word*>(terms.sets.arrays[k].data) + terms.sets.locate(place.index).of[k];
        copy(tables_[k] + i, lanes, set, 1, terms.set_sizes[k]);
      }
    }
    kernels_.finish_group(group_);
    for (size_t i = 0; i < count; ++i)
      copy(vectors[i], array_.component_stride, buffer_.get() + i, lanes, terms.length);
  }

 private:
  static void copy(Word* to, int64_t to_stride, const Word* from, int64_t from_stride, uint64_t count) {
    for (int64_t j = 0; std::cmp_less(j, count); ++j)
      copy_bytes(to + (j * to_stride), from + (j * from_stride), sizeof(Word));
  }

  const FinishKernels& kernels_;
  const VectorArray& array_;
  std::unique_ptr<Word[]> buffer_;
  VectorGroup group_;
  Word* tables_[MOST_TABLES];
};

template <class Word>
void finish_range(const FinishKernels& kernels, const VectorArray& array, uint64_t first, uint64_t end) {
  // A buffer must not be much larger than the vectors that it serves.
  constexpr uint64_t most_entries = 1 << 16;
  if (end - first < 3 || entries_of(array.terms) > most_entries) {
    for (uint64_t i = first; i < end; ++i) kernels.finish_alone(array, i);
    return;
  }
  GroupFinisher<Word> finisher(kernels, array);
  for (; first < end; first += kernels.lanes)
    finisher.finish(first, least<uint64_t>(kernels.lanes, end - first));
}

}  // namespace

void finish_vectors(const Cpu& where, const FinishKernels& kernels, const VectorArray& array) {
  const uint64_t count = array.region.size();
  const uint64_t work = array.terms.length + array.terms.set_sizes[1];  // for each vector, roughly
  const uint64_t piece =
      align(divide_up<uint64_t>(65536, work), array.terms.length > 65536 ? 1 : VectorGroup::MOST_LANES);
  const auto finish = [&](uint64_t first, uint64_t end) {
    (kernels.component_bytes == 4 ? finish_range<uint32_t> : finish_range<uint64_t>)(kernels, array, first,
                                                                                     end);
  };
  const uint64_t tasks = divide_up(count, piece);
  if (tasks < THREADED_TASKS || runs_undivided(where)) {
    finish(0, count);
    return;
  }
  run_tasks(where, tasks, [&](uint64_t task) { finish(task * piece, least(count, (task + 1) * piece)); });
}

}  // namespace tandem::detail::cpu
