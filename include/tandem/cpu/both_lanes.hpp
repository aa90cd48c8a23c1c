// Two vectors as one. A map is a long chain of dependent operations, too long for a processor to overlap with
// the next; on this type the two chains are interleaved.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail::cpu {

template <class M>
struct BothMasks {
  M a, b;

  friend TANDEM_FN BothMasks operator!(BothMasks x) { return {!x.a, !x.b}; }
  friend TANDEM_FN BothMasks operator&&(BothMasks x, BothMasks y) { return {x.a && y.a, x.b && y.b}; }
  friend TANDEM_FN BothMasks operator||(BothMasks x, BothMasks y) { return {x.a || y.a, x.b || y.b}; }
  friend TANDEM_FN bool any(BothMasks x) { return any(x.a || x.b); }
};

template <class V>
struct Both {
  using Lane = LaneOf<V>;
  using Mask = BothMasks<MaskOf<V>>;
  template <class T>
  using Like = Both<detail::Like<T, V>>;

  V a, b;

  Both() = default;
  TANDEM_FN Both(Lane each) : a(each), b(each) {}
  TANDEM_FN Both(V first, V second) : a(first), b(second) {}

  friend TANDEM_FN Both operator+(Both x, Both y) { return {x.a + y.a, x.b + y.b}; }
  friend TANDEM_FN Both operator-(Both x, Both y) { return {x.a - y.a, x.b - y.b}; }
  friend TANDEM_FN Both operator*(Both x, Both y) { return {x.a * y.a, x.b * y.b}; }
  friend TANDEM_FN Both operator/(Both x, Both y) { return {x.a / y.a, x.b / y.b}; }
  friend TANDEM_FN Both operator^(Both x, Both y) { return {x.a ^ y.a, x.b ^ y.b}; }
  friend TANDEM_FN Both operator&(Both x, Both y) { return {x.a & y.a, x.b & y.b}; }
  friend TANDEM_FN Both operator|(Both x, Both y) { return {x.a | y.a, x.b | y.b}; }
  friend TANDEM_FN Both operator-(Both x) { return {-x.a, -x.b}; }
  friend TANDEM_FN Mask operator<(Both x, Both y) { return {x.a < y.a, x.b < y.b}; }
  friend TANDEM_FN Mask operator==(Both x, Both y) { return {x.a == y.a, x.b == y.b}; }
  friend TANDEM_FN Both fma(Both x, Both y, Both z) { return {fma(x.a, y.a, z.a), fma(x.b, y.b, z.b)}; }
  friend TANDEM_FN Both sqrt(Both x) { return {sqrt(x.a), sqrt(x.b)}; }
  friend TANDEM_FN Both select(Mask m, Both x, Both y) {
    return {select(m.a, x.a, y.a), select(m.b, x.b, y.b)};
  }
};

template <int Count, class V>
TANDEM_FN Both<V> shl(Both<V> x) {
  return {shl<Count>(x.a), shl<Count>(x.b)};
}

template <int Count, class V>
TANDEM_FN Both<V> shr(Both<V> x) {
  return {shr<Count>(x.a), shr<Count>(x.b)};
}

template <class T, class V>
TANDEM_FN Both<Like<T, V>> resize(Both<V> x) {
  return {resize<T>(x.a), resize<T>(x.b)};
}

template <class T, class V>
TANDEM_FN Both<Like<T, V>> to_real(Both<V> x) {
  return {to_real<T>(x.a), to_real<T>(x.b)};
}

template <class T, class V>
TANDEM_FN Both<Like<T, V>> from_bits(Both<V> x) {
  return {from_bits<T>(x.a), from_bits<T>(x.b)};
}

template <class V>
TANDEM_FN Both<Like<BitsOf<LaneOf<V>>, V>> to_bits(Both<V> x) {
  return {to_bits(x.a), to_bits(x.b)};
}

template <class Entry, class V>
TANDEM_FN Both<V> lookup(const Entry* table, Both<V> index) {
  return {lookup(table, index.a), lookup(table, index.b)};
}

template <class V>
TANDEM_FN Pair<Both<V>> lookup_row(const TableRow* table, Both<V> index) {
  const Pair<V> a = lookup_row(table, index.a);
  const Pair<V> b = lookup_row(table, index.b);
  return {{a.z0, b.z0}, {a.z1, b.z1}};
}

template <class V>
TANDEM_FN Both<V> mul_halves(Both<V> x, Both<V> y) {
  return {mul_halves(x.a, y.a), mul_halves(x.b, y.b)};
}

template <class V>
TANDEM_FN Wide<Both<V>> mul_wide(Both<V> x, Both<V> y) {
  const Wide<V> a = mul_wide(x.a, y.a);
  const Wide<V> b = mul_wide(x.b, y.b);
  return {{a.low, b.low}, {a.high, b.high}};
}

}  // namespace tandem::detail::cpu
