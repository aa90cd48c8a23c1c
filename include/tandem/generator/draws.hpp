// The scalar draws that every generator has.
#pragma once

#include "tandem/distribution/bounded.hpp"
#include "tandem/distribution/choice.hpp"
#include "tandem/distribution/exponential.hpp"
#include "tandem/distribution/normal.hpp"
#include "tandem/distribution/uniform.hpp"

namespace tandem::detail {

// `Self` has `bits<Width>()` and `sample_unit(sampler)`. Draws are unchecked: `start <= end`, with a finite
// difference.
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
    return self().sample_unit(sampler).value[0];
  }

  TANDEM_FN bool bit() { return self().template bits<1>() != 0; }

  TANDEM_FN uint32_t urand() { return self().template bits<32>(); }
  TANDEM_FN uint32_t urand(uint32_t range) { return draw_below(self(), range); }
  TANDEM_FN uint32_t urand(uint32_t start, uint32_t end) { return start + urand(end - start); }

  TANDEM_FN uint64_t urand64() { return self().template bits<64>(); }
  TANDEM_FN uint64_t urand64(uint64_t range) { return draw_below(self(), range); }
  TANDEM_FN uint64_t urand64(uint64_t start, uint64_t end) { return start + urand64(end - start); }

  TANDEM_FN int32_t rand() { return static_cast<int32_t>(urand() >> 1); }
  TANDEM_FN int32_t rand(int32_t range) { return rand(0, range); }
  TANDEM_FN int32_t rand(int32_t start, int32_t end) {
    return static_cast<int32_t>(urand(static_cast<uint32_t>(start), static_cast<uint32_t>(end)));
  }

  TANDEM_FN int64_t rand64() { return static_cast<int64_t>(urand64() >> 1); }
  TANDEM_FN int64_t rand64(int64_t range) { return rand64(0, range); }
  TANDEM_FN int64_t rand64(int64_t start, int64_t end) {
    return static_cast<int64_t>(urand64(static_cast<uint64_t>(start), static_cast<uint64_t>(end)));
  }

  // From 32 bits up to a range of 2^32, and from 64 beyond.
  TANDEM_FN uint64_t below(uint64_t range) {
    if (range > NARROW_RANGE_LIMIT) return urand64(range);
    return range == NARROW_RANGE_LIMIT ? urand() : urand(static_cast<uint32_t>(range));
  }

  TANDEM_FN float frand() { return unit(urand()).raw; }
  TANDEM_FN float frand(float range) { return frand(0, range); }
  TANDEM_FN float frand(float start, float end) { return sample(Uniform<float>(Unchecked{}, start, end)); }

  TANDEM_FN double drand() { return unit(urand64()).raw; }
  TANDEM_FN double drand(double range) { return drand(0, range); }
  TANDEM_FN double drand(double start, double end) {
    return sample(Uniform<double>(Unchecked{}, start, end));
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

 private:
  TANDEM_FN Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace tandem::detail
