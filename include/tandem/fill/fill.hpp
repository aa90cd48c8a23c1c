// The fills. Every back end's header brings them in; `where` is a `sycl::queue`, a `cudaStream_t` or a `Cpu`.
//
// A fill moves `rng` to its end. One that throws has launched nothing, written nothing and left `rng` alone:
// `std::length_error` if the stream would reach 2^64 bits, and else `std::invalid_argument` for a bad
// argument.
#pragma once

#include "tandem/core.hpp"
#include "tandem/fill/backend.hpp"
#include "tandem/fill/forms.hpp"

namespace tandem {
namespace detail {

// Calls `launch(plan)` for a fill of `n` elements, then moves the generator past them. Generators of other
// kinds overload it.
template <class Where, class Self, Engine E, class Source, class S, class Launch>
Done<Where> consume(Where& where, Generator<Self, E, Source>& rng, const S& sampler, uint64_t n,
                    const Launch& launch) {
  const Span span = check_fill(where, sampler, rng.position(), n);
  BackendOf<Where>::check(where);
  return on_success([&] { return launch(make_plan(sampler, rng.engine(), span.start)); },
                    [&] { Access::move_to(rng, span.end); });
}

template <class Where, class PlanType, class Sink>
Done<Where> run_region(Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                       const Wait<Where>& wait) {
  return region.length == 0 ? BackendOf<Where>::nothing(where, wait)
                            : BackendOf<Where>::run(where, plan, region, sink, wait);
}

// Calls `use(sampler, values)` with the sampler of a distribution, and `out` as an array of its type.
template <class Where, class T, class D, class Use>
auto with_output(const Where& where, T* out, const D& distribution, uint64_t wanted, const Wait<Where>& wait,
                 const Use& use) {
  static_assert(can_hold<T, typename D::value_type>, "the array's type is not the distribution's");
  return with_sampler_at(where, distribution, wanted, wait, [&]<class S>(const S& sampler) {
    return use(sampler, reinterpret_cast<typename S::value_type*>(out));
  });
}

// Back ends overload this to serve a fill without a plan. It returns whether it did.
template <class Where, class T, class G, class S>
constexpr std::false_type fill_at_once(const Where& /*where*/, T* /*out*/, uint64_t /*n*/, G& /*rng*/,
                                       const S& /*sampler*/) {
  return {};
}

// The CPU overloads this likewise, for the arrays of parameters that fill/forms.hpp describes.
template <class Where, class T, class G>
constexpr std::false_type fill_mixed_forms(const Where& /*where*/, T* /*out*/, uint64_t /*n*/, G& /*rng*/,
                                           const void* /*distribution*/) {
  return {};
}

// The parts of `n` complex numbers. A count that overflows is past every stream's end.
constexpr uint64_t complex_parts(uint64_t n) { return n >> 63 != 0 ? ~uint64_t{0} : 2 * n; }

// Integers of one width share their kernels.
template <class T>
using StandardFor = Standard<std::conditional_t<is_integer<T>, BitsOf<T>, NativeOf<T>>>;

}  // namespace detail

// The general form. Consecutive fills equal one long fill; where values come in pairs, at even cuts.
template <class Where, class T, class G, detail::Distribution D>
detail::Done<Where> fill(Where&& where, T* out, uint64_t n, G& rng, const D& distribution,
                         const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  if constexpr (std::is_void_v<Done<Where>>) {
    if (fill_mixed_forms(where, out, n, rng, &distribution)) return;
  }
  return with_output(where, out, distribution, n, wait, [&](const auto& sampler, auto* values) {
    if constexpr (std::is_void_v<Done<Where>>) {
      if (fill_at_once(where, values, n, rng, sampler)) return;
    }
    return consume(where, rng, sampler, n, [&](const auto& plan) {
      check_output(where, sampler, values, n);
      return run_region(where, plan, Region::whole(n), store_to(values, 1), wait);
    });
  });
}

// Any value of bool or an integer type, or floats on [0, 1).
template <class Where, class T, class G>
detail::Done<Where> fill(Where&& where, T* out, uint64_t n, G& rng, const detail::Wait<Where>& wait = {}) {
  using D = detail::StandardFor<T>;
  return fill(where, reinterpret_cast<typename D::value_type*>(out), n, rng, D{}, wait);
}

template <class Where, class T, class G>
detail::Done<Where> fill(Where&& where, std::complex<T>* out, uint64_t n, G& rng,
                         const detail::Wait<Where>& wait = {}) {
  return fill(where, reinterpret_cast<T*>(out), detail::complex_parts(n), rng, wait);
}

// The encodings of uniform halves.
template <class Where, class G>
detail::Done<Where> fill_f16_bits(Where&& where, uint16_t* out, uint64_t n, G& rng,
                                  const detail::Wait<Where>& wait = {}) {
  return fill(where, reinterpret_cast<half*>(out), n, rng, wait);
}

template <class Where, class T, class G>
detail::Done<Where> fill_below(Where&& where, T* out, uint64_t n, G& rng, detail::Checked<uint64_t> range,
                               const detail::Wait<Where>& wait = {}) {
  return fill(where, out, n, rng, Below<T>(range), wait);
}

template <class Where, class T, class G>
detail::Done<Where> fill_normal(Where&& where, T* out, uint64_t n, G& rng,
                                const detail::Wait<Where>& wait = {}) {
  return fill(where, out, n, rng, StandardNormal<detail::NativeOf<T>>{}, wait);
}

template <class Where, class T, class G>
detail::Done<Where> fill_exponential(Where&& where, T* out, uint64_t n, G& rng,
                                     const detail::Wait<Where>& wait = {}) {
  return fill(where, out, n, rng, StandardExponential<T>{}, wait);
}

// The table's arrays must stay readable where the fill runs, until it ends.
template <class Where, class G>
detail::Done<Where> fill_choice(Where&& where, uint32_t* out, uint64_t n, G& rng, const ChoiceTable& table,
                                const detail::Wait<Where>& wait = {}) {
  return fill(where, out, n, rng, Choice(table), wait);
}

// A `WeightedChoice` outlives the fill even if it is a temporary.
template <class Where, class G>
detail::Done<Where> fill_choice(Where&& where, uint32_t* out, uint64_t n, G& rng,
                                const std::derived_from<detail::OwnsTable> auto& owner,
                                const detail::Wait<Where>& wait = {}) {
  return fill_choice(where, out, n, rng, owner.entries(), wait);
}

}  // namespace tandem
