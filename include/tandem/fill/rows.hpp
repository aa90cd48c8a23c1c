// A stream for each row, in one call.
//
//   tandem::fill_split(where, out, seeds, rows, columns, rng, distribution);
//   tandem::fill_walks(where, out, ids, rows, columns, rng.walks(), step, distribution);
//
// A row depends on its own index alone. The indices are integers of 32 or 64 bits where the fill runs. The
// CPU refuses a negative one; a device cannot, and sign-extends it. No generator moves, so a CUDA graph may
// capture these fills, and each replay reads the indices anew. Arrays of parameters are laid over the whole
// output.
#pragma once

#include "tandem/fill/slice.hpp"
#include "tandem/gpu/walk_kernel.hpp"

namespace tandem {

// An output that is not row-major without gaps. The strides count elements, and may be negative.
template <class T>
struct Strided {
  T* out;
  int64_t row_stride, column_stride;
};

namespace detail {

// The rows of `fill_split`, or of `fill_walks`. The CPU overloads it.
template <class Where, class PlanType, class Sink>
Done<Where> run_rows(Where& where, const PlanType& plan, std::false_type /*walks*/, const Region& region,
                     const Sink& sink, const Wait<Where>& wait)
  requires BackendOf<Where>::has_tiles
{
  return run_slice(where, plan, cut_into_rows(region, sink.step(), plan.columns), sink, wait);
}

template <class Where, class PlanType, class Sink>
Done<Where> run_rows(Where& where, const PlanType& plan, std::true_type /*walks*/, const Region& region,
                     const Sink& sink, const Wait<Where>& wait)
  requires BackendOf<Where>::has_tiles
{
  const gpu::WalkKernel<PlanType, Sink> kernel{plan, cut_into_rows(region, sink.step(), plan.columns), sink};
  return BackendOf<Where>::each(where, plan.chain.arrays.count, kernel, wait);
}

// The chain's arrays must be where the fill runs, and apart from its output.
template <class Where>
void check_chain(const Where& where, const KeyChain& chain, ByteRange output) {
  const auto check = [&](ByteRange array, size_t alignment) {
    check_pointer(where, array.first, alignment, array.bytes);
    require(!overlap(array, output), "tandem: the output overlaps the indices");
  };
  if (chain.starts_from_keys) check(chain.arrays.memory(0, sizeof(Key)), alignof(Key));
  for (uint32_t i = 0; i < chain.length; ++i)
    check(chain.memory(chain.links[i]), bytes_of(chain.links[i].type));
}

// A link's numbers for `count` rows from `first` on, on the host.
inline void gather_indices(const KeyChain& chain, const KeyChain::Link& link, uint64_t first, size_t count,
                           uint64_t* out) {
  if (link.array == KeyChain::NO_ARRAY) {
    std::fill_n(out, count, link.number);
  } else if (link.type == IndexType::u32) {
    chain.arrays.gather<uint32_t>(link.array, first, count, out);
  } else if (link.type == IndexType::i32) {
    chain.arrays.gather<int32_t>(link.array, first, count, out);
  } else {
    chain.arrays.gather<uint64_t>(link.array, first, count, out);
  }
}

inline void refuse_negative_indices(const KeyChain& chain, const KeyChain::Link& link) {
  constexpr size_t piece = 256;
  for (uint64_t first = 0; is_signed(link.type) && first < chain.arrays.count; first += piece) {
    uint64_t indices[piece];
    const size_t count = least<uint64_t>(piece, chain.arrays.count - first);
    gather_indices(chain, link, first, count, indices);
    std::fill(indices + count, indices + piece, 0);  // a loop of a known length is vectorised
    uint64_t all = 0;
    for (const uint64_t index : indices) all |= index;
    if (all >> 63 == 0) continue;
    const auto bad = std::ranges::find_if(indices, [](uint64_t index) { return index >> 63 != 0; }) - indices;
    throw std::invalid_argument("tandem: the index of row " +
                                std::to_string(first + static_cast<uint64_t>(bad)) + " is negative");
  }
}

// One link with an index for each row.
template <class Index>
KeyChain chain_of(const Index* indices, uint64_t rows) {
  static_assert(is_index<Index>, "indices are integers of 32 or 64 bits");
  require(rows == 0 || indices != nullptr, "tandem: the pointer to the indices is null");
  KeyChain chain{{.arrays = {{indices, 0, {}}}}, false, 1, {{0, 0, index_type_of<Index>, false}}};
  chain.arrays.add_axis(rows, {1});
  return chain;
}

template <class T>
std::pair<T*, Slice> lay_rows(T* out, uint64_t rows, uint64_t columns) {
  uint64_t size = rows * columns;
  require<std::length_error>(rows == 0 || size / rows == columns,
                             "tandem: rows times columns is 2^64 or more");
  return {out, Slice(size, 0, size)};
}

template <class T>
std::pair<T*, Slice> lay_rows(const Strided<T>& strided, uint64_t rows, uint64_t columns) {
  const Slice::Steps strides = {strided.row_stride, strided.column_stride};
  return {strided.out, Slice({rows, columns}, {0, 0}, {rows, columns}).into(strides)};
}

template <bool AreWalks, class Where, class Out, Engine E, class D>
Done<Where> fill_rows(Where& where, const Out& out, const KeyChain& chain, uint64_t columns, const E& engine,
                      const D& distribution, const Wait<Where>& wait) {
  const auto laid = lay_rows(out, chain.arrays.count, columns);
  const Slice& slice = laid.second;
  return with_output(where, laid.first, distribution, slice.size(), wait,
                     [&]<class S>(const S& sampler, auto* values) {
                       checked_span(layout_of<S>(), 0, columns);
                       sampler.check(slice.size());
                       check_arrays(where, sampler);
                       const auto [lowest, count] = slice.extent();
                       const auto* first = values == nullptr ? values : values + lowest;
                       check_output(where, sampler, first, count);
                       check_chain(where, chain, {first, count * sizeof(*values)});
                       if (slice.size() == 0) return BackendOf<Where>::nothing(where, wait);
                       return run_rows(where, RowsPlan<E, S>{sampler, engine, 0, columns, chain},
                                       std::bool_constant<AreWalks>(), slice.region(),
                                       store_to(values, slice.run_stride()), wait);
                     });
}

}  // namespace detail

// Row `r` is a fill of `columns` from `rng.split(indices[r])`. `out` is a pointer, or a `Strided`.
template <class Where, class Out, class Index, class G, detail::Distribution D>
detail::Done<Where> fill_split(Where&& where, Out out, const Index* indices, uint64_t rows, uint64_t columns,
                               const G& rng, const D& distribution, const detail::Wait<Where>& wait = {}) {
  return detail::fill_rows<false>(where, out, detail::chain_of(indices, rows), columns, rng.engine(),
                                  distribution, wait);
}

// Row `r` is the first `columns` draws of `walks(step, ids[r])`. Values that come in pairs use both of each.
template <class Where, class Out, class Index, class E, detail::Distribution D>
detail::Done<Where> fill_walks(Where&& where, Out out, const Index* ids, uint64_t rows, uint64_t columns,
                               const Walks<E>& walks, uint64_t step, const D& distribution,
                               const detail::Wait<Where>& wait = {}) {
  detail::KeyChain chain = detail::chain_of(ids, rows);
  chain.links[chain.length++] = {step, detail::KeyChain::NO_ARRAY, {}, false};
  return detail::fill_rows<true>(where, out, chain, columns, E{}.with_key(walks.key()), distribution, wait);
}

}  // namespace tandem
