// The loop of an array's exact sum. Only loops.cpp includes it.
#pragma once

#include "loop_table.hpp"
#include "tandem/sum/window.hpp"

namespace tandem::detail::cpu {
namespace {  // NOLINT(cert-dcl59-cpp, misc-anonymous-namespace-in-header): each instruction set has its own

// A piece goes through the window whether or not its terms fit, since the test is then part of one vector
// loop. If one does not, the piece is added again, term by term.
template <class T>
[[gnu::flatten]] void add_terms(exact::Sum& total, const T* terms, size_t count) {
  constexpr size_t piece = 512;
  for (size_t first = 0; first < count; first += piece) {
    const T* own = terms + first;
    const size_t length = least(piece, count - first);
    sum::Window window;
    BitsOf<T> misfits = 0;
    for (size_t i = 0; i < length; ++i) {
      misfits |= sum::Window::fits(own[i]) ? 0 : 1;
      window.add(own[i]);
    }
    for (size_t i = 0; misfits != 0 && i < length; ++i) total += own[i];
    for (unsigned bin = 0; misfits == 0 && bin < sum::Window::BINS; ++bin) {
      sum::Digits& digits = sum::Access::with_room(total, 2);
      sum::Window::add_count(bin, window.count(bin) & 0xffffffff, window.count(bin) >> 32,
                             [&](unsigned i, int64_t amount) { digits.entry[i] += amount; });
    }
  }
}

}  // namespace
}  // namespace tandem::detail::cpu
