// The fixture of the tests that run on every device of this build.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "runtime/request.hpp"

namespace tandem::test {

using namespace runtime;
using Bytes = std::vector<uint8_t>;

// With a size of sub-group in TANDEM_TEAMS, SYCL's CPU device runs the GPU's kernels. It takes seconds to
// compile each.
inline Devices chosen_devices() {
#ifdef TANDEM_WITH_SYCL
  if (const char* size = std::getenv("TANDEM_TEAMS"))
    return {host_device(), sycl_devices(std::stoul(size)).at(0)};
#endif
  return all_devices();
}

inline const Devices& devices() {
  static const auto* const all =
      new Devices(chosen_devices());  // SYCL's runtime may end before a static does
  return *all;
}

inline Device& host() { return *devices().front(); }

// What `make(pointer)` writes to `size` bytes that start `offset` bytes into a page. Bytes that it skips read
// 0xa5.
template <class Make>
Bytes written(Device& device, size_t size, size_t offset, const Make& make) {
  constexpr size_t guard = 4096;
  Bytes all(guard + offset + size + guard, 0xa5);
  const std::shared_ptr<void> memory = device.upload(all.data(), all.size());
  make(static_cast<uint8_t*>(memory.get()) + guard + offset);
  device.copy(all.data(), memory.get(), all.size());
  const auto first = all.begin() + static_cast<std::ptrdiff_t>(guard + offset);
  const auto untouched = [](uint8_t byte) { return byte == 0xa5; };
  EXPECT_TRUE(std::all_of(all.begin(), first, untouched)) << "wrote before the array";
  EXPECT_TRUE(std::all_of(all.end() - guard, all.end(), untouched)) << "wrote past the array";
  return {first, all.end() - guard};
}

inline Bytes filled(Device& device, uint64_t n, AnyGenerator& rng, const AnyDistribution& d,
                    size_t elements_off = 0) {
  const size_t size = size_of(d.type);
  return written(device, n * size, elements_off * size, [&](void* out) { device.fill(out, n, rng, d); });
}

template <class T>
std::vector<T> as(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(values.data()));
  return values;
}

inline testing::AssertionResult same(const Bytes& got, const Bytes& expected) {
  if (got.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  const auto at = std::mismatch(got.begin(), got.end(), expected.begin()).first - got.begin();
  return got == expected ? testing::AssertionSuccess()
                         : testing::AssertionFailure() << "byte " << at << " of " << got.size() << " differs";
}

class OnDevice : public testing::TestWithParam<size_t> {
 protected:
  static Device& device() { return *devices()[GetParam()]; }

  // The quick tier compiles only typical samplers for SYCL. A test leaves out the others, and then counts as
  // skipped.
  bool has(const AnyDistribution& d, const AnyGenerator& rng, bool for_rows = false) {
    const bool found = device().has(d, rng, for_rows);
    ++(found ? present_ : absent_);
    return found;
  }

  void TearDown() override {
    if (absent_ == 0) return;
    EXPECT_GT(present_, 0U);
    GTEST_SKIP() << "some samplers, for which only the full tier compiles SYCL kernels";
  }

  uint64_t below(uint64_t limit) { return random_() % limit; }

  // Of either engine, with any `K` up to `2^most_log_k`, often just before a carry or past 2^63.
  AnyGenerator any_generator(unsigned most_log_k = 7) {
    const uint64_t edges[] = {0, 0, uint64_t{1} << 39, uint64_t{1} << 44, uint64_t{1} << 63, random_() >> 1};
    const uint64_t edge = edges[below(std::size(edges))];
    const uint64_t position = edge == 0 ? below(2) * below(100000) : edge - 1 - below(20000);
    const Key key = detail::make_words(random_(), random_());
    if (below(3) == 0) return Philox::from_key(key, position);
    return Rng::from_key(key, position, below(2) == 0 ? 32 : 1U << below(most_log_k + 1));
  }

 private:
  std::mt19937_64 random_{2027};
  size_t present_ = 0, absent_ = 0;
};

}  // namespace tandem::test

#define TANDEM_ON_EVERY_DEVICE(Suite)                                                            \
  using Suite = tandem::test::OnDevice;                                                          \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Range<size_t>(0, tandem::test::devices().size()), \
                           [](const auto& each) { return tandem::test::devices()[each.param]->name(); })
