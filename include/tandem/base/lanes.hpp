// The operations that engines, polynomials and maps are written in, for one value at a time.
//
// Such code is a template on a lane type: `uint32_t`, `uint64_t` or `Rounded<T>` here, a vector of them in
// the CPU back end and on SYCL's CPU device. Vectors have the usual operators, and overload the functions
// below.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/exact.hpp"

namespace tandem::detail {

template <class V, class = void>
struct Lanes {
  using Lane = V;
  template <class T>
  using Rebind = std::conditional_t<std::is_floating_point_v<T>, Rounded<T>, T>;
};

template <class T>
struct Lanes<Rounded<T>> : Lanes<T> {};

template <class V>
struct Lanes<V, std::void_t<typename V::template Rebind<uint32_t>>> {
  using Lane = typename V::Lane;
  template <class T>
  using Rebind = typename V::template Rebind<T>;
};

// As many lanes as `V` has, of type `T`.
template <class T, class V>
using Rebind = typename Lanes<V>::template Rebind<T>;

template <class V>
using LaneOf = typename Lanes<V>::Lane;

// The result of a comparison. Masks have `&&`, `||`, `!` and `any`.
template <class V>
using MaskOf = decltype(V() < V());

template <class U, class Result = U>
using IfScalar = std::enable_if_t<std::is_integral_v<U>, Result>;

template <class U>
struct Wide {
  U low, high;
};

template <class V>
struct Pair {
  V z0, z1;
};

template <int Count, class U>
TANDEM_FN IfScalar<U> shl(U x) {
  return x << Count;
}

template <int Count, class U>
TANDEM_FN IfScalar<U> shr(U x) {
  return x >> Count;
}

template <int Count>
TANDEM_FN uint32_t rotl(uint32_t x) {
  return (x << Count) | (x >> (32 - Count));
}

template <class V>
TANDEM_FN V select(bool mask, V yes, V no) {
  return mask ? yes : no;
}

TANDEM_FN bool any(bool mask) { return mask; }

// `select` between masks.
template <class Which, class Mask>
TANDEM_FN Mask choose(Which which, Mask yes, Mask no) {
  if constexpr (std::is_same_v<Which, bool>) {
    return which ? yes : no;
  } else {
    return (which && yes) || (!which && no);
  }
}

// A sampler's term, which is one value for all lanes or already has them.
template <class R, class P>
TANDEM_FN R to_lanes(P term) {
  if constexpr (std::is_same_v<R, P>) {
    return term;
  } else {
    return term.raw;
  }
}

template <class U>
TANDEM_FN IfScalar<U> remainder_of(U dividend, U divisor) {
  return dividend % divisor;
}

// Between unsigned integers of two widths.
template <class T, class U>
TANDEM_FN IfScalar<U, T> resize(U x) {
  return static_cast<T>(x);
}

// Reads `x` as signed. `T` is as wide as `x`.
template <class T, class U>
TANDEM_FN IfScalar<U, Rounded<T>> to_real(U x) {
  return static_cast<T>(static_cast<std::make_signed_t<U>>(x));
}

template <class T>
TANDEM_FN BitsOf<T> to_bits(Rounded<T> x) {
  return bit_cast<BitsOf<T>>(x.raw);
}

template <class T, class U>
TANDEM_FN IfScalar<U, Rounded<T>> from_bits(U x) {
  return bit_cast<T>(x);
}

// Integers widen to the type of the index.
template <class T, class U>
TANDEM_FN IfScalar<U> lookup(const T* table, U index) {
  return table[index];
}

struct alignas(16) TableRow {
  uint64_t first, second;
};

TANDEM_FN Pair<uint64_t> lookup_row(const TableRow* table, uint64_t index) {
  const TableRow row = table[index];
  return {row.first, row.second};
}

// The product of the low 32 bits of each.
TANDEM_FN uint64_t mul_halves(uint64_t a, uint64_t b) {
#ifdef TANDEM_ON_PTX
  return ptx::mul_wide(static_cast<uint32_t>(a), static_cast<uint32_t>(b));
#else
  return (a & 0xffffffff) * (b & 0xffffffff);
#endif
}

// The 128-bit product, where no instruction gives it.
template <class U>
TANDEM_FN Wide<U> mul_wide_by_halves(U a, U b) {
  const U half = 0xffffffff;
  const U bottom = mul_halves(a, b);
  const U inner = mul_halves(shr<32>(a), b) + shr<32>(bottom);
  const U outer = mul_halves(a, shr<32>(b)) + (inner & half);
  return {shl<32>(outer) | (bottom & half),
          mul_halves(shr<32>(a), shr<32>(b)) + shr<32>(inner) + shr<32>(outer)};
}

TANDEM_FN Wide<uint32_t> mul_wide(uint32_t a, uint32_t b) {
#ifdef TANDEM_ON_PTX
  Wide<uint32_t> product;
  ptx::mul_wide(a, b, product.low, product.high);
  return product;
#else
  const uint64_t product = uint64_t{a} * b;
  return {static_cast<uint32_t>(product), static_cast<uint32_t>(product >> 32)};
#endif
}

TANDEM_FN Wide<uint64_t> mul_wide(uint64_t a, uint64_t b) {
#if defined(TANDEM_ON_PTX)
  return {a * b, ptx::mul_high(a, b)};
#elif defined(__SIZEOF_INT128__) && !defined(TANDEM_PORTABLE) && !defined(TANDEM_ON_DEVICE)
  const auto product = __extension__ static_cast<unsigned __int128>(a) * b;
  return {static_cast<uint64_t>(product), static_cast<uint64_t>(product >> 64)};
#else
  return mul_wide_by_halves(a, b);
#endif
}

template <class U>
TANDEM_FN Wide<U> mul_wide_by(U a, LaneOf<U> b) {
  return mul_wide(a, U(b));
}

TANDEM_FN Wide<uint32_t> halves(uint64_t x) {
  return {static_cast<uint32_t>(x), static_cast<uint32_t>(x >> 32)};
}

TANDEM_FN uint64_t join(uint32_t low, uint32_t high) { return low | (uint64_t{high} << 32); }

// Flips the sign of `x`, of zero too, where the top bit of `flags` is set.
template <class R, class U>
TANDEM_FN R flip_sign(R x, U flags) {
  return from_bits<LaneOf<R>>(to_bits(x) ^ (flags & U(Format<LaneOf<R>>::sign)));
}

// `select` between floats, by their bits. Fast math would turn a plain one into a minimum or a maximum, which
// may return either zero or flush a subnormal.
template <class Mask, class R>
TANDEM_FN R select_bits(Mask mask, R yes, R no) {
  return from_bits<LaneOf<R>>(select(mask, to_bits(yes), to_bits(no)));
}

template <class R>
TANDEM_FN R at_most(R x, type_identity_t<R> top) {
  return select_bits(top < x, top, x);
}

template <class R>
TANDEM_FN R at_least(R x, type_identity_t<R> bottom) {
  return select_bits(x < bottom, bottom, x);
}

template <class R>
TANDEM_FN R magnitude(R x) {
  return flip_sign(x, to_bits(x));
}

// `-x`, for zero too.
template <class R>
TANDEM_FN R negate(R x) {
  return flip_sign(x, decltype(to_bits(x))(Format<LaneOf<R>>::sign));
}

// A zero whose sign and effect no optimiser may ignore.
template <class R>
TANDEM_FN R opaque_zero() {
  return rounded::fence(LaneOf<R>(0));
}

// The bits of an infinity or a NaN, hidden from the optimiser. Under fast math, g++ would put the largest
// finite number in place of an infinity that it could see.
template <class R>
TANDEM_FN auto opaque_bits(BitsOf<LaneOf<R>> bits) {
  return to_bits(opaque_zero<R>()) | Rebind<BitsOf<LaneOf<R>>, R>(bits);
}

template <class R>
TANDEM_FN R not_a_number() {
  using F = Format<LaneOf<R>>;
  return from_bits<LaneOf<R>>(opaque_bits<R>(F::infinity | (F::infinity >> 1)));
}

// An unsigned integer that orders as `x` does, infinities and subnormals included, under any compiler flags.
// Both zeros have one key, and neighbouring floats have neighbouring keys.
template <class R>
TANDEM_FN auto sort_key(R x) {
  const auto bits = to_bits(x);
  const decltype(bits) sign = Format<LaneOf<R>>::sign;
  return select(bits < sign, bits + sign, decltype(bits)(0) - bits);
}

// The greatest float below a finite `x`.
template <class R>
TANDEM_FN R next_below(R x) {
  using U = decltype(to_bits(x));
  const U sign = Format<LaneOf<R>>::sign;
  const U key = sort_key(x) - U(1);
  return from_bits<LaneOf<R>>(select(key < sign, U(0) - key, key - sign));
}

// Adding this to a small number rounds it to an integer, which the low bits of the sum then hold.
template <class T>
inline constexpr T ROUNDER = static_cast<T>(uint64_t{3} << (Format<T>::fraction - 1));

}  // namespace tandem::detail
