// Element types, named at run time.
#pragma once

#include <string_view>

#include "tandem/base/half.hpp"

namespace tandem::dynamic {

enum class Type : uint8_t { boolean, u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64 };

inline constexpr std::string_view TYPE_NAMES[] = {"bool", "u8",  "u16", "u32",  "u64", "i8", "i16",
                                                  "i32",  "i64", "f16", "bf16", "f32", "f64"};

// Throws for a name that is not listed.
Type type_named(std::string_view name);

inline std::string_view name_of(Type type) { return TYPE_NAMES[static_cast<size_t>(type)]; }

// Calls `use` with a value of the type.
template <class Use>
auto with_type(Type type, const Use& use) {
  // NOLINTBEGIN(bugprone-branch-clone): they differ in type
  // clang-format off
  switch (type) {
    case Type::boolean: return use(bool{});
    case Type::u8: return use(uint8_t{});
    case Type::u16: return use(uint16_t{});
    case Type::u32: return use(uint32_t{});
    case Type::u64: return use(uint64_t{});
    case Type::i8: return use(std::int8_t{});
    case Type::i16: return use(std::int16_t{});
    case Type::i32: return use(int32_t{});
    case Type::i64: return use(int64_t{});
    case Type::f16: return use(half{});
    case Type::bf16: return use(bfloat16{});
    case Type::f32: return use(float{});
    default: return use(double{});
  }
  // clang-format on
  // NOLINTEND(bugprone-branch-clone)
}

inline size_t size_of(Type type) {
  return with_type(type, [](auto value) { return sizeof(value); });
}

}  // namespace tandem::dynamic
