// One hash over all 2^24 inputs of each float map.
#pragma once

#include "tandem/distributions.hpp"

namespace tandem::test {

inline constexpr uint32_t INPUTS = 1U << 24;

// Word `k` of input `i`. The top 24 bits of each word take every value once.
TANDEM_FN uint32_t input_word(uint32_t i, uint32_t k) {
  return ((i * (1 + (k * 0x9e3778))) << 8) | (i * 151 % 256);
}

// A hash is the sum of these, so its inputs may come in any order.
TANDEM_FN uint64_t term(uint32_t i, uint32_t k, float value) {
  const uint64_t mixed = detail::join(detail::bit_cast<uint32_t>(value), (2 * i) + k) * 0x9e3779b97f4a7c15;
  return (mixed ^ (mixed >> 29)) * 0xbf58476d1ce4e5b9;
}

// The reciprocal of every significand, at two scales.
struct Reciprocal : Sampler<Reciprocal, float, 32> {
  template <class U>
  static TANDEM_FN auto map(U x) {
    using namespace detail;
    return reciprocal(from_bits<float>(shr<8>(x) + U(0x3f800000)));
  }
};

// These two loops are flattened, since they run long, in files that are otherwise compiled for size.
template <class S>
__attribute__((flatten)) TANDEM_FN uint64_t hash_inputs(const S& sampler, uint32_t first, uint32_t count) {
  uint64_t sum = 0;
  for (uint32_t i = first; i < first + count; ++i) {
    const uint32_t words[2] = {input_word(i, 0), input_word(i, 1)};
    const auto unit = detail::first_attempt(sampler, detail::NoTable{}, words, 0);
    for (uint32_t k = 0; k < S::values; ++k) sum += term(i, k, unit.value[k]);
  }
  return sum;
}

// The same through the vector code of `kernels`.
template <class Kernels, class S>
__attribute__((flatten)) TANDEM_FN uint64_t hash_in_vectors(const Kernels& kernels, const S& sampler,
                                                            uint32_t first, uint32_t count) {
  constexpr uint32_t batch = 256;
  constexpr uint32_t each = detail::unit_words<S>;
  uint32_t words[batch * each];
  float values[batch * S::values];
  uint64_t sum = 0;
  for (uint32_t done = first; done < first + count; done += batch) {
    for (uint32_t i = 0; i < batch * each; ++i) words[i] = input_word(done + (i / each), i % each);
    kernels.map_units(sampler, {reinterpret_cast<unsigned char*>(words), 0, batch,
                                reinterpret_cast<unsigned char*>(values), nullptr});
    for (uint32_t i = 0; i < batch * S::values; ++i)
      sum += term(done + (i / S::values), i % S::values, values[i]);
  }
  return sum;
}

// A test derives the first four from the model. The others are those of the host under strict arithmetic.
inline constexpr uint64_t UNIFORM_HASH = 0x42a5d415bf3aeb5e;
inline constexpr uint64_t EXPONENTIAL_HASH = 0x2d9c1bd607485c60;
inline constexpr uint64_t NORMAL_HASH = 0xeb71e4c09a45e037;
inline constexpr uint64_t RECIPROCAL_HASH = 0xa6d1915e02627641;

// Calls `check(name, sampler, hash)`.
template <class Check>
void for_float_maps(const Check& check) {
  check("uniform", Standard<float>{}, UNIFORM_HASH);
  check("exponential", StandardExponential<float>{}, EXPONENTIAL_HASH);
  check("normal", StandardNormal<float>{}, NORMAL_HASH);
  check("reciprocal", Reciprocal{}, RECIPROCAL_HASH);
  check("scaled normal", Normal<float>(1.5F, 3), 0x633956d936851da7);
  check("log-normal", LogNormal<float>(-8, 22), 0xfa3ca3fdffa9143);
  check("gumbel", Gumbel<float>(1, 2), 0xf656b3f66d664f55);
}

}  // namespace tandem::test
