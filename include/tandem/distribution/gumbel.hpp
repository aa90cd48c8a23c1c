// Gumbel draws, by inversion. Both tails reach probabilities of 2^-62, so the noise is fit for an argmax over
// many logits.
//
//   tandem::fill(where, ptr, n, rng, tandem::Gumbel<float>(0, 1));
#pragma once

#include "tandem/math/log.hpp"
#include "tandem/math/open_unit.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// `location - scale * ln(-ln u)`. The lowest bit says whether the rest are `u`'s distance from 0 or from 1.
template <class T>
class Gumbel : public Sampler<Gumbel<T>, T, 64> {
  static_assert(std::is_floating_point_v<T>, "Gumbel is for float and double");

 public:
  using Word = detail::BitsOf<T>;

  TANDEM_FN explicit Gumbel(T location = 0, T scale = 1)
      : location_(detail::rounded::fence(location)), scale_(detail::rounded::fence(scale)) {
    using namespace detail;
    require(is_finite(location), "tandem::Gumbel: location must be finite");
    require(is_finite(scale) && rank(scale) >= 0, "tandem::Gumbel: scale must be finite and not negative");
  }

  template <class U, class... Rest>
  TANDEM_FN auto map(U low, Rest... rest) const {
    using namespace detail;
    using R = Like<T, U>;
    const R distance = open_unit(low, rest...) * T(0.5);
    const R beyond = R(T(1)) - distance;
    const auto from_zero = (low & U(1)) == U(0);
    const R log =
        LogOnePlus<R>(select(from_zero, distance, beyond), -select(from_zero, beyond, distance)).whole();
    return fma(minus_log<1>(-log), scale_, location_);
  }

 private:
  T location_, scale_;
};

}  // namespace tandem
