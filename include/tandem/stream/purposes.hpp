// The register of purposes that the library passes to `sub`. Each spells a name in ASCII; choose yours elsewhere.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem {

inline constexpr uint64_t PURPOSE_BELOW32 = 0x424c573332;   // BLW32: bounded integers from 32 bits
inline constexpr uint64_t PURPOSE_BELOW64 = 0x424c573634;   // BLW64: bounded integers from 64 bits
inline constexpr uint64_t PURPOSE_NORMAL64 = 0x4e524d3634;  // NRM64: double normals

}  // namespace tandem
