// The fills of vectors. Their counts, shapes and strides are in whole vectors, whose components are side by
// side. stream/vectors.hpp explains their two steps.
#pragma once

#include "tandem/fill/rows.hpp"
#include "tandem/fill/vector_distributions.hpp"

namespace tandem {
namespace detail {

// The CPU overloads it.
template <class Law, class Where>
Done<Where> finish_vectors(const Where& where, Law /*law*/, const VectorArray& array,
                           const Wait<Where>& wait) {
  return BackendOf<Where>::each(where, array.region.size(), FinishVector<Law>{array}, wait);
}

// `write_raw(raw, components)` is the first step, for a distribution and a slice with one more axis.
template <class Where, class D, class WriteRaw>
Done<Where> fill_vectors(Where& where, void* out, const Slice& slice, const D& distribution,
                         const WriteRaw& write_raw) {
  const auto length = static_cast<int64_t>(distribution.length());
  const VectorArray array = {
      out, slice.region(), slice.run_stride(), length, 1, distribution.terms(slice.whole_size())};
  for (const ParameterArrays::Array& table : array.terms.sets.arrays) check_array(where, {table.data, 0});
  const Slice components = slice.of_components(distribution.length(), length, 1);
  const auto first_step = [&] { return write_raw(distribution.raw(slice.whole_size()), components); };
  if (components.size() == 0) return first_step();
  if constexpr (std::is_void_v<Done<Where>>) {
    first_step();
    finish_vectors(where, typename D::Law{}, array, Wait<Where>{});
  } else {
    return finish_vectors(where, typename D::Law{}, array, Wait<Where>{first_step()});
  }
}

template <bool AreWalks, class Where, class Out, Engine E, VectorDistribution D>
Done<Where> fill_rows(Where& where, const Out& out, const KeyChain& chain, uint64_t columns, const E& engine,
                      const D& distribution, const Wait<Where>& wait) {
  const auto laid = lay_rows(out, chain.arrays.count, columns);
  return fill_vectors(where, laid.first, laid.second, distribution,
                      [&](const auto& raw, const Slice& components) {
                        return fill_laid_rows<AreWalks>(where, laid.first, components, chain,
                                                        columns * distribution.length(), engine, raw, wait);
                      });
}

}  // namespace detail

template <class Where, class T, class G, detail::VectorDistribution D>
detail::Done<Where> fill_slice(Where&& where, T* out, const Slice& slice, G& rng, const D& distribution,
                               const detail::Wait<Where>& wait = {}) {
  return detail::fill_vectors(where, out, slice, distribution, [&](const auto& raw, const Slice& components) {
    return fill_slice(where, out, components, rng, raw, wait);
  });
}

template <class Where, class T, class G, detail::VectorDistribution D>
detail::Done<Where> fill(Where&& where, T* out, uint64_t n, G& rng, const D& distribution,
                         const detail::Wait<Where>& wait = {}) {
  return fill_slice(where, out, Slice(n, 0, n), rng, distribution, wait);
}

template <class Where, class Out, class Index, class G, detail::VectorDistribution D>
detail::Done<Where> fill_split(Where&& where, Out out, const Index* indices, uint64_t rows, uint64_t columns,
                               const G& rng, const D& distribution, const detail::Wait<Where>& wait = {}) {
  return detail::fill_rows<false>(where, out, detail::chain_of(indices, rows), columns, rng.engine(),
                                  distribution, wait);
}

template <class Where, class Out, class Index, class E, detail::VectorDistribution D>
detail::Done<Where> fill_walks(Where&& where, Out out, const Index* ids, uint64_t rows, uint64_t columns,
                               const Walks<E>& walks, uint64_t step, const D& distribution,
                               const detail::Wait<Where>& wait = {}) {
  return detail::fill_rows<true>(where, out, detail::chain_of(ids, rows, step), columns,
                                 E{}.with_key(walks.key()), distribution, wait);
}

}  // namespace tandem
