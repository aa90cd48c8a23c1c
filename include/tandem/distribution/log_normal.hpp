// The exponential of a normal.
//
//   tandem::fill(where, ptr, n, rng, tandem::LogNormal<float>(mean, sd));
#pragma once

#include "tandem/distribution/normal.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {

// `mean` and `sd` are those of the logarithm.
template <class T>
class LogNormal : public detail::FromNormal<LogNormal<T>, T> {
  static_assert(std::is_floating_point_v<T>, "LogNormal is for float and double");

 public:
  TANDEM_FN explicit LogNormal(T mean = 0, T sd = 1) : normal_(detail::Unchecked{}, mean, sd) {
    using namespace detail;
    require(is_finite(mean), "tandem::LogNormal: mean must be finite");
    require(is_finite(sd) && rank(sd) >= 0, "tandem::LogNormal: sd must be finite and not negative");
    // No normal passes 14 sd.
    moderate_ =
        rank(exact::fma(sd, 14, bit_cast<T>(magnitude_bits(mean)))) < rank(T(sizeof(T) == 4 ? 86 : 700));
  }

  template <class R>
  TANDEM_FN R shape(R z) const {
    const R x = normal_.shape(z);
    return moderate_ ? detail::Exp<R>(x).ordinary() : detail::exponential_of(x);
  }

 private:
  Normal<T> normal_;
  bool moderate_;  // no value overflows or is subnormal
};

}  // namespace tandem
