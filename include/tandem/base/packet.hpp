// Up to 16 aligned bytes that a GPU thread moves with one instruction.
#pragma once

#include "tandem/base/arch/target.hpp"
#include "tandem/base/bits.hpp"

namespace tandem::detail {

template <class T, unsigned Count>
struct alignas(sizeof(T) * Count) Packet {
  T item[Count];
};

// To local memory.
TANDEM_FN void store_local(uint32_t* to, const uint32_t (&w)[4]) {
#ifdef __CUDA_ARCH__
  ptx::store_shared(to, w);
#elif defined(TANDEM_ON_DEVICE)
  using Vector __attribute__((vector_size(16), may_alias)) = uint32_t;
  *reinterpret_cast<Vector*>(to) = Vector{w[0], w[1], w[2], w[3]};
#else
  copy_bytes(to, w, sizeof(w));
#endif
}

// To global memory. It goes as whole words, and in PTX by name, since compilers split it otherwise.
// With `Evict`, its line is the first to leave the cache.
template <bool Evict = false, class T, unsigned Count>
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
#if defined(TANDEM_ON_PTX)
  ptx::store_global<Evict>(to, packet.item);
#elif defined(TANDEM_ON_DEVICE)
  *reinterpret_cast<Packet<Word, words>*>(to) = packet;
#else
  copy_bytes(to, &packet, sizeof(packet));
#endif
}

}  // namespace tandem::detail
