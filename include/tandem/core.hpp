// The Tandem8x32 generator, for the host and for CUDA and SYCL kernels. It needs only C++17.
//
//   tandem::Rng rng(2027);
//   double u = rng.drand();
//   tandem::Rng worker = rng.split(id);  // an independent stream
//
// generator/draws.hpp lists the draws, and generator/generator.hpp the rest of the members.
#pragma once

#include "tandem/engine/tandem8x32.hpp"
#include "tandem/generator/generator.hpp"
#include "tandem/stream/row_cache.hpp"

namespace tandem {

class Rng : public detail::Generator<Rng, Tandem8x32, detail::RowCache> {
 public:
  // `K`, the chunk length, is a power of two up to 65536. 0 means 32.
  TANDEM_FN explicit Rng(uint64_t seed_low = 0, uint64_t seed_high = 0, detail::Checked<uint32_t> K = 32U)
      : Rng(checked_engine(Tandem8x32::seed_key(seed_low, seed_high), K), 0) {}

  static TANDEM_FN Rng from_key(const Key& key, uint64_t position = 0, detail::Checked<uint32_t> K = 32U) {
    return {checked_engine(key, K), checked_start(position)};
  }

  TANDEM_FN uint32_t chunk_length() const { return detail::chunk_length_of(engine()); }

 private:
  friend Generator;
  friend struct detail::Access;

  TANDEM_FN Rng(const Tandem8x32& engine, uint64_t position) : Generator(engine, position) {}

  static TANDEM_FN Tandem8x32 checked_engine(const Key& key, detail::Checked<uint32_t> chunk_length) {
    const char* message = "tandem: K must be a power of two from 1 to 65536";
    const uint32_t K = chunk_length.get(message);
    const bool ok = detail::require(K <= 65536 && (K & (K - 1)) == 0, message);
    return {key, static_cast<uint32_t>(detail::bit_length(ok && K != 0 ? K : 32) - 1)};
  }
};

static_assert(std::is_trivially_copyable_v<Rng> && sizeof(Rng) <= 80);

}  // namespace tandem
