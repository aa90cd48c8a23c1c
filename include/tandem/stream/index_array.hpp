// Integers of 32 or 64 bits, whose type a kernel learns at run time, so that one kernel serves all four.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail {

enum class IndexType : uint8_t { u32, i32, u64, i64 };

template <class T>
inline constexpr bool is_index = is_integer<T> && sizeof(T) >= 4;

template <class T>
inline constexpr auto index_type_of =
    static_cast<IndexType>((sizeof(T) == 8 ? 2 : 0) + (std::is_signed_v<T> ? 1 : 0));

TANDEM_FN size_t bytes_of(IndexType type) { return type >= IndexType::u64 ? 8 : 4; }
TANDEM_FN bool is_signed(IndexType type) { return type == IndexType::i32 || type == IndexType::i64; }

// A negative one is sign-extended.
TANDEM_FN uint64_t index_at(const void* array, IndexType type, int64_t offset) {
  if (type >= IndexType::u64) {
#ifdef TANDEM_ON_DEVICE
    return static_cast<const uint64_t*>(array)[offset];
#else
    uint64_t index;  // the caller's may be `long` or `long long`
    copy_bytes(&index, static_cast<const uint64_t*>(array) + offset, sizeof(index));
    return index;
#endif
  }
  const uint32_t word = static_cast<const uint32_t*>(array)[offset];
  return type == IndexType::i32 ? static_cast<uint64_t>(static_cast<int32_t>(word)) : word;
}

}  // namespace tandem::detail
