// Polynomials and constants of the elementary functions. tools/polynomials.py writes this file, and says how.
#pragma once

#include "tandem/math/polynomial.hpp"

namespace tandem::detail {

template <class T>
struct ThreeParts {
  T high, middle, low;
};

// clang-format off

// (2 atanh(s) / s - 2) / v, with v = s^2.
// In float, from 0 to 0.0295: within 2e-07, before rounding.
// In double, from 0 to 0.0295: within 3e-16, before rounding.
template <class R>
TANDEM_FN R log_series(R v) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return polynomial(v,
        0.29582158F, 0.39988732F, 0.66666687F);
  } else {
    return polynomial(v,
        0.14619343453512615, 0.15331487235865734, 0.18182896183483085, 0.2222221103781659,
        0.28571428626570206, 0.3999999999989819, 0.666666666666667);
  }
}

// (sin(r) / r - 1) / v, with v = r^2.
// In float, from 0 to 0.625: within 2e-08, before rounding.
// In double, from 0 to 0.625: within 2e-17, before rounding.
template <class R>
TANDEM_FN R sine_series(R v) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return polynomial(v,
        -0.00019584564F, 0.008332733F, -0.16666664F);
  } else {
    return polynomial(v,
        1.5916275566131983e-10, -2.5051105945260848e-08, 2.755731597746006e-06, -0.00019841269836515815,
        0.008333333333330787, -0.16666666666666666);
  }
}

// (cos(r) - 1) / v, with v = r^2.
// In float, from 0 to 0.625: within 3e-10, before rounding.
// In double, from 0 to 0.625: within 2e-19, before rounding.
template <class R>
TANDEM_FN R cosine_series(R v) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return polynomial(v,
        2.4459354e-05F, -0.0013887555F, 0.04166665F, -0.5F);
  } else {
    return polynomial(v,
        -1.1366647062986272e-11, 2.0875863657971255e-09, -2.7557315419764654e-07, 2.4801587293268686e-05,
        -0.0013888888888880224, 0.04166666666666663, -0.5);
  }
}

// x / y, with y = erf(x / sqrt(2)) and v = -ln(1 - y^2) - 3.
// In float, from -3 to 3.24: within 2e-08, before rounding.
// In double, from -3 to 3.24: within 1e-17, before rounding.
template <class R>
TANDEM_FN R central_quantile_series(R v) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return polynomial(v,
        9.886992e-10F, -7.748417e-09F, -2.8277542e-08F, 6.343102e-07F, -2.4928747e-06F, -1.7973895e-05F,
        0.00027589247F, -0.0011825531F, -0.008114964F, 0.341717F, 2.296035F);
  } else {
    return polynomial(v,
        -5.0680485635638185e-22, 6.03631961572692e-21, 1.3024789280412143e-20, -5.488401224568903e-19,
        2.2353536603815165e-18, 1.8095040350858978e-17, -2.2100168769503645e-16, 3.890152535738155e-16,
        8.887972835556975e-15, -7.486548873089858e-14, 9.193457858220559e-15, 3.816973872242797e-12,
        -2.4507926081120083e-11, -4.444264929728691e-11, 1.5709089794668748e-09, -7.731758207190717e-09,
        -3.350092464917299e-08, 6.363754909312147e-07, -2.47204826591895e-06, -1.7983737360082135e-05,
        0.0002758583704772886, -0.00118253960951455, -0.008114948652276792, 0.3417169946534735,
        2.2960351246249897);
  }
}

// x / t - 1, where a normal passes x with probability exp(-t^2), and v = t^(-1/2) - 7/16.
// In float, from -0.125 to 0.165: within 3e-09, before rounding.
// In double, from -0.247 to 0.165: within 7e-18, before rounding.
template <class R>
TANDEM_FN R tail_quantile_series(R v) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return polynomial(v,
        -0.2931146F, 0.22425625F, 0.33099803F, -1.2560517F, -1.5253208F, -0.5897541F, 0.33745462F);
  } else {
    return polynomial(v,
        47.60887932629675, 6.61988325184934, 2.202539655592019, -0.2140031184235377, -0.7596162025881054,
        -1.6337401747081894, 1.144424569487537, 0.22853003750540515, -0.281811122453733,
        -0.2903031726295942, 0.3944055879181623, -0.1573577177296876, 0.13693921613693877,
        -0.30707267860678084, 0.22021771107393104, 0.3314089221030776, -1.2560173109347492,
        -1.525323380481122, -0.5897541630813906, 0.3374546305425057);
  }
}

// cot(pi u / 2) u (4 - v) / (1 - v), with v = u^2.
// In float, from 0 to 1: within 2e-07, before rounding.
// In double, from 0 to 1: within 2e-16, before rounding.
template <class R>
TANDEM_FN R quarter_cotangent_series(R v) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return polynomial(v,
        -0.00031582755F, -0.0054283636F, -0.1845404F, 2.5464792F);
  } else {
    return polynomial(v,
        -3.1681144018504694e-10, -3.652929410996407e-09, -6.142932628135591e-08, -9.91838477505245e-07,
        -1.6324465008730206e-05, -0.0002802372555319438, -0.0054511950294677996, -0.18453578529042702,
        2.546479089470325);
  }
}

// pi / 2 as a sum, each part rounded to nearest.
template <class T>
TANDEM_FN ThreeParts<T> half_pi() {
  if constexpr (sizeof(T) == 4) {
    return {1.5707964F, -4.371139e-08F, -1.7151245e-15F};
  } else {
    return {1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33};
  }
}

// Entry `i` is `2^(8 i - 16) * 2 / pi` modulo 4, cut to a word with two bits before the point.
template <class T>
TANDEM_FN const BitsOf<T>* two_over_pi() {
  if constexpr (sizeof(T) == 4) {
    static constexpr uint32_t table[] = {
        0x000028be, 0x0028be60, 0x28be60db, 0xbe60db93, 0x60db9391, 0xdb939105, 0x9391054a, 0x91054a7f,
        0x054a7f09, 0x4a7f09d5, 0x7f09d5f4, 0x09d5f47d, 0xd5f47d4d, 0xf47d4d37, 0x7d4d3770, 0x4d377036,
        0x377036d8, 0x7036d8a5, 0x36d8a566, 0xd8a5664f, 0xa5664f10, 0x664f10e4, 0x4f10e410, 0x10e4107f};
    return table;
  } else {
    static constexpr uint64_t table[] = {
        0x000028be60db9391, 0x0028be60db939105, 0x28be60db9391054a, 0xbe60db9391054a7f,
        0x60db9391054a7f09, 0xdb9391054a7f09d5, 0x9391054a7f09d5f4, 0x91054a7f09d5f47d,
        0x054a7f09d5f47d4d, 0x4a7f09d5f47d4d37, 0x7f09d5f47d4d3770, 0x09d5f47d4d377036,
        0xd5f47d4d377036d8, 0xf47d4d377036d8a5, 0x7d4d377036d8a566, 0x4d377036d8a5664f,
        0x377036d8a5664f10, 0x7036d8a5664f10e4, 0x36d8a5664f10e410, 0xd8a5664f10e4107f,
        0xa5664f10e4107f94, 0x664f10e4107f9458, 0x4f10e4107f9458ea, 0x10e4107f9458eaf7,
        0xe4107f9458eaf7ae, 0x107f9458eaf7aef1, 0x7f9458eaf7aef158, 0x9458eaf7aef1586d,
        0x58eaf7aef1586dc9, 0xeaf7aef1586dc91b, 0xf7aef1586dc91b8e, 0xaef1586dc91b8e90,
        0xf1586dc91b8e9093, 0x586dc91b8e909374, 0x6dc91b8e909374b8, 0xc91b8e909374b801,
        0x1b8e909374b80192, 0x8e909374b801924b, 0x909374b801924bba, 0x9374b801924bba82,
        0x74b801924bba8274, 0xb801924bba827464, 0x01924bba82746487, 0x924bba827464873f,
        0x4bba827464873f87, 0xba827464873f877a, 0x827464873f877ac7, 0x7464873f877ac72c,
        0x64873f877ac72c4a, 0x873f877ac72c4a69, 0x3f877ac72c4a69cf, 0x877ac72c4a69cfba,
        0x7ac72c4a69cfba20, 0xc72c4a69cfba208d, 0x2c4a69cfba208d7d, 0x4a69cfba208d7d4b,
        0x69cfba208d7d4bae, 0xcfba208d7d4baed1, 0xba208d7d4baed121, 0x208d7d4baed1213a,
        0x8d7d4baed1213a67, 0x7d4baed1213a671c, 0x4baed1213a671c09, 0xaed1213a671c09ad,
        0xd1213a671c09ad17, 0x213a671c09ad17df, 0x3a671c09ad17df90, 0x671c09ad17df904e,
        0x1c09ad17df904e64, 0x09ad17df904e6475, 0xad17df904e64758e, 0x17df904e64758e60,
        0xdf904e64758e60d4, 0x904e64758e60d4ce, 0x4e64758e60d4ce7d, 0x64758e60d4ce7d27,
        0x758e60d4ce7d2721, 0x8e60d4ce7d272117, 0x60d4ce7d272117e2, 0xd4ce7d272117e2ef,
        0xce7d272117e2ef7e, 0x7d272117e2ef7e4a, 0x272117e2ef7e4a0e, 0x2117e2ef7e4a0ec7,
        0x17e2ef7e4a0ec7fe, 0xe2ef7e4a0ec7fe25, 0xef7e4a0ec7fe25ff, 0x7e4a0ec7fe25fff7,
        0x4a0ec7fe25fff781, 0x0ec7fe25fff78166, 0xc7fe25fff7816603, 0xfe25fff7816603fb,
        0x25fff7816603fbcb, 0xfff7816603fbcbc4, 0xf7816603fbcbc462, 0x816603fbcbc462d6,
        0x6603fbcbc462d682, 0x03fbcbc462d6829b, 0xfbcbc462d6829b47, 0xcbc462d6829b47db,
        0xc462d6829b47db4d, 0x62d6829b47db4d9f, 0xd6829b47db4d9fb3, 0x829b47db4d9fb3c9,
        0x9b47db4d9fb3c9f2, 0x47db4d9fb3c9f2c2, 0xdb4d9fb3c9f2c26d, 0x4d9fb3c9f2c26dd3,
        0x9fb3c9f2c26dd3d1, 0xb3c9f2c26dd3d18f, 0xc9f2c26dd3d18fd9, 0xf2c26dd3d18fd9a7,
        0xc26dd3d18fd9a797, 0x6dd3d18fd9a797fa, 0xd3d18fd9a797fa8b, 0xd18fd9a797fa8b5d,
        0x8fd9a797fa8b5d49, 0xd9a797fa8b5d49ee, 0xa797fa8b5d49eeb1, 0x97fa8b5d49eeb1fa,
        0xfa8b5d49eeb1faf9, 0x8b5d49eeb1faf97c, 0x5d49eeb1faf97c5e, 0x49eeb1faf97c5ecf,
        0xeeb1faf97c5ecf41, 0xb1faf97c5ecf41ce, 0xfaf97c5ecf41ce7d, 0xf97c5ecf41ce7de2,
        0x7c5ecf41ce7de294, 0x5ecf41ce7de294a4, 0xcf41ce7de294a4ba, 0x41ce7de294a4ba9a,
        0xce7de294a4ba9afe, 0x7de294a4ba9afed7, 0xe294a4ba9afed7ec, 0x94a4ba9afed7ec47,
        0xa4ba9afed7ec47e3, 0xba9afed7ec47e357, 0x9afed7ec47e35742, 0xfed7ec47e3574215,
        0xd7ec47e357421580};
    return table;
  }
}

// clang-format on

}  // namespace tandem::detail
