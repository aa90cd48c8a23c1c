// The reductions against `exact::Sum` on the host, for the `Target` of in_kernels.hpp.
// python/tests/test_sum.py checks the values themselves, against fractions.
#pragma once

#include "back_ends/in_kernels.hpp"

namespace tandem::test::TANDEM_TARGET {

class Sums : public InKernels {
 protected:
  // Their difference is exactly 0.
  template <class Run>
  static void expect_sum(const std::vector<double>& terms, const Run& run) {
    exact::Sum rest = made<exact::Sum>(1, run)[0];
    for (const double term : terms) rest += -term;
    EXPECT_EQ(detail::bit_cast<uint64_t>(rest.value()), 0U) << terms.size();
  }
};

// Most are of ordinary size, and one in 64 is anything finite.
struct AnyTerm {
  TANDEM_FN double operator()(uint64_t i) const {
    const uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
    return detail::bit_cast<double>(i % 64 == 5 ? bits & ~(uint64_t{1} << 52)
                                                : (bits & 0x83ffffffffffffff) + 0x3e00000000000000);
  }
};

struct WeighByIndex {
  TANDEM_FN float operator()(uint64_t index, float x) const {
    return exact::mul(x, static_cast<float>(index));
  }
};

struct SumInAKernel {
  TANDEM_FN double operator()(uint64_t i) const {
    exact::Sum sum;
    for (uint64_t k = 0; k < 1500; ++k) sum += k % 2 == 0 ? AnyTerm{}(i + k) : -AnyTerm{}(i + k + 1);
    return (sum += exact::Sum(sum)).value();
  }
};

TANDEM_TEST(Sums, OfItemsAndArrays) {
  for (const uint64_t n : {0, 1, 777, 1100003}) {
    std::vector<double> terms(n);
    for (uint64_t i = 0; i < n; ++i) terms[i] = AnyTerm{}(i);
    expect_sum(terms, [&](exact::Sum* result) { sum_items(Target::where(), result, n, AnyTerm{}); });
    terms.push_back(0);  // a device may refuse to allocate nothing
    const auto array = Target::device().upload(terms.data(), terms.size() * sizeof(double));
    expect_sum(terms, [&](exact::Sum* result) {
      sum_array(Target::where(), result, static_cast<const double*>(array.get()), n);
    });
  }
  const auto in_kernel = computed(7, SumInAKernel{});
  for (uint64_t i = 0; i < 7; ++i) EXPECT_EQ(in_kernel[i], SumInAKernel{}(i));
}

TANDEM_TEST(Sums, OfAFillThatIsNeverStored) {
  constexpr uint64_t n = 40001;
  AnyGenerator reference = Rng::from_key({{1, 2, 3, 4}}, 5);
  Rng rng = std::get<Rng>(reference);
  const auto values = as<float>(filled(host(), n, reference, parse_distribution(host(), "gamma f32 0.3")));
  std::vector<double> terms;
  for (uint64_t i = 77; i < n; ++i) terms.push_back(WeighByIndex{}(i, values[i]));
  expect_sum(terms, [&](exact::Sum* result) {
    sum_each(Target::where(), result, Slice(n, 77, n - 77), rng, Gamma<float>(0.3F), WeighByIndex{});
  });
  EXPECT_TRUE(rng == std::get<Rng>(reference));
  expect_sum({}, [&](exact::Sum* result) {
    sum_each(Target::where(), result, 0, rng, Gamma<float>(0.3F), WeighByIndex{});
  });
}

}  // namespace tandem::test::TANDEM_TARGET
