// The fills' kernels for SYCL or HIP. This file is compiled TANDEM_PARTS times, and each TANDEM_PART takes
// its share of the samplers, so that they compile side by side. TANDEM_SAMPLERS says which samplers there
// are.
#ifdef __HIP__
#include "tandem/hip.hpp"
#else
#include "tandem/sycl/launch.hpp"
#endif

#include "runtime/precompiled/device.hpp"
#include "tandem/catalogue.hpp"
#include "tandem/fill/rows.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

#ifdef __HIP__
using Where = hipStream_t;
#else
using Where = ShapedQueue;
#endif

constexpr Samplers CHOSEN = Samplers::TANDEM_SAMPLERS;

template <class D, class T, unsigned Form>
struct ElementSamplers {
  using Type = TypeList<>;
};

template <class D, class T, unsigned Form>
  requires takes_arrays<D>
struct ElementSamplers<D, T, Form> {
  using Type = TypeList<ElementSampler<D, T, Form>>;
};

template <class D, class T, unsigned Form>
using PickElementSamplers = typename ElementSamplers<D, T, Form>::Type;

// The engine matters only to how a kernel steps, pairs and retries, so fewer traits tell Philox's kernels
// apart. The same holds for arrays of parameters.
template <class S>
constexpr auto traits_of(bool is_philox) {
  const bool coarse = is_philox || S::per_element;
  return std::tuple(S::per_element && !is_philox, S::values, S::can_miss, coarse ? 0 : S::width,
                    !coarse && retries_plainly<S>, !coarse && S::table_bytes != 0,
                    S::values == 2 && sizeof(typename S::value_type) == 2);
}

// Rows reuse the fills' kernels and maps, so a few samplers show what is their own: pairs, misses, the
// narrowest elements, and arrays of parameters.
template <class S>
constexpr bool has_rows(bool is_philox) {
  using ForTandem =
      TypeList<StandardNormal<double>, Standard<bool>, ElementSampler<NormalDescription, float, 0>>;
  return CHOSEN == Samplers::all || std::is_same_v<S, StandardNormal<float>> ||
         (!is_philox && is_listed<S>(ForTandem{}));
}

template <class Engine, class S, bool ForRows>
void store(const Where& where, const void* erased, const AnyEngine& any, uint64_t start,
           [[maybe_unused]] const RowStreams* rows, const Region& region, void* out, int64_t stride) {
  Engine engine{};
  any.visit([&](auto own) {
    if constexpr (std::is_same_v<decltype(own), Engine>) engine = own;
  });
  const S& sampler = *static_cast<const S*>(erased);
  const auto sink = store_to(static_cast<typename S::value_type*>(out), stride);
  if constexpr (ForRows) {
    const RowsPlan<Engine, S> plan{sampler, engine, start, rows->columns, rows->chain};
    rows->are_walks ? run_rows(where, plan, std::true_type{}, region, sink, {})
                    : run_rows(where, plan, std::false_type{}, region, sink, {});
  } else {
    run_slice(where, make_plan(sampler, engine, start), region, sink, {});
  }
}

template <class... S, size_t... I>
void add_all(PrecompiledKernels<Where>::Stores& stores, TypeList<S...> /*samplers*/,
             std::index_sequence<I...> /*places*/) {
  constexpr auto is_chosen = [](size_t place, bool is_philox) {
    const std::array traits = {traits_of<S>(is_philox)...};
    if (CHOSEN == Samplers::typical)
      return std::ranges::find(traits, traits[place]) == traits.begin() + place;
    return CHOSEN == Samplers::all || !std::array{S::per_element...}[place];
  };
  const auto add = [&]<class Sampler, size_t Place>() {
    if constexpr (Place % TANDEM_PARTS == TANDEM_PART) {
      if constexpr (is_chosen(Place, false)) stores[typeid(Sampler)][0] = store<Tandem8x32, Sampler, false>;
      if constexpr (is_chosen(Place, true)) stores[typeid(Sampler)][1] = store<Philox4x32, Sampler, false>;
      if constexpr (has_rows<Sampler>(false)) stores[typeid(Sampler)][2] = store<Tandem8x32, Sampler, true>;
      if constexpr (has_rows<Sampler>(true)) stores[typeid(Sampler)][3] = store<Philox4x32, Sampler, true>;
    }
  };
  (add.template operator()<S, I>(), ...);
}

}  // namespace

template <>
template <>
void PrecompiledKernels<Where>::add_part<TANDEM_PART>(Stores& stores) {
  [&]<class... S>(TypeList<S...> samplers) {
    add_all(stores, samplers, std::index_sequence_for<S...>());
  }(decltype(SharedSamplers{} + Collect<PickElementSamplers>{}){});
}

}  // namespace tandem::runtime
