// Calls that could give a wrong number without an error.
#include <gtest/gtest.h>
#include <sys/time.h>

#include <atomic>
#include <csignal>

#include "support/errors.hpp"
#include "tandem/distributions.hpp"
#include "tandem/fill/tables.hpp"
#include "tandem/philox.hpp"

namespace tandem::test {
namespace {

// A table must not be taken from an owner that is about to end.
template <class Owner, class Borrower>
constexpr bool only_from_a_variable =
    std::is_convertible_v<Owner&, Borrower> && !std::is_constructible_v<Borrower, Owner> &&
    !std::is_assignable_v<Borrower&, Owner> && !std::is_constructible_v<Borrower, const Owner>;
static_assert(only_from_a_variable<WeightedChoice, ChoiceTable> &&
              only_from_a_variable<WeightedChoice, Choice> &&
              only_from_a_variable<PoissonTable, ChoiceTable> && only_from_a_variable<PoissonTable, Choice>);

static_assert(std::is_invocable_v<Normal<float>, Rng&> &&
              !std::is_invocable_v<PerElement<Normal<float>>, Rng&>);

TEST(Exact, IntegersTakeTheTypeOfTheOtherOperands) {
  EXPECT_EQ(exact::mul(2, 0.75), 1.5);
  EXPECT_EQ(exact::div(1, 4.0), 0.25);
  EXPECT_EQ(exact::div(1, 4), 0.25);
  EXPECT_EQ(exact::sqrt(2), 1.4142135623730951);
  EXPECT_EQ(exact::fma(2, 0.5F, 0.1), 1.1);
  EXPECT_EQ(exact::sub(1U, 2.5F), -1.5F);
  EXPECT_EQ(exact::mul<float>(3.0F, 0.1), 3 * 0.1F);
  static_assert(std::is_same_v<decltype(exact::add(1, 1.0F)), float> &&
                std::is_same_v<decltype(exact::add(1.0, 1.0F)), double>);
}

TEST(Integers, NoneIsCutShort) {
  constexpr uint64_t wide = (uint64_t{1} << 32) + 10;
  const int n = 256;
  Rng rng;
  auto walk = rng.walks()(0, 0);
  EXPECT_REFUSED("32-bit", rng.urand(wide));
  EXPECT_REFUSED("32-bit", rng.urand(0, wide));
  EXPECT_REFUSED("32-bit", rng.urand(-1));
  EXPECT_REFUSED("32-bit", rng.urand(1e10));
  EXPECT_REFUSED("32-bit", rng.rand(3000000000U));
  EXPECT_REFUSED("32-bit", walk.rand(-int64_t{wide}, 0));
  EXPECT_REFUSED("64-bit", rng.rand64(uint64_t{1} << 63));
  EXPECT_REFUSED("64-bit", rng.urand64(-1));
  EXPECT_REFUSED("range", rng.below(-1));
  EXPECT_EQ(rng.position(), 0U);
  EXPECT_REFUSED("hi is out of range", UniformInt<uint8_t>(0, n));
  EXPECT_REFUSED("lo is out of range", UniformInt<uint64_t>(-1, 5));
  EXPECT_REFUSED("trials", Binomial<uint64_t>(-1, 0.5));
  EXPECT_REFUSED("out of range", PerElement<Binomial<uint64_t>>(1, -1, 0.5));
  EXPECT_REFUSED("K must", Rng(0, 0, wide + 22));
  EXPECT_REFUSED("n_rounds", philox_engine()(wide));
  EXPECT_REFUSED("first", Choice(ChoiceTable{.capacity = 1, .cut = nullptr, .alias = nullptr, .m = 2}, ~0U));
}

TEST(Integers, ThoseThatFitKeepTheirValuesInAnyType) {
  enum { TEN = 10 };
  const std::atomic<size_t> shared = 10;
  const uint32_t expected = Rng().urand(10U);
  for (const uint32_t got : {Rng().urand(size_t{10}), Rng().urand(TEN), Rng().urand(shared), Rng().urand(1e1),
                             Rng().urand(char{10})})
    EXPECT_EQ(got, expected);
  EXPECT_EQ(Rng().rand(INT32_MIN, int64_t{INT32_MAX}), static_cast<int32_t>(Rng().urand(~0U) ^ 0x80000000));
}

TEST(At, RefusesABadEntryAndAnElementPastTheStream) {
  const float sds[] = {1, -1};
  const PerElement<Normal<float>> law(2, 0, sds);
  EXPECT_EQ(Rng().at(0, law), Rng().normalf());
  EXPECT_REFUSED("sd", Rng().at(1, law));
  EXPECT_TOO_LONG(Rng().at_drand(uint64_t{1} << 58));
  EXPECT_TOO_LONG(Rng().at(~uint64_t{0}, law));
}

TEST(Degenerate, AGammaOfNoShapeOrScaleIsZero) {
  Rng rng;
  for (int i = 0; i < 100; ++i) {
    for (const auto& law :
         {Gamma<double>(0, 3), Gamma<double>(0.5, 0), Gamma<double>(2, -0.0), Gamma<double>(5e-324, 1)})
      ASSERT_EQ(std::bit_cast<uint64_t>(law(rng)), 0U);
  }
}

TEST(StandardNormal, AShortFloatIsTheFloatRounded) {
  Rng rng(7);
  EXPECT_EQ(StandardNormal<half>()(rng).bits, half(Rng(7).normalf()).bits);
  EXPECT_EQ(Rng(7).at(1, StandardNormal<bfloat16>{}).bits, bfloat16(Rng(7).normalf2().z1).bits);
}

std::atomic<uint64_t> signals = 0;

// Each generator draws enough to take one of the thread's rows.
extern "C" void draw_in_a_handler(int /*signal*/) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Rng rng(seed + 100);
    volatile uint64_t sum = 0;
    for (int i = 0; i < 60; ++i) sum = sum + rng.urand64();
  }
  ++signals;
}

TEST(Signals, AHandlerThatDrawsLeavesTheInterruptedDrawRight) {
  std::vector<uint64_t> expected(4096);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = Rng(1).at_urand64(i);
  std::signal(SIGALRM, draw_in_a_handler);
  itimerval timer = {{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  uint64_t wrong = 0;
  while (signals < 3000) {
    Rng rng(1);
    for (const uint64_t word : expected) wrong += rng.urand64() != word ? 1 : 0;
  }
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace tandem::test
