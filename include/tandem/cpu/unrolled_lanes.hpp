// Several vectors as one. A map is a long chain of dependent operations, too long for a processor to overlap
// with the next; on this type the chains are interleaved. `I` counts the vectors from 0.
#pragma once

#include "tandem/math/uniform01.hpp"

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
struct UnrolledMasks {
  M part[sizeof...(I)];

  friend TANDEM_FN UnrolledMasks operator!(const UnrolledMasks& x) { return {{opposite(x.part[I])...}}; }
  friend TANDEM_FN UnrolledMasks operator&&(const UnrolledMasks& x, const UnrolledMasks& y) {
    return {{(x.part[I] && y.part[I])...}};
  }
  friend TANDEM_FN UnrolledMasks operator||(const UnrolledMasks& x, const UnrolledMasks& y) {
    return {{(x.part[I] || y.part[I])...}};
  }
  friend TANDEM_FN bool any(const UnrolledMasks& x) {
    M all = x.part[0];
    TANDEM_UNROLL
    for (size_t i = 1; i < sizeof...(I); ++i) all = all || x.part[i];
    return any(all);
  }
};

template <class V, size_t... I>
struct Unrolled {
  using Lane = LaneOf<V>;
  using Mask = UnrolledMasks<MaskOf<V>, I...>;
  template <class T>
  using Rebind = Unrolled<detail::Rebind<T, V>, I...>;
  template <size_t>
  using Part = V;

  V part[sizeof...(I)];

  Unrolled() = default;
  TANDEM_FN Unrolled(Lane each) : part{Part<I>(each)...} {}
  TANDEM_FN Unrolled(Part<I>... parts) : part{parts...} {}

  friend TANDEM_FN Unrolled operator+(Unrolled x, Unrolled y) { return {(x.part[I] + y.part[I])...}; }
  friend TANDEM_FN Unrolled operator-(Unrolled x, Unrolled y) { return {(x.part[I] - y.part[I])...}; }
  friend TANDEM_FN Unrolled operator*(Unrolled x, Unrolled y) { return {(x.part[I] * y.part[I])...}; }
  friend TANDEM_FN Unrolled operator/(Unrolled x, Unrolled y) { return {(x.part[I] / y.part[I])...}; }
  friend TANDEM_FN Unrolled operator^(Unrolled x, Unrolled y) { return {(x.part[I] ^ y.part[I])...}; }
  friend TANDEM_FN Unrolled operator&(Unrolled x, Unrolled y) { return {(x.part[I] & y.part[I])...}; }
  friend TANDEM_FN Unrolled operator|(Unrolled x, Unrolled y) { return {(x.part[I] | y.part[I])...}; }
  friend TANDEM_FN Unrolled operator-(Unrolled x) { return {negative(x.part[I])...}; }
  friend TANDEM_FN Mask operator<(Unrolled x, Unrolled y) { return {{(x.part[I] < y.part[I])...}}; }
  friend TANDEM_FN Mask operator==(Unrolled x, Unrolled y) { return {{(x.part[I] == y.part[I])...}}; }
  friend TANDEM_FN Unrolled fma(Unrolled x, Unrolled y, Unrolled z) {
    return {fma(x.part[I], y.part[I], z.part[I])...};
  }
  friend TANDEM_FN Unrolled sqrt(Unrolled x) { return {sqrt(x.part[I])...}; }
  friend TANDEM_FN Unrolled select(Mask m, Unrolled x, Unrolled y) {
    return {select(m.part[I], x.part[I], y.part[I])...};
  }
};

template <int Count, class V, size_t... I>
TANDEM_FN Unrolled<V, I...> shl(Unrolled<V, I...> x) {
  return {shl<Count>(x.part[I])...};
}

template <int Count, class V, size_t... I>
TANDEM_FN Unrolled<V, I...> shr(Unrolled<V, I...> x) {
  return {shr<Count>(x.part[I])...};
}

template <class T, class V, size_t... I>
TANDEM_FN Unrolled<Rebind<T, V>, I...> resize(Unrolled<V, I...> x) {
  return {resize<T>(x.part[I])...};
}

template <class T, class V, size_t... I>
TANDEM_FN Unrolled<Rebind<T, V>, I...> to_real(Unrolled<V, I...> x) {
  return {to_real<T>(x.part[I])...};
}

template <class T, class V, size_t... I>
TANDEM_FN Unrolled<Rebind<T, V>, I...> from_bits(Unrolled<V, I...> x) {
  return {from_bits<T>(x.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Unrolled<Rebind<BitsOf<LaneOf<V>>, V>, I...> to_bits(Unrolled<V, I...> x) {
  return {to_bits(x.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Unrolled<Rebind<RealFor<V>, V>, I...> top_bits(Unrolled<V, I...> x) {
  using detail::top_bits;
  return {top_bits(x.part[I])...};
}

template <class Entry, class V, size_t... I>
TANDEM_FN Unrolled<V, I...> lookup(const Entry* table, Unrolled<V, I...> index) {
  return {lookup(table, index.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Pair<Unrolled<V, I...>> lookup_row(const TableRow* table, Unrolled<V, I...> index) {
  const Pair<V> rows[] = {lookup_row(table, index.part[I])...};
  return {{rows[I].z0...}, {rows[I].z1...}};
}

template <class V, size_t... I>
TANDEM_FN Unrolled<V, I...> mul_halves(Unrolled<V, I...> x, Unrolled<V, I...> y) {
  return {mul_halves(x.part[I], y.part[I])...};
}

template <class V, size_t... I>
TANDEM_FN Wide<Unrolled<V, I...>> mul_wide(Unrolled<V, I...> x, Unrolled<V, I...> y) {
  const Wide<V> products[] = {mul_wide(x.part[I], y.part[I])...};
  return {{products[I].low...}, {products[I].high...}};
}

template <class V, size_t... I>
TANDEM_FN Wide<Unrolled<V, I...>> mul_wide_by(Unrolled<V, I...> x, LaneOf<V> y) {
  using detail::mul_wide_by;
  const Wide<V> products[] = {mul_wide_by(x.part[I], y)...};
  return {{products[I].low...}, {products[I].high...}};
}

}  // namespace tandem::detail::cpu
