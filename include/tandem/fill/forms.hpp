// Arrays of parameters for the distributions that have two forms, which take different numbers of bits.
//
// In an array that mixes the forms, each element starts where the last one ended, so no element can be had
// alone. Only a whole fill on the CPU takes such an array. Everything else first finds out which form the
// entries need.
#pragma once

#include "tandem/distribution/per_element.hpp"
#include "tandem/fill/backend.hpp"

namespace tandem::detail {

// A bit for each form that some entry needs.
inline constexpr unsigned SECOND_FORM = 2, BOTH_FORMS = 3;

[[noreturn]] inline void refuse_mixed_forms(const Metadata& metadata) {
  throw std::invalid_argument(
      std::string("tandem::") + metadata.cpp_name +
      ": these arrays mix parameters that take different numbers of bits, which only a whole "
      "array from one stream on the host can do; draw each kind by itself");
}

// Every combination of entries decides, not only those that a slice needs. This bounds the time that it
// takes.
inline void check_combinations(const ParameterArrays& distinct, uint64_t wanted) {
  require<std::length_error>(
      distinct.count <= greatest(wanted, uint64_t{1} << 32),
      "tandem: a slice of this distribution reads every combination of its arrays' entries, and "
      "there are more than 2^32");
}

// Sets `seen[form]` for the form of element `i`.
template <class D, class T>
struct MarkForm {
  ParameterArrays parameters;
  uint32_t* seen;

  TANDEM_FN void operator()(uint64_t i) const {
    mark(parameters.locate(i), std::make_index_sequence<parameter_count<D>>());
  }

  template <size_t... I>
  TANDEM_FN void mark(const ParameterArrays::Offsets& at, std::index_sequence<I...> /*all*/) const {
    using Rules = Described<D, T>;
    if (!Rules::is_valid(parameters.entry<ParameterOf<D, T, I>>(I, at)...)) return;
    const unsigned form = Rules::form_of(parameters.entry<ParameterOf<D, T, I>>(I, at)...);
    if (seen[form] == 0) seen[form] = 1;
  }
};

// This waits for the device. The CPU overloads it.
template <class Where, class D, class T>
unsigned forms_in(const Where& where, const TwoForms<D, T>& distinct, const Wait<Where>& wait) {
  using Backend = BackendOf<Where>;
  if (distinct.parameters.count == 0) return 0;
  check_arrays(where, ElementSampler<D, T, 0>(distinct.parameters));
  uint32_t seen[2] = {};
  const std::shared_ptr<const void> memory = Backend::upload(where, seen, sizeof(seen));
  const MarkForm<D, T> mark{distinct.parameters,
                            const_cast<uint32_t*>(static_cast<const uint32_t*>(memory.get()))};
  if constexpr (std::is_void_v<Done<Where>>) {
    Backend::each(where, distinct.parameters.count, mark, wait);
  } else {
    Backend::each(where, distinct.parameters.count, mark, wait).wait_and_throw();
  }
  Backend::download(where, seen, memory.get(), sizeof(seen));
  return seen[0] | (seen[1] << 1);
}

// Calls `use` with the sampler that makes `wanted` elements of a distribution there.
template <class Where, class D, class Use>
auto with_sampler_at(const Where& /*where*/, const D& distribution, uint64_t /*wanted*/,
                     const Wait<Where>& /*wait*/, const Use& use) {
  return with_sampler(distribution, use);
}

template <class Where, class D, class Use>
  requires requires(D d) { TwoForms(d); }
auto with_sampler_at(const Where& where, const D& distribution, uint64_t wanted, const Wait<Where>& wait,
                     const Use& use) {
  return [&]<class Described, class T>(const TwoForms<Described, T>& arrays) {
    const TwoForms<Described, T> distinct(arrays.parameters.distinct());
    check_combinations(distinct.parameters, wanted);
    const unsigned forms = forms_in(where, distinct, wait);
    if (forms == BOTH_FORMS) refuse_mixed_forms(Described::metadata());
    return forms == SECOND_FORM ? use(ElementSampler<Described, T, 1>(arrays.parameters))
                                : use(ElementSampler<Described, T, 0>(arrays.parameters));
  }(distribution);
}

}  // namespace tandem::detail
