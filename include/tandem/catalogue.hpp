// The samplers whose maps take vectors. The CPU back end compiles each for every instruction set.
#pragma once

#include "tandem/distributions.hpp"

namespace tandem::detail {

template <class... Lists>
struct Joined;
template <class... A>
struct Joined<TypeList<A...>> {
  using Type = TypeList<A...>;
};
template <class... A, class... B, class... Rest>
struct Joined<TypeList<A...>, TypeList<B...>, Rest...> : Joined<TypeList<A..., B...>, Rest...> {};

template <class... Lists>
using Join = typename Joined<Lists...>::Type;

template <template <class> class S>
using OnReals = TypeList<S<float>, S<double>>;
template <template <class> class S>
using OnAllFloats = TypeList<S<half>, S<bfloat16>, S<float>, S<double>>;

// clang-format off
using Catalogue = Join<
    OnAllFloats<Standard>, OnAllFloats<Uniform>, OnAllFloats<Normal>, OnAllFloats<CentralNormal>, OnAllFloats<SlopedNormal>,
    OnReals<StandardNormal>, OnReals<StandardExponential>, OnReals<Exponential>, OnReals<OpenUniform>, OnReals<Gumbel>,
    OnReals<LogNormal>, OnReals<Gamma>, OnReals<LogGamma>, OnReals<Beta>,
    TypeList<Bounded<uint8_t, 32>, Bounded<uint16_t, 32>, Bounded<uint32_t, 32>, Bounded<uint64_t, 32>>,
    TypeList<Bounded<uint32_t, 64>, Bounded<uint64_t, 64>>,
    TypeList<Standard<bool>, Bernoulli, Choice, Count<uint32_t>, Count<uint64_t>>>;
// clang-format on

template <class S>
struct Varied;  // see cpu/varied.hpp

template <class... S>
using AllVaried = TypeList<Varied<S>...>;

using VectorMaps =
    Join<Catalogue, TypeList<FeistelRound>,
         AllVaried<Normal<half>, Normal<bfloat16>, Normal<float>, Normal<double>, Exponential<float>,
                   Exponential<double>, Gamma<float>, Gamma<double>, Count<uint32_t>, Count<uint64_t>>>;

template <class S, class List = VectorMaps>
inline constexpr bool takes_vectors = false;
template <class S, class... Types>
inline constexpr bool takes_vectors<S, TypeList<Types...>> = (std::is_same_v<S, Types> || ...);

}  // namespace tandem::detail
