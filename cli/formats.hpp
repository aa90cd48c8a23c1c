// Values as text, and the header of a .npy file.
#pragma once

#include <charconv>
#include <stdexcept>
#include <string>

#include "runtime/types.hpp"

namespace tandem::cli {

// A value a line, each in the fewest digits that read back to it. Two-byte floats are written as floats.
inline std::string_view as_text(runtime::Type type, const void* values, size_t count, std::string& buffer) {
  constexpr size_t longest = 32;
  buffer.resize(count * longest);
  char* end = buffer.data();
  runtime::with_type(type, [&](auto value) {
    for (size_t i = 0; i < count; ++i) {
      detail::copy_bytes(&value, static_cast<const char*>(values) + (i * sizeof(value)), sizeof(value));
      end = std::to_chars(end, end + longest, +value).ptr;
      *end++ = '\n';
    }
  });
  return {buffer.data(), static_cast<size_t>(end - buffer.data())};
}

// Version 1.0 of NumPy's format.
inline std::string npy_header(runtime::Type type, uint64_t count) {
  if (type == runtime::Type::bf16)
    throw std::invalid_argument("tandem: .npy has no bf16; use --format raw or text");
  const std::string code = runtime::name_of(type)[0] + std::to_string(runtime::size_of(type));
  std::string header =
      "{'descr': '<" + code + "', 'fortran_order': False, 'shape': (" + std::to_string(count) + ",), }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + '\n';
}

}  // namespace tandem::cli
