#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

namespace tandem::test {

// Whether `action` throws an `Error` whose message has `words`.
template <class Error = std::invalid_argument, class Action>
testing::AssertionResult refuses(const std::string& words, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    // NOLINTNEXTLINE(readability-container-contains): nvcc reads this as C++20
    if (std::string(error.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace tandem::test

#define EXPECT_REFUSED(words, ...) EXPECT_TRUE(tandem::test::refuses(words, [&] { (void)(__VA_ARGS__); }))
#define EXPECT_TOO_LONG(...) \
  EXPECT_TRUE(tandem::test::refuses<std::length_error>("tandem", [&] { (void)(__VA_ARGS__); }))
