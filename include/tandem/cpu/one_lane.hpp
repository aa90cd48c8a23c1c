// What the CPU's kernels need of a kind of vector, their `Simd`, beyond base/lanes.hpp. This kind has one
// lane. Real vectors also have:
//
//   load_blocks<V>(from, stride)   each 16 bytes of the vector from `stride` bytes after the last
//   unzip(a, b)                    the even and the odd lanes of `a` followed by `b`
//   interleave_in_fours(a, b)      a0 b0 a1 b1 and a2 b2 a3 b3, of every four lanes
#pragma once

#include "tandem/stream/unit.hpp"

namespace tandem::detail::cpu {

struct OneLane {
  static constexpr size_t vector_bytes = 0;
  static constexpr size_t sweep_chunks = 8;  // stepped together, to hide a step's latency
  static constexpr size_t map_vectors = 1;   // mapped together; a power of two

  template <class T, size_t Count>
  using Vec = Rebind<T, uint32_t>;

  // Lanes from an array of `Stored`, which may be narrower and need not be aligned.
  template <class V, class Stored = LaneOf<V>>
  static TANDEM_FN V load(const void* from) {
    Stored stored;
    copy_bytes(&stored, from, sizeof(stored));
    return stored;
  }

  // Bit `i` of `bits` in lane `i`.
  template <class V>
  static TANDEM_FN V unpack_bits(uint32_t bits) {
    return bits & 1;
  }

  // Lanes as an array of `T`, which may be narrower.
  template <class T, class V>
  static TANDEM_FN void store(void* to, V lanes) {
    const T value = to_value<T>(lanes);
    copy_bytes(to, &value, sizeof(value));
  }

  // Exchanges the odd lanes of `a` with the even lanes of `b`. It parts an array of pairs into their members,
  // and back.
  template <class V>
  static TANDEM_FN Pair<V> swap_pairs(V a, V b) {
    return {a, b};
  }

  static TANDEM_FN uint32_t mask_bits(bool mask) { return mask ? 1 : 0; }

  // Copies 64 aligned bytes, past the cache if it can.
  static TANDEM_FN void stream_line(unsigned char* to, const unsigned char* from) {
    copy_bytes(to, from, 64);
  }

  // Orders those copies before later stores.
  static void end_streaming() {}
};

template <class Simd, size_t LaneBytes>
inline constexpr size_t lane_count = greatest<size_t>(Simd::vector_bytes / LaneBytes, 1);

// Transposes each 4 by 4 square of words.
template <class Simd, class V>
TANDEM_FN Words<V> transpose(const Words<V>& words) {
  if constexpr (Simd::vector_bytes == 0) {
    return words;
  } else {
    const Pair<V> ab = Simd::interleave_in_fours(words.w[0], words.w[1]);
    const Pair<V> cd = Simd::interleave_in_fours(words.w[2], words.w[3]);
    const auto low = Simd::swap_pairs(from_bits<uint64_t>(ab.z0), from_bits<uint64_t>(cd.z0));
    const auto high = Simd::swap_pairs(from_bits<uint64_t>(ab.z1), from_bits<uint64_t>(cd.z1));
    return {{from_bits<uint32_t>(low.z0), from_bits<uint32_t>(low.z1), from_bits<uint32_t>(high.z0),
             from_bits<uint32_t>(high.z1)}};
  }
}

// Moves blocks between an array and the lanes. Transposing twice gives the array's order back.
template <class Simd>
struct BlockLanes {
  static constexpr size_t LANES = lane_count<Simd, 4>;
  using V = typename Simd::template Vec<uint32_t, LANES>;

  static TANDEM_FN Words<V> load(const Block* from) {
    Words<V> words;
    TANDEM_UNROLL
    for (size_t k = 0; k < 4; ++k)
      words.w[k] = Simd::template load<V>(reinterpret_cast<const unsigned char*>(from) + (4 * k * LANES));
    return transpose<Simd>(words);
  }

  static TANDEM_FN void store(Block* to, const Words<V>& lanes) {
    Words<V> words = transpose<Simd>(lanes);
    TANDEM_UNROLL
    for (size_t k = 0; k < 4; ++k)
      Simd::template store<uint32_t>(reinterpret_cast<unsigned char*>(to) + (4 * k * LANES), words.w[k]);
  }
};

}  // namespace tandem::detail::cpu
