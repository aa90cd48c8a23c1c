// Element types, named at run time.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

#include "tandem/base/half.hpp"

namespace tandem::runtime {

enum class Type : uint8_t { boolean, u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64 };

struct TypeFacts {
  std::string_view name, numpy_name;
  size_t size;
};

// In the order of `Type`.
inline constexpr std::array<TypeFacts, 13> TYPES = {{{"bool", "bool", 1},
                                                     {"u8", "uint8", 1},
                                                     {"u16", "uint16", 2},
                                                     {"u32", "uint32", 4},
                                                     {"u64", "uint64", 8},
                                                     {"i8", "int8", 1},
                                                     {"i16", "int16", 2},
                                                     {"i32", "int32", 4},
                                                     {"i64", "int64", 8},
                                                     {"f16", "float16", 2},
                                                     {"bf16", "bfloat16", 2},
                                                     {"f32", "float32", 4},
                                                     {"f64", "float64", 8}}};

constexpr std::string_view name_of(Type type) { return TYPES[static_cast<size_t>(type)].name; }
constexpr size_t size_of(Type type) { return TYPES[static_cast<size_t>(type)].size; }
constexpr bool is_float(Type type) { return type >= Type::f16; }
constexpr bool is_signed_integer(Type type) { return type >= Type::i8 && type <= Type::i64; }

// Takes our name or NumPy's, and throws for any other.
constexpr Type type_named(std::string_view name) {
  for (size_t i = 0; i < TYPES.size(); ++i) {
    if (TYPES[i].name == name || TYPES[i].numpy_name == name) return static_cast<Type>(i);
  }
  throw std::invalid_argument("tandem: no type is named '" + std::string(name) + "'");
}

// Calls `use` with a value of the type.
template <class Use>
constexpr auto with_type(Type type, const Use& use) {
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

// The same for a type that is known to be a float.
template <class Use>
void with_float_type(Type type, const Use& use) {
  with_type(type, [&]<class T>(T value) {
    if constexpr (std::is_floating_point_v<detail::RealOf<T>>) use(value);
  });
}

template <class T>
inline constexpr Type type_of = [] {
  Type type = Type::boolean;
  while (!with_type(type, []<class Other>(Other /*value*/) { return std::is_same_v<T, Other>; }))
    type = static_cast<Type>(static_cast<int>(type) + 1);
  return type;
}();

// An argument of the wrong type. Python raises `TypeError` for it.
struct TypeMismatch : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

}  // namespace tandem::runtime
