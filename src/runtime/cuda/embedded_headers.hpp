// The copy of the headers that NVRTC reads. cmake/EmbedHeaders.cmake generates these functions.
#pragma once

#include <span>

namespace tandem::runtime::cuda {

struct Header {
  const char* name;
  const char* text;
};

std::span<const Header> embedded_headers();
const char* embedded_headers_digest();

}  // namespace tandem::runtime::cuda
