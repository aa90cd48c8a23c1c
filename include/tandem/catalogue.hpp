// The library's distributions, and the samplers that follow from them.
#pragma once

#include "tandem/distributions.hpp"
#include "tandem/fill/tables.hpp"

namespace tandem::detail {

// clang-format off
using Catalogue = TypeList<
    StandardDescription,
    UnitDescription,
    StandardNormalDescription,
    StandardExponentialDescription,
    UniformDescription,
    NormalDescription,
    UniformIntDescription,
    BelowDescription,
    ExponentialDescription,
    ExponentialMeanDescription,
    OpenUniformDescription,
    BernoulliDescription,
    LogNormalDescription,
    TruncatedNormalDescription,
    GumbelDescription,
    GammaDescription,
    LogGammaDescription,
    BetaDescription,
    ChiSquareDescription,
    StandardCauchyDescription,
    LaplaceDescription,
    LogisticDescription,
    RayleighDescription,
    WeibullDescription,
    ParetoDescription,
    PowerDescription,
    TriangularDescription,
    PoissonDescription,
    PoissonTableDescription,
    BinomialDescription,
    GeometricDescription,
    ChoiceDescription>;
// clang-format on

// `list + other` is the union of two lists, as a type.
template <class... A>
TypeList<A...> operator+(TypeList<A...>, TypeList<>);
template <class... A, class B, class... Rest>
auto operator+(TypeList<A...> /*list*/, TypeList<B, Rest...> /*other*/) {
  using Longer = std::conditional_t<(std::is_same_v<A, B> || ...), TypeList<A...>, TypeList<A..., B>>;
  return decltype(Longer{} + TypeList<Rest...>{}){};
}

template <class T, class... Types>
TANDEM_FN constexpr bool is_listed(TypeList<Types...> /*list*/) {
  return (std::is_same_v<T, Types> || ...);
}

template <class D>
inline constexpr bool takes_arrays = parameter_count<D> != 0 && !D::builds_table;

template <template <class, class, unsigned> class Pick, class D, class... T>
auto collect_types(TypeList<T...> /*types*/)
    -> decltype((TypeList<>{} + ... + (Pick<D, T, 0>{} + Pick<D, T, D::template forms<T> - 1>{})));

template <template <class, class, unsigned> class Pick, class... D>
auto collect(TypeList<D...> /*catalogue*/)
    -> decltype((TypeList<>{} + ... + collect_types<Pick, D>(typename D::Types{})));

// The union of the lists `Pick<description, type, form>`, over the whole catalogue.
template <template <class, class, unsigned> class Pick>
using Collect = decltype(collect<Pick>(Catalogue{}));

template <class D, class T, unsigned Form>
using SharedSampler = TypeList<typename Described<D, T>::template SamplerOf<Form>>;

// Those whose elements all have the same parameters.
using SharedSamplers = Collect<SharedSampler>;

}  // namespace tandem::detail
