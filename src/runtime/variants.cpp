// The functions of every sampler in the catalogue. This is the one file of the run-time layer that knows
// their types.
#include "runtime/device.hpp"
#include "runtime/families.hpp"

#ifdef TANDEM_WITH_CPU
#include "tandem/cpu/rows.hpp"
#endif

namespace tandem::runtime {
namespace {

using namespace detail;

template <class S>
const S& as(const void* sampler) {
  return *static_cast<const S*>(sampler);
}

template <class S>
bool attempt(const void* sampler, const void* words, void* values) {
  UnitWords<S> own;
  copy_bytes(&own, words, sizeof(own));
  Unit<S> unit = first_attempt(as<S>(sampler), as<S>(sampler).table(InPlace{}), own.word, 0);
  copy_bytes(values, unit.value, sizeof(unit.value));
  return unit.missed;
}

template <class S>
constexpr SamplerKind make_kind() {
  static_assert(std::is_trivially_copyable_v<S> && sizeof(S) <= sizeof(ParameterArrays) && alignof(S) <= 8);
  SamplerKind kind = {
      .type = typeid(S),
      .bytes = sizeof(S),
      .layout = layout_of<S>(),
      .can_miss = S::can_miss,
      .purpose = purpose_of<S>,
      .strip_shape = gpu::strip_shape<S, Store<typename S::value_type>>(),
      .tile_shape = gpu::tile_shape<S>(),
      .array_count = S::per_element || std::is_same_v<S, Choice> ? S::array_count : 0,
      .check = [](const void* sampler, uint64_t n) { as<S>(sampler).check(n); },
      .array = [](const void* sampler, unsigned which) { return as<S>(sampler).array(which); },
      .attempt = nullptr,
      .retry = nullptr,
      .store = nullptr,
      .store_short = nullptr,
      .for_rows = nullptr};
  if constexpr (!S::per_element) {
    kind.attempt = attempt<S>;
    kind.retry = retry_from<S>;
  }
#ifdef TANDEM_WITH_CPU
  kind.for_rows = cpu::rows_sampler<S>;
  kind.store = [](const Cpu& where, const void* sampler, const AnyEngine& engine, uint64_t start,
                  const Region& region, void* out, int64_t stride) {
    cpu::store(where, as<S>(sampler), engine, S::can_miss ? engine.sub(purpose_of<S>) : engine, start, region,
               out, stride);
  };
  if constexpr (!S::per_element) {
    kind.store_short = [](const cpu::ShortFill& bits, const cpu::Kernels& kernels, const void* sampler,
                          void* out, size_t n) { bits.store(kernels, as<S>(sampler), out, n); };
  }
#endif
  return kind;
}

template <class S>
constexpr SamplerKind kind_of = make_kind<S>();

template <class S>
void hold(const S& sampler, AnyDistribution& result) {
  result.kind = &kind_of<S>;
  copy_bytes(result.sampler, &sampler, sizeof(S));
}

template <class D, class T, size_t... I>
void prepare_shared([[maybe_unused]] const Scalars& scalars, AnyDistribution& result) {
  [&](auto... parameters) {
    using Rules = Described<D, T>;
    Rules::validate(parameters...);
    if constexpr (Rules::forms == 2) {
      if (Rules::form_of(parameters...) == 1) return hold(Rules::template prepare<1>(parameters...), result);
    }
    hold(Rules::prepare(parameters...), result);
  }(std::bit_cast<ParameterOf<D, T, I>>(static_cast<BitsOf<ParameterOf<D, T, I>>>(scalars[I]))...);
}

template <class D>
void build_table(Device& device, std::span<const double> parameters, AnyDistribution& result) {
  const auto owner = std::make_shared<const WeightedChoice>(D::build(&device, parameters));
  hold<Choice>(*owner, result);
  result.memory.push_back(owner);
}

template <class D, class T, size_t... I>
constexpr Variant make_variant(const Metadata& metadata, std::index_sequence<I...> /*parameters*/) {
  Variant variant{&metadata, type_of<T>, {type_of<ParameterOf<D, T, I>>...}, nullptr, nullptr, {}, nullptr};
  if constexpr (D::builds_table) {
    variant.build = build_table<D>;
  } else {
    variant.prepare = prepare_shared<D, T, I...>;
  }
  if constexpr (takes_arrays<D>) {
    variant.forms = {&kind_of<ElementSampler<D, T, 0>>,
                     &kind_of<ElementSampler<D, T, Described<D, T>::forms - 1>>};
    variant.rules = &entry_rules<D, T>;
  }
  return variant;
}

using Variants = std::array<Variant, TYPES.size()>;

template <class D, class... T>
constexpr Variants make_variants(const Metadata& metadata, TypeList<T...> /*types*/) {
  Variants variants{};
  ((variants[static_cast<size_t>(type_of<T>)] =
        make_variant<D, T>(metadata, std::make_index_sequence<parameter_count<D>>())),
   ...);
  return variants;
}

constexpr auto VARIANTS = []<class... D>(TypeList<D...> /*catalogue*/) {
  size_t id = 0;
  return std::array{make_variants<D>(FAMILIES[id++], typename D::Types{})...};
}(Catalogue{});

}  // namespace

size_t distribution_count() { return FAMILIES.size(); }
const Metadata& metadata_of(DistributionId id) { return FAMILIES.at(id); }
Type usual_type(DistributionId id) { return FAMILIES.at(id).usual; }
bool gives(DistributionId id, Type type) { return FAMILIES.at(id).gives(type); }

const Variant& variant_of(DistributionId id, Type type) {
  if (!FAMILIES.at(id).gives(type)) {
    std::string message =
        "tandem: " + std::string(FAMILIES[id].name) + " cannot give " + std::string(name_of(type)) + ", only";
    for (const TypeFacts& other : TYPES) {
      if (FAMILIES[id].gives(type_named(other.name))) message.append(" ").append(other.name);
    }
    throw TypeMismatch(message);
  }
  return VARIANTS[id][static_cast<size_t>(type)];
}

}  // namespace tandem::runtime
