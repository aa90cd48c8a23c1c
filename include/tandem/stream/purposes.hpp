// The register of purposes that the library passes to `sub`. Each spells a name in ASCII; choose yours
// elsewhere.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem {

inline constexpr uint64_t PURPOSE_BELOW32 = 0x424c573332;    // BLW32: bounded integers from 32 bits
inline constexpr uint64_t PURPOSE_BELOW64 = 0x424c573634;    // BLW64: bounded integers from 64 bits
inline constexpr uint64_t PURPOSE_NORMAL64 = 0x4e524d3634;   // NRM64: double normals and log-normals
inline constexpr uint64_t PURPOSE_BERNOULLI = 0x4245524e4c;  // BERNL
inline constexpr uint64_t PURPOSE_CENTRAL = 0x5452434e54;    // TRCNT: truncated normals from normals
inline constexpr uint64_t PURPOSE_SLOPED = 0x5452534c50;     // TRSLP: truncated normals from exponentials
inline constexpr uint64_t PURPOSE_GAMMA = 0x47414d4d41;      // GAMMA: gammas and log-gammas
inline constexpr uint64_t PURPOSE_BETA32 = 0x4245543332;     // BET32
inline constexpr uint64_t PURPOSE_BETA64 = 0x4245543634;     // BET64
inline constexpr uint64_t PURPOSE_COUNT = 0x434f554e54;      // COUNT: Poisson and binomial counts
inline constexpr uint64_t PURPOSE_WALK = 0x57414c4b53;       // WALKS: the key of `walks()`
inline constexpr uint64_t PURPOSE_SPAWN = 0x535041574e;      // SPAWN: the parent of Python's spawned children

// RT032, RT064, RT128 and RT256: every other distribution, by the bits that its elements take. Two elements
// of one width never share a position, so they may share a purpose.
template <unsigned Width>
inline constexpr uint64_t PURPOSE_RETRY =
    0x5254303030 + (Width / 100 << 16) + (Width / 10 % 10 << 8) + (Width % 10);

}  // namespace tandem
