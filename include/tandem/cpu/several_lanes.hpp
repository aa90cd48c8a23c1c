// Several vectors as one. A map is a long chain of dependent operations, too long for a processor to overlap
// with the next; on this type the chains are interleaved. `I` counts the vectors from 0.
#pragma once

#include "tandem/math/unit.hpp"

namespace tandem::detail::cpu {

// nvcc loses the `...` after a unary operator.
template <class M>
TANDEM_FN M opposite(M mask) {
  return !mask;
}

template <class V>
TANDEM_FN V negative(V x) {
  return -x;
}

template <class M, size_t... I>
struct SeveralMasks {
  M part[sizeof...(I)];

  friend TANDEM_FN SeveralMasks operator!(const SeveralMasks& x) { return {{opposite(x.part[I])...}}; }
  friend TANDEM_FN SeveralMasks operator&&(const SeveralMasks& x, const SeveralMasks& y) {
    return {{(x.part[I] && y.part[I])...}};
  }
  friend TANDEM_FN SeveralMasks operator||(const SeveralMasks& x, const SeveralMasks& y) {
    return {{(x.part[I] || y.part[I])...}};
  }
  friend TANDEM_FN bool any(const SeveralMasks& x) {
    M all = x.part[0];
    TANDEM_UNROLL
    for (size_t i = 1; i < sizeof...(I); ++i) all = all || x.part[i];
    return any(all);
  }
};

template <class V, size_t... I>
struct Several {
  using Lane = LaneOf<V>;
  using Mask = SeveralMasks<MaskOf<V>, I...>;
  template <class T>
  using Like = Several<detail::Like<T, V>, I...>;
  template <size_t>
  using Part = V;

  V part[sizeof...(I)];

  Several() = default;
  TANDEM_FN Several(Lane each) : part{Part<I>(each)...} {}
  TANDEM_FN Several(Part<I>... parts) : part{parts...} {}

  friend TANDEM_FN Several operator+(Several x, Several y) { return {(x.part[I] + y.part[I])...}; }
  friend TANDEM_FN Several operator-(Several x, Several y) { return {(x.part[I] - y.part[I])...}; }
  friend TANDEM_FN Several operator*(Several x, Several y) { return {(x.part[I] * y.part[I])...}; }
  friend TANDEM_FN Several operator/(Several x, Several y) { return {(x.part[I] / y.part[I])...}; }
  friend TANDEM_FN Several operator^(Several x, Several y) { return {(x.part[I] ^ y.part[I])...}; }
  friend TANDEM_FN Several operator&(Several x, Several y) { return {(x.part[I] & y.part[I])...}; }
  friend TANDEM_FN Several operator|(Several x, Several y) { return {(x.part[I] | y.part[I])...}; }
  friend TANDEM_FN Several operator-(Several x) { return {negative(x.part[I])...}; }
  friend TANDEM_FN Mask operator<(Several x, Several y) { return {{(x.part[I] < y.part[I])...}}; }
  friend TANDEM_FN Mask operator==(Several x, Several y) { return {{(x.part[I] == y.part[I])...}}; }
  friend TANDEM_FN Several fma(Several x, Several y, Several z) {
    return {fma(x.part[I], y.part[I], z.part[I])...};
  }
  friend TANDEM_FN Several sqrt(Several x) { return {sqrt(x.part[I])...}; }
  friend TANDEM_FN Several select(Mask m, Several x, Several y) {
    return {select(m.part[I], x.part[I], y.part[I])...};
  }
};

template <int Count, class V, size_t... I>
TANDEM_FN Several<V, I...> shl(Several<V, I...> x) {
  return {shl<Count>(x.part[I])...};
}

template <int Count, class V, size_t... I>
TANDEM_FN Several<V, I...> shr(Several<V, I...> x) {
  return {shr<Count>(x.part[I])...};
}

template <class T, class V, size_t... I>
TANDEM_FN Several<Like<T, V>, I...> resize(Several<V, I...> x) {
  return {resize<T>(x.part[I])...};
}

template <class T, class V, size_t... I>
TANDEM_FN Several<Like<T, V>, I...> to_real(Several<V, I...> x) {
  return {to_real<T>(x.part[I])...};
}

template <class T, class V, size_t... I>
TANDEM_FN Several<Like<T, V>, I...> from_bits(Several<V, I...> x) {
  return {from_bits<T>(x.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Several<Like<BitsOf<LaneOf<V>>, V>, I...> to_bits(Several<V, I...> x) {
  return {to_bits(x.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Several<Like<RealFor<V>, V>, I...> top_bits(Several<V, I...> x) {
  using detail::top_bits;
  return {top_bits(x.part[I])...};
}

template <class Entry, class V, size_t... I>
TANDEM_FN Several<V, I...> lookup(const Entry* table, Several<V, I...> index) {
  return {lookup(table, index.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Pair<Several<V, I...>> lookup_row(const TableRow* table, Several<V, I...> index) {
  const Pair<V> rows[] = {lookup_row(table, index.part[I])...};
  return {{rows[I].z0...}, {rows[I].z1...}};
}

template <class V, size_t... I>
TANDEM_FN Several<V, I...> mul_halves(Several<V, I...> x, Several<V, I...> y) {
  return {mul_halves(x.part[I], y.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Wide<Several<V, I...>> mul_wide(Several<V, I...> x, Several<V, I...> y) {
  const Wide<V> products[] = {mul_wide(x.part[I], y.part[I])...};
  return {{products[I].low...}, {products[I].high...}};
}

template <class V, size_t... I>
TANDEM_FN Wide<Several<V, I...>> mul_wide_by(Several<V, I...> x, LaneOf<V> y) {
  using detail::mul_wide_by;
  const Wide<V> products[] = {mul_wide_by(x.part[I], y)...};
  return {{products[I].low...}, {products[I].high...}};
}

}  // namespace tandem::detail::cpu
