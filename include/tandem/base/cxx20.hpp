// Included first by each header that needs C++20, so that an older standard gets one clear error. It also has
// the concepts of the output types.
#pragma once

#if __cplusplus < 202002L
#error "This header of tandem needs C++20: compile with -std=c++20. Only core.hpp and philox.hpp take C++17."
#endif

#include "tandem/base/bits.hpp"

namespace tandem::detail {

template <class T>
concept FloatOrDouble = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
concept Integer = is_integer<T>;

}  // namespace tandem::detail
