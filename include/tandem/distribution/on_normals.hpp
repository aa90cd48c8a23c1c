// The base of the rejection samplers whose proposals are standard normals.
//
// `Self::accept(z, rest)` gets a pair of normals and the element's other words, and returns an `Attempt`. In
// float the first two words make the pair. In double each of the first `Normals` words makes one, and a lone
// one comes twice.
#pragma once

#include "tandem/distribution/normal.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem::detail {

template <class Self, class T, unsigned Width, uint64_t Purpose, unsigned Normals, class Real = RealOf<T>>
struct OnNormals : Rejection<Self, T, Width, Purpose> {
  using Word = uint32_t;

  template <class U, class... Rest>
  TANDEM_FN auto map(U a, U b, Rest... rest) const {
    const U words[] = {a, b, rest...};
    return static_cast<const Self&>(*this).accept(StandardNormal<float>::map(a, b), words + 2);
  }
};

template <class Self, class T, unsigned Width, uint64_t Purpose, unsigned Normals>
struct OnNormals<Self, T, Width, Purpose, Normals, double> : Sampler<Self, T, Width> {
  using Source = StandardNormal<double>;
  static constexpr bool can_miss = true;
  static constexpr uint64_t purpose = Purpose;
  static constexpr unsigned table_bytes = Source::table_bytes;

  template <class Place>
  static TANDEM_FN const TableRow* table(Place&& place) {
    return Source::table(place);
  }

  template <class U, class... Rest>
  TANDEM_FN auto map(const TableRow* layers, U first, Rest... rest) const {
    const U words[] = {first, rest...};
    auto z0 = Source::map(layers, words[0]);
    auto z1 = Normals == 1 ? z0 : Source::map(layers, words[Normals - 1]);
    auto attempt = self().accept(Pair<Rebind<double, U>>{z0.value, z1.value}, words + Normals);
    attempt.missed = attempt.missed || z0.missed || z1.missed;
    return attempt;
  }

  // A normal that missed is not yet rejected: the ziggurat must finish it.
  static TANDEM_FN bool starts_afresh(const uint64_t* words) {
    return !Source::map(ziggurat_layers(), words[0]).missed &&
           !Source::map(ziggurat_layers(), words[Normals - 1]).missed;
  }

  template <class Fallback>
  TANDEM_FN T retry(Fallback& fallback, const uint64_t* first_words) const {
    UnitWords<Self> words;
    TANDEM_UNROLL
    for (unsigned i = 0; i < unit_words<Self>; ++i) words.word[i] = first_words[i];
    for (bool rejected = starts_afresh(first_words);; rejected = true) {
      if (rejected) words = draw_words<Self>(fallback);
      Pair<Rounded<double>> z{0.0, 0.0};
      TANDEM_ROLLED
      for (unsigned i = 0; i < Normals; ++i) {
        const uint64_t word = i == 0 ? words.word[0] : words.word[Normals - 1];
        auto normal = Source::map(ziggurat_layers(), word);
        z.z1 = normal.missed ? Source::retry(fallback, &word) : normal.value;
        if (i == 0) z.z0 = z.z1;
      }
      auto attempt = self().accept(z, words.word + Normals);
      if (!attempt.missed) return attempt.value.raw;
    }
  }

 private:
  TANDEM_FN const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace tandem::detail
