// The samplers whose maps take vectors. The CPU back end compiles each for every instruction set.
#pragma once

#include "tandem/distributions.hpp"

namespace tandem::detail {

template <class... Types>
struct TypeList {};

// clang-format off
using Catalogue = TypeList<
    Standard<bool>, Standard<half>, Standard<bfloat16>, Standard<float>, Standard<double>,
    Uniform<float>, Uniform<double>,
    Bounded<uint8_t, 32>, Bounded<uint16_t, 32>, Bounded<uint32_t, 32>, Bounded<uint64_t, 32>,
    Bounded<uint32_t, 64>, Bounded<uint64_t, 64>,
    StandardNormal<float>, StandardNormal<double>, Normal<float>, Normal<double>,
    StandardExponential<float>, StandardExponential<double>, Exponential<float>, Exponential<double>,
    Choice>;
// clang-format on

template <class S, class List = Catalogue>
inline constexpr bool is_catalogued = false;
template <class S, class... Types>
inline constexpr bool is_catalogued<S, TypeList<Types...>> = (std::is_same_v<S, Types> || ...);

}  // namespace tandem::detail
