// Up to 16 aligned bytes that a GPU thread moves with one instruction.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail {

template <class T, unsigned Count>
struct alignas(sizeof(T) * Count) Packet {
  T item[Count];
};

// To local memory.
TANDEM_FN void store_local(uint32_t* to, const uint32_t (&w)[4]) {
#ifdef __CUDA_ARCH__
  asm volatile(
      "st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(static_cast<uint32_t>(__cvta_generic_to_shared(to))),
      "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3])
      : "memory");
#elif defined(TANDEM_ON_DEVICE)
  using Vector __attribute__((vector_size(16), may_alias)) = uint32_t;
  *reinterpret_cast<Vector*>(to) = Vector{w[0], w[1], w[2], w[3]};
#else
  copy_bytes(to, w, sizeof(w));
#endif
}

// To global memory. It goes as whole words, and in PTX by name, since compilers split it otherwise.
// With `Passing`, its line is the first to leave the cache.
template <bool Passing = false, class T, unsigned Count>
TANDEM_FN void store_packet(T* to, const T (&values)[Count]) {
  using Word = UnsignedOfSize<least<size_t>(sizeof(T) * Count, greatest<size_t>(sizeof(T), 4))>;
  constexpr unsigned per_word = least<size_t>(Count, divide_up<size_t>(4, sizeof(T)));
  constexpr unsigned words = Count / per_word;
  Packet<Word, words> packet{};
  Word* w = packet.item;
  TANDEM_UNROLL
  for (unsigned i = 0; i < Count; ++i) {
    const Word bits = bit_cast<BitsOf<T>>(values[i]);
    w[i / per_word] |= static_cast<Word>(bits << (8 * sizeof(T) * (i % per_word)));
  }
#ifdef TANDEM_ON_PTX
  if constexpr (words == 4 && Passing) {
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]),
                 "r"(w[3]));
  } else if constexpr (words == 2 && sizeof(Word) == 8 && Passing) {
    asm volatile("st.global.cs.v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(w[0]), "l"(w[1]));
  } else if constexpr (words == 4) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]),
                 "r"(w[3]));
  } else if constexpr (words == 2 && sizeof(Word) == 8) {
    asm volatile("st.global.v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(w[0]), "l"(w[1]));
  } else if constexpr (words == 2) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(w[0]), "r"(w[1]));
  } else if constexpr (sizeof(Word) == 4) {
    asm volatile("st.global.b32 [%0], %1;" ::"l"(to), "r"(w[0]));
  } else
#endif
  {
#ifdef TANDEM_ON_DEVICE
    *reinterpret_cast<Packet<Word, words>*>(to) = packet;
#else
    copy_bytes(to, &packet, sizeof(packet));
#endif
  }
}

}  // namespace tandem::detail
