#pragma once

#include <cstddef>
#include <cstdint>

namespace tandem::runtime {

// The 64-bit FNV-1a hash.
inline uint64_t fnv1a(const void* data, size_t bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < bytes; ++i) hash = (hash ^ static_cast<const uint8_t*>(data)[i]) * 0x100000001b3;
  return hash;
}

}  // namespace tandem::runtime
