// The PTX instructions that compilers do not choose by themselves, for CUDA and SYCL alike. rounded.hpp has
// the floating-point ones.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail::ptx {

TANDEM_FN uint64_t mul_wide(uint32_t a, uint32_t b) {
  uint64_t product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}

TANDEM_FN void mul_wide(uint32_t a, uint32_t b, uint32_t& low, uint32_t& high) {
  asm("{ .reg .b64 p; mul.wide.u32 p, %2, %3; mov.b64 {%0, %1}, p; }"
      : "=r"(low), "=r"(high)
      : "r"(a), "r"(b));
}

TANDEM_FN uint64_t mul_high(uint64_t a, uint64_t b) {
  uint64_t high;
  asm("mul.hi.u64 %0, %1, %2;" : "=l"(high) : "l"(a), "l"(b));
  return high;
}

TANDEM_FN float widen_half(uint16_t bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

TANDEM_FN uint16_t round_to_half(float x) {
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800) || \
    (defined(__SYCL_CUDA_ARCH__) && __SYCL_CUDA_ARCH__ >= 800)
#define TANDEM_PTX_HAS_BFLOAT16

TANDEM_FN uint16_t round_to_bfloat16(float x) {
  uint16_t bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#endif

// Hides where `x` came from, so that it stays in a register.
template <class T>
TANDEM_FN void keep_in_register(T& x) {
  if constexpr (sizeof(x) == 4) {
    asm("" : "+r"(x));
  } else {
    asm("" : "+l"(x));
  }
}

#ifdef __CUDA_ARCH__
TANDEM_FN void store_shared(uint32_t* to, const uint32_t (&w)[4]) {
  asm volatile(
      "st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(static_cast<uint32_t>(__cvta_generic_to_shared(to))),
      "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3])
      : "memory");
}
#endif

// Stores words of 32 or 64 bits with one instruction. With `Evict`, 16 bytes are the first to leave the
// cache.
template <bool Evict, class Word, unsigned Count>
TANDEM_FN void store_global(void* to, const Word (&w)[Count]) {
  if constexpr (Count == 4 && Evict) {
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]),
                 "r"(w[3]));
  } else if constexpr (Count == 2 && sizeof(Word) == 8 && Evict) {
    asm volatile("st.global.cs.v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(w[0]), "l"(w[1]));
  } else if constexpr (Count == 4) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]),
                 "r"(w[3]));
  } else if constexpr (Count == 2 && sizeof(Word) == 8) {
    asm volatile("st.global.v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(w[0]), "l"(w[1]));
  } else if constexpr (Count == 2) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(w[0]), "r"(w[1]));
  } else if constexpr (sizeof(Word) == 4) {
    asm volatile("st.global.b32 [%0], %1;" ::"l"(to), "r"(w[0]));
  } else {
    *static_cast<Word*>(to) = w[0];
  }
}

}  // namespace tandem::detail::ptx
