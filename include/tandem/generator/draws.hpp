// The scalar draws that every generator has.
#pragma once

#include "tandem/base/checked.hpp"
#include "tandem/distribution/bounded.hpp"
#include "tandem/distribution/choice.hpp"
#include "tandem/distribution/exponential.hpp"
#include "tandem/distribution/normal.hpp"
#include "tandem/distribution/uniform.hpp"

namespace tandem::detail {

// `Self` has `bits<Width>()` and `sample_unit(sampler)`. A draw refuses an integer that its type cannot hold.
// It trusts that `start <= end`, with a finite difference.
template <class Self>
class Draws {
 public:
  // A standard uniform random bit generator. The parentheses keep <windows.h>'s macros away.
  using result_type = uint64_t;
  static TANDEM_FN constexpr result_type(min)() { return 0; }
  static TANDEM_FN constexpr result_type(max)() { return ~result_type{0}; }
  TANDEM_FN result_type operator()() { return urand64(); }

  // One element of a sampler, unchecked. `distribution(rng)` is the usual spelling.
  template <class S>
  TANDEM_FN typename S::value_type sample(const S& sampler) {
    static_assert(!S::per_element,
                  "a single draw has no index into arrays of parameters; use rng.at(i, distribution)");
    return self().sample_unit(sampler).value[0];
  }

  TANDEM_FN bool bit() { return self().template bits<1>() != 0; }

  TANDEM_FN uint32_t urand() { return self().template bits<32>(); }
  TANDEM_FN uint32_t urand(Checked<uint32_t> range) { return between<uint32_t>(0U, range); }
  TANDEM_FN uint32_t urand(Checked<uint32_t> start, Checked<uint32_t> end) { return between(start, end); }

  TANDEM_FN uint64_t urand64() { return self().template bits<64>(); }
  TANDEM_FN uint64_t urand64(Checked<uint64_t> range) { return between<uint64_t>(0U, range); }
  TANDEM_FN uint64_t urand64(Checked<uint64_t> start, Checked<uint64_t> end) { return between(start, end); }

  TANDEM_FN int32_t rand() { return static_cast<int32_t>(urand() >> 1); }
  TANDEM_FN int32_t rand(Checked<int32_t> range) { return between<int32_t>(0, range); }
  TANDEM_FN int32_t rand(Checked<int32_t> start, Checked<int32_t> end) { return between(start, end); }

  TANDEM_FN int64_t rand64() { return static_cast<int64_t>(urand64() >> 1); }
  TANDEM_FN int64_t rand64(Checked<int64_t> range) { return between<int64_t>(0, range); }
  TANDEM_FN int64_t rand64(Checked<int64_t> start, Checked<int64_t> end) { return between(start, end); }

  // From 32 bits up to a range of 2^32, and from 64 beyond.
  TANDEM_FN uint64_t below(Checked<uint64_t> range) {
    const uint64_t size = range.get("tandem: range must be from 0 to 2^64 - 1");
    if (size > NARROW_RANGE_LIMIT) return urand64(size);
    return size == NARROW_RANGE_LIMIT ? urand() : urand(static_cast<uint32_t>(size));
  }

  TANDEM_FN float frand() { return plain_uniform01(urand()); }
  TANDEM_FN float frand(float range) { return frand(0, range); }
  TANDEM_FN float frand(float start, float end) {
    return sample(prepare<UniformDescription, float>(start, end));
  }

  TANDEM_FN double drand() { return plain_uniform01(urand64()); }
  TANDEM_FN double drand(double range) { return drand(0, range); }
  TANDEM_FN double drand(double start, double end) {
    return sample(prepare<UniformDescription, double>(start, end));
  }

  TANDEM_FN double normal() { return sample(StandardNormal<double>{}); }
  TANDEM_FN double normal(double mean, double sd = 1) { return exact::fma(sd, normal(), mean); }
  TANDEM_FN Pair<double> normal2() { return {normal(), normal()}; }

  // The first of a pair, so it uses two draws.
  TANDEM_FN float normalf() { return normalf2().z0; }
  TANDEM_FN Pair<float> normalf2() {
    const auto pair = self().sample_unit(StandardNormal<float>{});
    return {pair.value[0], pair.value[1]};
  }

  TANDEM_FN double exponential() { return sample(StandardExponential<double>{}); }
  TANDEM_FN float exponentialf() { return sample(StandardExponential<float>{}); }

  TANDEM_FN uint32_t choice(const ChoiceTable& table) { return sample(Choice(table)); }

  // A `WeightedChoice` outlives this call even if it is a temporary.
  template <class Owner, class = IfOwnsTable<Owner>>
  TANDEM_FN uint32_t choice(const Owner& owner) {
    return choice(owner.entries());
  }

 private:
  template <class T>
  TANDEM_FN T between(Checked<T> start, Checked<T> end) {
    const char* message = sizeof(T) == 4
                              ? "tandem: the range or a bound does not fit this draw's 32-bit type"
                              : "tandem: the range or a bound does not fit this draw's 64-bit type";
    const auto low = static_cast<BitsOf<T>>(start.get(message));
    const auto high = static_cast<BitsOf<T>>(end.get(message));
    return static_cast<T>(low + draw_below(self(), high - low));
  }

  TANDEM_FN Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace tandem::detail
