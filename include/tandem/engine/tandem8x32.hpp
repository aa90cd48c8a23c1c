// The Tandem8x32 engine, as docs/streams.md defines it. The design is the tandem-rng project's.
#pragma once

#include "tandem/engine/words.hpp"

namespace tandem {

struct Tandem8x32 {
  Key key;
  uint32_t log_chunk_length;

  // Reaching a block costs a step for each earlier block of its chunk.
  static constexpr bool seeks_by_stepping = true;

  template <class U>
  struct State {
    Words<U> o;  // the output half
    Words<U> h;  // the hidden half
  };

  template <class U>
  static TANDEM_FN void step(State<U>& state) {
    using detail::mul_wide;
    using detail::rotl;
    const U* o = state.o.w;
    const U* h = state.h.w;
    auto p = mul_wide(o[0], h[0] | U(1));
    auto q = mul_wide(o[2], h[1] | U(1));
    U first = o[1] ^ q.high ^ q.low;
    U t = h[0] ^ rotl<7>(h[1]);
    state = {
        {{first, rotl<16>(q.low) ^ h[2], o[3] ^ p.high ^ p.low, rotl<16>(p.low) ^ h[3]}},
        {{(t + U(0x9e3779b9)) ^ first, h[1] ^ rotl<13>(h[2]), h[2] ^ rotl<22>(h[3]), h[3] ^ rotl<3>(t)}}};
  }

  // The eight rounds of a derivation.
  template <class U>
  static TANDEM_FN State<U> mix(State<U> state) {
    constexpr uint32_t constants[8] = {0xd17cc1b7, 0xa7220a94, 0xfe13abe8, 0xfa9a6ee0,
                                       0xedb14acc, 0x9e21c820, 0xff28b1d5, 0xef5de2b0};
    if constexpr (sizeof(U) == sizeof(uint32_t)) {
      TANDEM_UNROLL
      for (const uint32_t constant : constants) apply_round(state, constant);
    } else {
      // In vectors, all eight would be so long that fetching their instructions would slow a fill. After two,
      // the halves are back in their own registers.
      TANDEM_ROLLED
      for (int i = 0; i < 8; i += 2) {
        apply_round(state, constants[i]);
        apply_round(state, constants[i + 1]);
      }
    }
    return state;
  }

  template <class U>
  static TANDEM_FN State<U> derive(const Words<U>& key, detail::Wide<U> counter, uint32_t domain,
                                   uint32_t aux) {
    return mix(State<U>{{{counter.low, counter.high, U(domain), U(aux)}}, key});
  }

  static TANDEM_FN State<uint32_t> derive(const Key& key, uint64_t counter, uint32_t domain, uint32_t aux) {
    return derive(key, detail::halves(counter), domain, aux);
  }

  template <class U>
  static TANDEM_FN State<U> start(const Words<U>& key, detail::Wide<U> chunk) {
    return derive(key, chunk, 0x9e3779b9, 0x94d049bb);
  }

  template <class U>
  static TANDEM_FN Words<U> next(State<U>& state) {
    step(state);
    return state.o;
  }

  template <class U>
  static TANDEM_FN void skip(State<U>& state, uint32_t blocks) {
    for (uint32_t i = 0; i < blocks; ++i) step(state);
  }

  static TANDEM_FN Key seed_key(uint64_t low, uint64_t high) {
    return derive(detail::make_words(low, high), 0, 0xa54ff53a, 0).o;
  }

  template <class U>
  static TANDEM_FN Words<U> split_key(const Words<U>& key, detail::Wide<U> index) {
    using detail::shl;
    using detail::shr;
    const detail::Wide<U> pair = {shr<1>(index.low) | shl<31>(index.high), shr<1>(index.high)};
    return half_for(index.low, derive(key, pair, 0xbb67ae85, 0));
  }

  template <class U>
  static TANDEM_FN Words<U> sub_key(const Words<U>& key, detail::Wide<U> purpose) {
    return derive(key, purpose, 0xcd9e8d57, 0).o;
  }

  static TANDEM_FN Key fork_key(const Key& key, uint64_t block, uint64_t index) {
    return half_for(static_cast<uint32_t>(index),
                    derive(key, block, 0xd2511f53, static_cast<uint32_t>(index >> 1)));
  }

  // A walk at the start of an epoch. `next` then gives its blocks.
  template <class U>
  static TANDEM_FN State<U> start_walk(const Key& key, const Words<U>& address, uint64_t epoch = 0) {
    const detail::Wide<uint32_t> count = detail::halves(epoch);
    return mix(State<U>{
        address, detail::broadcast<U>({{key.w[0] ^ count.low, key.w[1] ^ count.high, key.w[2], key.w[3]}})});
  }

  // The blocks of one light generator.
  class Walker {
   public:
    TANDEM_FN Walker(const Key& key, const Block& address)
        : key_(key), address_(address), state_(start_walk(key, address)) {}

    // `afresh` marks the first block of each later epoch.
    TANDEM_FN Block advance(bool afresh) {
      if (TANDEM_RARELY(afresh)) state_ = restart(key_, address_, ++epoch_);
      return next(state_);
    }

   private:
    // A call, so that a draw stays small enough for its caller's loop to be unrolled.
    static TANDEM_HOST_DEVICE TANDEM_NOINLINE State<uint32_t> restart(Key key, Block address,
                                                                      uint64_t epoch) {
      return start_walk(key, address, epoch);
    }

    Key key_;
    Block address_;
    State<uint32_t> state_;
    uint64_t epoch_ = 0;
  };

  TANDEM_FN Tandem8x32 with_key(const Key& other) const { return {other, log_chunk_length}; }

  friend TANDEM_FN bool operator==(const Tandem8x32& a, const Tandem8x32& b) {
    return a.key == b.key && a.log_chunk_length == b.log_chunk_length;
  }

 private:
  template <class U>
  static TANDEM_FN void apply_round(State<U>& state, uint32_t constant) {
    step(state);
    state.o.w[0] = state.o.w[0] ^ U(constant);
    state = {state.h, state.o};
  }

  // One derivation keys two children.
  template <class U>
  static TANDEM_FN Words<U> half_for(U index, const State<U>& state) {
    using detail::select;
    auto even = (index & U(1)) == U(0);
    const U* o = state.o.w;
    const U* h = state.h.w;
    return {{select(even, o[0], h[0]), select(even, o[1], h[1]), select(even, o[2], h[2]),
             select(even, o[3], h[3])}};
  }
};

}  // namespace tandem
