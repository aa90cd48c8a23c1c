// Philox4x32, for the host and for CUDA and SYCL kernels. It needs only C++17.
//
//   tandem::Philox rng(seed, subsequence);       // goes wherever `Rng` does
//   tandem::philox_engine engine(seed, id, 0);   // in place of PyTorch's `at::philox_engine`
#pragma once

#include "tandem/engine/philox4x32.hpp"
#include "tandem/generator/generator.hpp"

namespace tandem {

// Has the members of `Rng`, `K` aside. Bit position `p` is in the block of the counter `subsequence * 2^64 +
// p / 128`.
class Philox : public detail::Generator<Philox, Philox4x32, detail::Direct> {
 public:
  TANDEM_FN explicit Philox(uint64_t seed = 0, uint64_t subsequence = 0)
      : Philox(Philox4x32{detail::make_words(seed, subsequence)}, 0) {}

  // The key is the seed, then the subsequence, lowest word first.
  static TANDEM_FN Philox from_key(const Key& key, uint64_t position = 0) {
    return {Philox4x32{key}, checked_start(position)};
  }

 private:
  friend Generator;
  friend struct detail::Access;

  TANDEM_FN Philox(const Philox4x32& engine, uint64_t position) : Generator(engine, position) {}
};

// PyTorch's `at::philox_engine`, member for member. Offsets count blocks of four words.
class philox_engine {
 public:
  using result_type = uint32_t;
  static TANDEM_FN constexpr result_type(min)() { return 0; }
  static TANDEM_FN constexpr result_type(max)() { return ~result_type{0}; }

  TANDEM_FN explicit philox_engine(uint64_t seed = 67280421310721, uint64_t subsequence = 0,
                                   uint64_t offset = 0)
      : seed_(seed), subsequence_(subsequence), offset_(offset) {}

  TANDEM_FN void reset_state(uint64_t seed = 67280421310721, uint64_t subsequence = 0) {
    *this = philox_engine(seed, subsequence);
  }

  // `n_rounds` counts only where no word is pending.
  TANDEM_FN uint32_t operator()(detail::Checked<int32_t> n_rounds = 10) {
    const uint32_t rounds = checked_rounds(n_rounds);
    if (taken_ % 4 == 0) queue_ = next_block(rounds);
    ++taken_;
    return detail::pop(queue_);
  }

  // A normal from the first two words of the next block. Pending words are dropped.
  TANDEM_FN float randn(detail::Checked<int32_t> n_rounds) {
    using namespace detail;
    const Block block = next_block(checked_rounds(n_rounds));
    taken_ = 0;
    // `v` is on (0, 1] and a multiple of 2^-24 from 0.5 up. Below that it is so too, being 1 less a float
    // above 0.5.
    const Rounded<float> u = complement(block.w[0]);
    const auto turn = static_cast<uint32_t>((complement(block.w[1]) * 0x1p24F).raw) << 8;
    return on_circle(sqrt(precise_minus_log(u) * 2.0F), turn).z0.raw;
  }

  // These three leave pending words in place, and those come out first.
  TANDEM_FN void set_offset(uint64_t offset) { offset_ = offset; }
  TANDEM_FN void incr() { incr_n(1); }
  TANDEM_FN void incr_n(uint64_t n) {
    offset_ += n;
    subsequence_ += offset_ < n ? 1 : 0;
  }

  TANDEM_FN uint64_t get_offset() const { return offset_; }

  // Equal engines give the same words from here on.
  friend TANDEM_FN bool operator==(const philox_engine& a, const philox_engine& b) {
    return a.seed_ == b.seed_ && a.subsequence_ == b.subsequence_ && a.offset_ == b.offset_ &&
           a.pending() == b.pending() && a.pending_block() == b.pending_block();
  }
  friend TANDEM_FN bool operator!=(const philox_engine& a, const philox_engine& b) { return !(a == b); }

 private:
  friend struct detail::SavedState;

  static TANDEM_FN uint32_t checked_rounds(detail::Checked<int32_t> n_rounds) {
    const char* message = "tandem::philox_engine: n_rounds must be from 1 to 2^31 - 1";
    const int32_t rounds = n_rounds.get(message);
    return detail::require(rounds > 0, message) ? static_cast<uint32_t>(rounds) : 1;
  }

  static TANDEM_FN detail::Rounded<float> complement(uint32_t word) {
    return 1.0F - detail::to_real<float>(word & 0x7fffffff) * 0x1.fffffep-32F;
  }

  TANDEM_FN Block next_block(uint32_t rounds) {
    const detail::Wide<uint32_t> key = detail::halves(seed_);
    const Block counter = detail::make_words(offset_, subsequence_);
    incr();
    return rounds == 10 ? Philox4x32::block(key.low, key.high, counter)
                        : Philox4x32::block(key.low, key.high, counter, rounds);
  }

  TANDEM_FN uint32_t pending() const { return (0 - taken_) % 4; }

  // The pending words, and then zeros.
  TANDEM_FN Block pending_block() const {
    return {{pending() > 0 ? queue_.w[0] : 0, pending() > 1 ? queue_.w[1] : 0,
             pending() > 2 ? queue_.w[2] : 0, 0}};
  }

  uint64_t seed_, subsequence_, offset_;
  Block queue_{};
  // Modulo 4, the words of the last block that are spent. A plain count folds away in an unrolled loop.
  uint32_t taken_ = 0;
};

using Philox4_32 = philox_engine;

}  // namespace tandem
