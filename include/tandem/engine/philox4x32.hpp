// The Philox4x32 engine of Salmon, Moraes, Dror and Shaw (SC11). docs/streams.md defines its children.
#pragma once

#include "tandem/engine/words.hpp"

namespace tandem {

struct Philox4x32 {
  Key key;  // the seed, then the subsequence

  // Any chunk length gives the same stream: a chunk is every eighth counter of its rows.
  static constexpr uint32_t log_chunk_length = 5;
  static constexpr bool seeks_by_stepping = false;

  // The block of `counter` under the key (k0, k1).
  template <class U>
  static TANDEM_FN Words<U> block(U k0, U k1, Words<U> counter, uint32_t rounds) {
    for (uint32_t round = 0; round < rounds; ++round) apply_round(k0, k1, counter);
    return counter;
  }

  template <class U>
  static TANDEM_FN Words<U> block(U k0, U k1, Words<U> counter) {
    TANDEM_UNROLL
    for (int round = 0; round < 10; ++round) apply_round(k0, k1, counter);
    return counter;
  }

  // The block of the counter (index, subsequence).
  template <class U>
  static TANDEM_FN Words<U> block(const Words<U>& key, detail::Wide<U> index) {
    return block(key.w[0], key.w[1], Words<U>{{index.low, index.high, key.w[2], key.w[3]}});
  }

  template <class U>
  struct State {
    Words<U> key;
    detail::Wide<U> index;  // of the next block; it never carries within a chunk
  };

  template <class U>
  static TANDEM_FN State<U> start(const Words<U>& key, detail::Wide<U> chunk) {
    using detail::shl;
    using detail::shr;
    constexpr int shift = log_chunk_length;
    return {key,
            {shl<shift>(chunk.low & U(~7U)) | (chunk.low & U(7)),
             shl<shift>(chunk.high) | shr<32 - shift>(chunk.low)}};
  }

  template <class U>
  static TANDEM_FN Words<U> next(State<U>& state) {
    Words<U> result = block(state.key, state.index);
    skip(state, 1);
    return result;
  }

  template <class U>
  static TANDEM_FN void skip(State<U>& state, uint32_t blocks) {
    state.index.low = state.index.low + U(blocks * detail::ROW_BLOCKS);
  }

  template <class U>
  static TANDEM_FN Words<U> split_key(const Words<U>& key, detail::Wide<U> index) {
    return child_key(key, SPLIT, 0, index);
  }

  template <class U>
  static TANDEM_FN Words<U> sub_key(const Words<U>& key, detail::Wide<U> purpose) {
    return child_key(key, SUB, 0, purpose);
  }

  static TANDEM_FN Key fork_key(const Key& key, uint64_t block, uint64_t index) {
    return child_key(key, FORK, block, detail::halves(index));
  }

  // A walk's address fills the counter, so it counts in the seed.
  template <class U>
  struct WalkState {
    uint64_t seed;
    Words<U> counter;
  };

  template <class U>
  static TANDEM_FN WalkState<U> start_walk(const Key& key, const Words<U>& address, uint64_t epoch = 0) {
    return {detail::join(key.w[0], key.w[1]) + (epoch == 0 ? 0 : (epoch * detail::EPOCH_BLOCKS) - 1),
            {{address.w[0], address.w[1], address.w[2] ^ U(key.w[2]), address.w[3] ^ U(key.w[3])}}};
  }

  template <class U>
  static TANDEM_FN Words<U> next(WalkState<U>& state) {
    const detail::Wide<uint32_t> seed = detail::halves(state.seed++);
    return block(U(seed.low), U(seed.high), state.counter);
  }

  // The blocks of one light generator.
  class Walker {
   public:
    TANDEM_FN Walker(const Key& key, const Block& address) : state_(start_walk(key, address)) {}
    TANDEM_FN Block advance(bool /*afresh*/) { return next(state_); }

   private:
    WalkState<uint32_t> state_;
  };

  static TANDEM_FN Philox4x32 with_key(const Key& other) { return {other}; }

  friend TANDEM_FN bool operator==(const Philox4x32& a, const Philox4x32& b) { return a.key == b.key; }

 private:
  // The top three bits of a block's index. A stream's own indices are below 2^57, so they have 0 there.
  enum Domain : uint32_t { SPLIT = 1, SUB = 2, FORK = 3, FAMILY = 4 };

  template <class U>
  static TANDEM_FN void apply_round(U& k0, U& k1, Words<U>& c) {
    using detail::mul_wide_by;
    auto p = mul_wide_by(c.w[0], 0xd2511f53);
    auto q = mul_wide_by(c.w[2], 0xcd9e8d57);
    c = {{q.high ^ c.w[1] ^ k0, q.low, p.high ^ c.w[3] ^ k1, p.low}};
    k0 = k0 + U(0x9e3779b9);
    k1 = k1 + U(0xbb67ae85);
  }

  // A counter cannot hold a subsequence, an index and a domain, so a first block folds the subsequence away.
  // Both blocks are under the parent's seed, where distinct counters give distinct blocks: no child's key is
  // a block of the parent's stream, or the key of a sibling in any domain.
  template <class U>
  static TANDEM_FN Words<U> child_key(const Words<U>& key, Domain domain, uint64_t fork_block,
                                      detail::Wide<U> index) {
    using detail::shr;
    const detail::Wide<uint32_t> at = detail::halves(fork_block);
    Words<U> family = block(key, detail::Wide<U>{U(at.low), U(at.high | ((FAMILY + domain) << 29))});
    return block(key.w[0], key.w[1],
                 Words<U>{{family.w[0], shr<3>(family.w[1]) | U(domain << 29), family.w[2] ^ index.low,
                           family.w[3] ^ index.high}});
  }
};

}  // namespace tandem
