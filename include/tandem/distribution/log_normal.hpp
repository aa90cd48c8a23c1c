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
  }

  template <class R>
  TANDEM_FN R shape(R z) const {
    return detail::exponential_of(normal_.shape(z));
  }

 private:
  Normal<T> normal_;
};

}  // namespace tandem
