// Distributions whose elements are vectors.
//
// A fill of vectors has two steps. An ordinary fill writes each component's *raw* value, such as a gamma or a
// normal, as if the array had one more axis. So slices, rows and strides need nothing new. A *law* then turns
// each vector's raw values into its final ones, in place:
//
//   struct Law {
//     using value_type = float;
//     static constexpr unsigned vectors = 4;          // how many of its vectors of lanes a CPU interleaves
//     template <class Vector>
//     static TANDEM_FN void finish(const Vector& v);  // with `v.length`, `v.get(j)`, `v.set(j, x)` and
//   };                                                // `v.term<P>(table, j)`
//
// Like a map, `finish` is written on lanes, and each lane is one vector.
#pragma once

#include "tandem/stream/parameter_arrays.hpp"
#include "tandem/stream/sinks.hpp"
#include "tandem/stream/unit.hpp"

namespace tandem::detail {

inline constexpr unsigned MOST_TABLES = 2;

// What a law reads. A table has one *set* of entries for each distinct value of a parameter, and its entries
// are as wide as the output's.
struct VectorTerms {
  uint64_t length;
  uint64_t set_sizes[MOST_TABLES];
  ParameterArrays sets;  // laid over the vectors; it finds the first entry of each one's set
};

// Some vectors in an array. It knows no types, so that one copy of the host's loops serves every law.
struct VectorArray {
  void* out;
  Region region;  // of the vectors
  int64_t run_stride;
  int64_t unit;  // how many components each step of those offsets is
  int64_t component_stride;
  VectorTerms terms;

  // The index of vector `i` in the whole fill, and the offset of its first component.
  TANDEM_FN Run locate(uint64_t i) const {
    const uint64_t number = region.runs == 1 ? 0 : i / region.length;
    const Run run = region.run(number);
    const uint64_t along = i - (number * region.length);
    return {run.index + along, (run.offset + (static_cast<int64_t>(along) * run_stride)) * unit};
  }
};

// One lane, on the array itself.
template <class T>
class OneVector {
 public:
  using Lanes = Rebind<T, uint32_t>;

  TANDEM_FN OneVector(const VectorArray& array, Run place)
      : length(array.terms.length),
        first_(static_cast<T*>(array.out) + place.offset),
        stride_(array.component_stride) {
    const ParameterArrays::Offsets at = array.terms.sets.locate(place.index);
    TANDEM_UNROLL
    for (unsigned k = 0; k < MOST_TABLES; ++k)
      sets_[k] = static_cast<const T*>(array.terms.sets.arrays[k].data) + at.of[k];
  }

  TANDEM_FN Lanes get(uint64_t j) const { return read<T>(first_ + (static_cast<int64_t>(j) * stride_)); }
  TANDEM_FN void set(uint64_t j, Lanes x) const {
    Store<T>{first_, stride_}.put(static_cast<int64_t>(j), to_value<T>(x));
  }

  template <class P>
  TANDEM_FN Rebind<P, uint32_t> term(unsigned table, uint64_t j) const {
    return read<P>(sets_[table] + j);
  }

  uint64_t length;

 private:
  // The caller's type may be another of the same layout.
  template <class P>
  static TANDEM_FN P read(const T* from) {
#ifdef TANDEM_ON_DEVICE
    return bit_cast<P>(*from);
#else
    P value;
    copy_bytes(&value, from, sizeof(value));
    return value;
#endif
  }

  T* first_;
  int64_t stride_;
  const T* sets_[MOST_TABLES];
};

// A device runs this with a thread for each vector.
template <class Law>
struct FinishVector {
  VectorArray array;

  TANDEM_FN void operator()(uint64_t i) const {
    Law::finish(OneVector<typename Law::value_type>(array, array.locate(i)));
  }
};

// A Dirichlet's shapes count by their ratios, so one must not round to 0, nor to infinity.
template <class T>
TANDEM_FN bool survives_rounding(double given, T rounded) {
  return is_positive(given) == is_positive(rounded);
}

// The base of their descriptions. Each also has `Law<T>`, and `Raw`, the description of the raw values. A
// parameter's `axes` are those of one set.
struct VectorDescription : Description {
  static constexpr bool gives_vectors = true;
  static constexpr uint64_t most_length = uint64_t{1} << 32;
};

}  // namespace tandem::detail
