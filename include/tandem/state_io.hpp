// Saving and restoring `Rng`, `Philox`, `philox_engine` and `TorchReplay`, as one line of text:
//
//   tandem 1 tandem8x32 421d21eb 32d31777 62e7564b df2bdf82 00000020 0000000000000080;
//
// The locale and the stream's flags change nothing. Reading allows blanks and line ends around the state, and
// either letter case. A read that is refused sets `failbit` and leaves the generator alone. docs/streams.md
// has the format.
#pragma once

#include "tandem/base/cxx20.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <istream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/core.hpp"
#include "tandem/philox.hpp"
#include "tandem/torch/state.hpp"

namespace tandem {
namespace detail {

// Each kind of state is a name and some numbers.
struct SavedState {
  using Numbers = std::array<uint64_t, 8>;

  // How many hexadecimal digits a number has.
  static constexpr size_t WORD = 8, LONG = 16;

  struct Form {
    std::string_view name;
    std::vector<size_t> digits;
  };

  static Form form(const Rng& /*state*/) { return {"tandem8x32", {WORD, WORD, WORD, WORD, WORD, LONG}}; }
  static Form form(const Philox& /*state*/) { return {"philox4x32", {LONG, LONG, LONG}}; }
  static Form form(const philox_engine& /*state*/) {
    return {"philox_engine", {LONG, LONG, LONG, WORD, WORD, WORD, WORD}};
  }
  static Form form(const TorchReplay& /*state*/) { return {"torch_replay", {LONG, LONG, LONG}}; }

  static Numbers numbers(const Rng& rng) {
    const Key key = rng.key();
    return {key.w[0], key.w[1], key.w[2], key.w[3], rng.chunk_length(), rng.position()};
  }

  static Numbers numbers(const Philox& rng) {
    const Key key = rng.key();
    return {join(key.w[0], key.w[1]), join(key.w[2], key.w[3]), rng.position()};
  }

  static Numbers numbers(const philox_engine& engine) {
    const Block words = engine.pending_block();
    return {engine.seed_, engine.subsequence_, engine.offset_, engine.pending(),
            words.w[0],   words.w[1],          words.w[2]};
  }

  static Numbers numbers(const TorchReplay& state) { return {state.seed(), state.offset(), state.tmax()}; }

  static bool restore(Rng& rng, const Numbers& n) {
    if (n[4] > 65536 || !std::has_single_bit(n[4])) return false;
    const Key key = make_words(n[0] | (n[1] << 32), n[2] | (n[3] << 32));
    rng = Access::make<Rng>(Rng::from_key(key, 0, static_cast<uint32_t>(n[4])).engine(), n[5]);
    return true;
  }

  static bool restore(Philox& rng, const Numbers& n) {
    rng = Access::make<Philox>(Philox(n[0], n[1]).engine(), n[2]);
    return true;
  }

  static bool restore(philox_engine& engine, const Numbers& n) {
    philox_engine restored(n[0], n[1], n[2]);
    restored.taken_ = 0 - static_cast<uint32_t>(n[3]);
    restored.queue_ = make_words(n[4] | (n[5] << 32), n[6]);
    if (numbers(restored) != n) return false;
    engine = restored;
    return true;
  }

  static bool restore(TorchReplay& state, const Numbers& n) {
    if (TorchReplay::validate(n[1], n[2]) != nullptr) return false;
    state = TorchReplay(n[0], n[1], n[2]);
    return true;
  }

  static std::string line(const Form& form, const Numbers& values) {
    std::string text = "tandem 1 " + std::string(form.name);
    for (size_t i = 0; i < form.digits.size(); ++i) {
      char hex[16];
      const auto length = static_cast<size_t>(std::to_chars(hex, hex + sizeof(hex), values[i], 16).ptr - hex);
      text.append(" ").append(form.digits[i] - length, '0').append(hex, length);
    }
    return text + ";";
  }

  // The numbers, if `text` is what `line` makes of them.
  static std::optional<Numbers> parse(const Form& form, const std::string& text) {
    Numbers values{};
    if (text.size() != line(form, values).size()) return std::nullopt;
    const char* end = text.data() + text.size() - 1;
    for (size_t i = form.digits.size(); i-- > 0; end -= form.digits[i] + 1) {
      std::from_chars(end - form.digits[i], end, values[i], 16);
    }
    return line(form, values) == text ? std::optional(values) : std::nullopt;
  }

  // Up to the next semicolon on the next line that is not empty, in lower case and with single blanks.
  static std::string take(std::istream& in) {
    constexpr size_t longest = 128;
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string text;
    for (char c = 0; c != ';' && text.size() < longest && in.get(c);) {
      const bool line_end = c == '\n' || c == '\r';
      if (line_end && !text.empty()) break;
      if (line_end || c == ' ' || c == '\t') {
        if (!text.empty() && text.back() != ' ') text += ' ';
      } else {
        if (c == ';' && !text.empty() && text.back() == ' ') text.pop_back();
        text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        if (text == byte_order_mark) text.clear();
      }
    }
    return text;
  }
};

template <class State>
concept Saved = std::is_same_v<State, Rng> || std::is_same_v<State, Philox> ||
                std::is_same_v<State, philox_engine> || std::is_same_v<State, TorchReplay>;

}  // namespace detail

// Writes no line end.
template <detail::Saved State>
std::ostream& operator<<(std::ostream& out, const State& state) {
  using Saved = detail::SavedState;
  const std::string text = Saved::line(Saved::form(state), Saved::numbers(state));
  out.width(0);
  return out.write(text.data(), static_cast<std::streamsize>(text.size()));
}

template <detail::Saved State>
std::istream& operator>>(std::istream& in, State& state) {
  using Saved = detail::SavedState;
  const auto numbers = Saved::parse(Saved::form(state), Saved::take(in));
  if (!numbers || !Saved::restore(state, *numbers)) in.setstate(std::ios_base::failbit);
  return in;
}

}  // namespace tandem
