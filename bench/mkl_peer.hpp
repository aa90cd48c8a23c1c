// oneMKL's counterparts of the examples.
#pragma once

#include <mkl.h>

#include <map>
#include <memory>
#include <sstream>

#include "timing.hpp"

namespace tandem::bench {

// Empty if oneMKL has none. Each returns its status.
inline std::function<int(VSLStreamStatePtr)> mkl_call(const std::string& words, void* out, int n) {
  std::istringstream in(words);
  std::string name;
  std::string type;
  double a = 0;
  double b = 1;
  in >> name >> type;
  if (!in.eof()) in >> a;
  if (!in.eof()) in >> b;
  auto* ints = static_cast<int*>(out);
  auto* floats = static_cast<float*>(out);
  auto* doubles = static_cast<double*>(out);
  const auto fa = static_cast<float>(a);
  const auto fb = static_cast<float>(b);
  using S = VSLStreamStatePtr;
  const std::map<std::string, std::function<int(S)>> calls = {
      {"standard u32", [=](S s) { return viRngUniformBits32(0, s, n, static_cast<unsigned*>(out)); }},
      {"standard f32", [=](S s) { return vsRngUniform(0, s, n, floats, 0, 1); }},
      {"standard f64", [=](S s) { return vdRngUniform(0, s, n, doubles, 0, 1); }},
      {"below u32",
       [=](S s) { return a < 0x1p31 ? viRngUniform(0, s, n, ints, 0, static_cast<int>(a)) : -1; }},
      {"standard_normal f32",
       [=](S s) { return vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, s, n, floats, 0, 1); }},
      {"standard_normal f64",
       [=](S s) { return vdRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, s, n, doubles, 0, 1); }},
      {"standard_exponential f32", [=](S s) { return vsRngExponential(0, s, n, floats, 0, 1); }},
      {"standard_exponential f64", [=](S s) { return vdRngExponential(0, s, n, doubles, 0, 1); }},
      {"gumbel f32", [=](S s) { return vsRngGumbel(0, s, n, floats, fa, fb); }},
      {"gumbel f64", [=](S s) { return vdRngGumbel(0, s, n, doubles, a, b); }},
      {"log_normal f32",
       [=](S s) { return vsRngLognormal(VSL_RNG_METHOD_LOGNORMAL_ICDF, s, n, floats, fa, fb, 0, 1); }},
      {"log_normal f64",
       [=](S s) { return vdRngLognormal(VSL_RNG_METHOD_LOGNORMAL_ICDF, s, n, doubles, a, b, 0, 1); }},
      {"gamma f32", [=](S s) { return vsRngGamma(0, s, n, floats, fa, 0, fb); }},
      {"gamma f64", [=](S s) { return vdRngGamma(0, s, n, doubles, a, 0, b); }},
      {"beta f32", [=](S s) { return vsRngBeta(0, s, n, floats, fa, fb, 0, 1); }},
      {"beta f64", [=](S s) { return vdRngBeta(0, s, n, doubles, a, b, 0, 1); }},
      {"chi_square f32", [=](S s) { return vsRngChiSquare(0, s, n, floats, static_cast<int>(a)); }},
      {"chi_square f64", [=](S s) { return vdRngChiSquare(0, s, n, doubles, static_cast<int>(a)); }},
      {"standard_cauchy f32", [=](S s) { return vsRngCauchy(0, s, n, floats, 0, 1); }},
      {"standard_cauchy f64", [=](S s) { return vdRngCauchy(0, s, n, doubles, 0, 1); }},
      {"laplace f32", [=](S s) { return vsRngLaplace(0, s, n, floats, fa, fb); }},
      {"laplace f64", [=](S s) { return vdRngLaplace(0, s, n, doubles, a, b); }},
      {"rayleigh f32", [=](S s) { return vsRngRayleigh(0, s, n, floats, 0, fa); }},
      {"rayleigh f64", [=](S s) { return vdRngRayleigh(0, s, n, doubles, 0, a); }},
      {"weibull f32", [=](S s) { return vsRngWeibull(0, s, n, floats, fa, 0, 1); }},
      {"weibull f64", [=](S s) { return vdRngWeibull(0, s, n, doubles, a, 0, 1); }},
      {"geometric u32", [=](S s) { return viRngGeometric(0, s, n, ints, a); }},
      {"bernoulli bool", [=](S s) { return viRngBernoulli(0, s, n, ints, a); }},
      {"poisson u32", [=](S s) { return viRngPoisson(VSL_RNG_METHOD_POISSON_PTPE, s, n, ints, a); }},
      {"poisson i64", [=](S s) { return viRngPoisson(VSL_RNG_METHOD_POISSON_PTPE, s, n, ints, a); }},
      {"poisson_table u32", [=](S s) { return viRngPoisson(VSL_RNG_METHOD_POISSON_PTPE, s, n, ints, a); }},
      {"binomial u32", [=](S s) { return viRngBinomial(0, s, n, ints, static_cast<int>(a), b); }},
      {"binomial i64", [=](S s) { return viRngBinomial(0, s, n, ints, static_cast<int>(a), b); }},
  };
  const auto found = calls.find(name + " " + type);
  return found == calls.end() ? nullptr : found->second;
}

// Philox, and with `all` the engines that are fastest for some distribution. `out` has room for `n` doubles.
inline void add_mkl(std::vector<Side>& sides, const std::string& words, void* out, size_t n, bool all) {
  const auto call = mkl_call(words, out, static_cast<int>(n));
  const std::pair<const char*, int> engines[] = {
      {"philox", VSL_BRNG_PHILOX4X32X10}, {"sfmt19937", VSL_BRNG_SFMT19937}, {"mt19937", VSL_BRNG_MT19937},
      {"mcg31", VSL_BRNG_MCG31},          {"mcg59", VSL_BRNG_MCG59},         {"ars5", VSL_BRNG_ARS5}};
  for (const auto& [name, engine] : engines) {
    VSLStreamStatePtr raw = nullptr;
    if (!call || vslNewStream(&raw, engine, 1) != VSL_STATUS_OK) continue;
    const std::shared_ptr<void> stream(raw, [](VSLStreamStatePtr each) { vslDeleteStream(&each); });
    if (call(raw) == VSL_STATUS_OK)
      sides.push_back({std::string("mkl_") + name, [=] { call(stream.get()); }});
    if (!all) break;
  }
}

}  // namespace tandem::bench
