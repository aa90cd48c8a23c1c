// The state of PyTorch's CUDA generator, and the card that it ran on.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/checked.hpp"
#include "tandem/base/errors.hpp"

namespace tandem {

// How many threads PyTorch starts at most on a card: 270336 for the 132 SMs of 2048 threads of an H100 SXM.
inline uint64_t torch_tmax(detail::Checked<uint32_t> sms, detail::Checked<uint32_t> max_threads_per_sm) {
  const char* message = "tandem::torch_tmax: a card has from 1 to 2^32 - 1 SMs, of 256 threads or more";
  const uint64_t groups = uint64_t{sms.get(message)} * (max_threads_per_sm.get(message) / 256);
  detail::require(groups != 0, message);
  return 256 * groups;
}

// `seed` and `offset` are `initial_seed()` and `get_offset()` of the `torch.Generator`. The offset counts
// words.
class TorchReplay {
 public:
  TorchReplay(uint64_t seed, uint64_t offset, uint64_t tmax) : seed_(seed), offset_(offset), tmax_(tmax) {
    detail::throw_if(validate(offset, tmax));
  }

  static const char* validate(uint64_t offset, uint64_t tmax) {
    if (offset % 4 != 0) return "tandem::TorchReplay: offset must be a multiple of 4";
    const bool ok = tmax != 0 && tmax % 256 == 0 && tmax <= uint64_t{1} << 31;
    return ok ? nullptr : "tandem::TorchReplay: Tmax must be a multiple of 256, from 256 to 2^31";
  }

  uint64_t seed() const { return seed_; }
  uint64_t offset() const { return offset_; }
  uint64_t tmax() const { return tmax_; }

  friend bool operator==(const TorchReplay& a, const TorchReplay& b) {
    return a.seed_ == b.seed_ && a.offset_ == b.offset_ && a.tmax_ == b.tmax_;
  }
  friend bool operator!=(const TorchReplay& a, const TorchReplay& b) { return !(a == b); }

 private:
  uint64_t seed_, offset_, tmax_;
};

}  // namespace tandem
