// The loops that run the law of a distribution of vectors, for any kind of SIMD vector.
#pragma once

#include "tandem/cpu/one_lane.hpp"
#include "tandem/cpu/unrolled_lanes.hpp"
#include "tandem/stream/vectors.hpp"

namespace tandem::detail::cpu {

// A vector for each lane, transposed: component `j` of vector `i` is at `j * lanes + i`. So is a table,
// unless all the vectors share one set.
struct VectorGroup {
  static constexpr size_t MOST_LANES = 64;

  void* values;
  uint64_t length;
  const void* tables[MOST_TABLES];
  bool is_shared[MOST_TABLES];
};

// What a law sees of a group.
template <class Simd, class T, class Parts>
class GroupLanes;

template <class Simd, class T, size_t... I>
class GroupLanes<Simd, T, std::index_sequence<I...>> {
  static constexpr size_t LANES = lane_count<Simd, sizeof(T)>;
  using V = typename Simd::template Vec<T, LANES>;

 public:
  using Lanes = std::conditional_t<sizeof...(I) == 1, V, Unrolled<V, I...>>;
  static constexpr size_t COUNT = LANES * sizeof...(I);

  static_assert(COUNT <= VectorGroup::MOST_LANES);

  TANDEM_FN explicit GroupLanes(const VectorGroup& group) : length(group.length), group_(group) {}

  TANDEM_FN Lanes get(uint64_t j) const { return load<T>(group_.values, j); }

  TANDEM_FN void set(uint64_t j, Lanes x) const {
    T* to = static_cast<T*>(group_.values) + (j * COUNT);
    if constexpr (sizeof...(I) == 1) {
      Simd::template store<T>(to, x);
    } else {
      (Simd::template store<T>(to + (I * LANES), x.part[I]), ...);
    }
  }

  template <class P>
  TANDEM_FN Rebind<P, Lanes> term(unsigned table, uint64_t j) const {
    if (!group_.is_shared[table]) return load<P>(group_.tables[table], j);
    P shared;
    copy_bytes(&shared, static_cast<const T*>(group_.tables[table]) + j, sizeof(shared));
    return shared;
  }

  uint64_t length;

 private:
  template <class P>
  TANDEM_FN Rebind<P, Lanes> load(const void* rows, uint64_t j) const {
    const T* from = static_cast<const T*>(rows) + (j * COUNT);
    return Rebind<P, Lanes>{Simd::template load<Rebind<P, V>>(from + (I * LANES))...};
  }

  VectorGroup group_;
};

template <class Simd, class Law>
using LanesFor = GroupLanes<Simd, typename Law::value_type,
                            std::make_index_sequence<least<size_t>(Simd::map_vectors, Law::vectors)>>;

template <class Simd, class Law>
TANDEM_FN void finish_group(const VectorGroup& group) {
  Law::finish(LanesFor<Simd, Law>(group));
}

// For too few vectors to fill the lanes. `Simd` makes each instruction set's copy its own.
template <class Simd, class Law>
TANDEM_FN void finish_alone(const VectorArray& array, uint64_t i) {
  Law::finish(OneVector<typename Law::value_type>(array, array.locate(i)));
}

struct FinishKernels {
  size_t component_bytes, lanes;
  void (*finish_group)(const VectorGroup&);
  void (*finish_alone)(const VectorArray&, uint64_t);
};

}  // namespace tandem::detail::cpu
