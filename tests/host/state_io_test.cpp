#include "tandem/state_io.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <random>
#include <sstream>

namespace tandem {
namespace {

template <class State>
std::string saved(const State& state) {
  std::ostringstream out;
  out << state;
  return out.str();
}

template <class State>
bool load(const std::string& text, State& state) {
  std::istringstream in(text);
  return static_cast<bool>(in >> state);
}

philox_engine with_pending_words(int draws) {
  philox_engine engine(1, 2, 3);
  for (int i = 0; i < draws; ++i) engine(7);
  engine.set_offset(9);
  return engine;
}

// Calls `check(state, another of its type)`.
template <class Check>
void for_states(const Check& check) {
  check(Rng::from_key(Rng(42).key(), 129, 8), Rng());
  check(detail::Access::make<Rng>(Rng(1).engine(), ~uint64_t{0} - 5), Rng());
  check(detail::Access::make<Philox>(Philox(~uint64_t{0}, 6).engine(), (uint64_t{1} << 63) + 32), Philox());
  for (const int draws : {0, 1, 3}) check(with_pending_words(draws), philox_engine());
  check(TorchReplay(42, 400, 270336), TorchReplay(0, 0, 256));
}

TEST(SavedState, Version1StillOpens) {
  std::ifstream file("tests/fixtures/state_version_1.txt");
  for_states([&](const auto& state, auto other) {
    EXPECT_TRUE(file >> other) << state;
    EXPECT_TRUE(other == state) << state;
  });
}

TEST(SavedState, GoesOnAsTheUnbrokenRun) {
  Rng rng(2027);
  rng.bit();
  for (int i = 0; i < 3; ++i) rng.frand();
  Rng restored;
  ASSERT_TRUE(load(saved(rng), restored));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(restored.normal(), rng.normal());

  philox_engine engine = with_pending_words(1);
  philox_engine other;
  ASSERT_TRUE(load(saved(engine), other));
  for (int i = 0; i < 9; ++i) EXPECT_EQ(other(), engine());
}

struct Grouping : std::numpunct<char> {
  std::string do_grouping() const override { return "\1"; }
};

TEST(SavedState, IgnoresLocaleAndFlags) {
  for_states([](const auto& state, auto other) {
    std::stringstream text;
    text.imbue(std::locale(text.getloc(), new Grouping));
    text << std::oct << std::uppercase << std::showbase << std::setfill('*') << std::setw(200) << state
         << state << ' ' << 8;
    EXPECT_EQ(text.str(), saved(state) + saved(state) + " 01,0");
    EXPECT_TRUE(text >> std::noskipws >> std::setw(3) >> other >> other);
    EXPECT_TRUE(other == state);
  });
}

TEST(SavedState, ReadsWhatEditorsMakeOfIt) {
  for_states([](const auto& state, const auto& blank) {
    std::string upper = saved(state);
    std::transform(upper.begin(), upper.end(), upper.begin(),
                   [](char c) { return c == ' ' ? '\t' : std::toupper(c); });
    for (const std::string& text :
         {"\r\n \t" + saved(state) + " \r\n", upper, "\xef\xbb\xbf" + saved(state).insert(6, "  ")}) {
      auto other = blank;
      EXPECT_TRUE(load(text, other) && other == state) << text;
    }
  });
}

TEST(SavedState, RefusesTruncatedAndForeignText) {
  for_states([](const auto& state, const auto& blank) {
    const std::string text = saved(state);
    auto other = blank;
    for (size_t length = 0; length < text.size(); ++length) {
      EXPECT_FALSE(load(text.substr(0, length), other));
      EXPECT_FALSE(length != 0 && load(text.substr(0, length) + "\n" + text, other));
    }
    EXPECT_FALSE(load(std::string(text).replace(7, 1, "2"), other));
    EXPECT_TRUE(other == blank);
    for_states([&](const auto& foreign, auto target) {
      EXPECT_EQ(load(text, target), (std::is_same_v<decltype(foreign), decltype(state)>));
    });
  });
  Rng rng;
  EXPECT_FALSE(
      load("tandem 1 tandem8x32 00000001 00000002 00000003 00000004 00000003 0000000000000000;", rng));
}

// Whatever is accepted must be a state's own text, and a refusal must change nothing.
TEST(SavedState, Fuzz) {
  std::mt19937 random(1);
  int accepted = 0;
  for_states([&](const auto& state, const auto& blank) {
    for (int i = 0; i < 20000; ++i) {
      std::string text = saved(state);
      for (auto edits = 1 + (random() % 3); edits > 0; --edits) {
        const char c =
            random() % 2 == 0 ? "0123456789abcdef;-+x"[random() % 20] : static_cast<char>(random());
        text.replace(random() % text.size(), random() % 2, random() % 2, c);
      }
      auto other = blank;
      if (!load(text, other)) {
        ASSERT_TRUE(other == blank);
        continue;
      }
      ++accepted;
      const auto bare = [](const std::string& line) {
        std::string kept;
        for (const char c : line.substr(0, line.find(';')))
          kept.append(std::isspace(c) != 0 ? 0 : 1, static_cast<char>(std::tolower(c)));
        return kept;
      };
      ASSERT_EQ(bare(saved(other)), bare(text));
    }
  });
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace tandem
