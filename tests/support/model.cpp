#include "support/model.hpp"

#include <cmath>
#include <fstream>
#include <initializer_list>
#include <string>

#include "tandem/base/bits.hpp"

namespace tandem::test::model {
namespace {

using detail::bit_cast;

template <class T>
T poly(T x, std::initializer_list<T> coefficients) {
  T sum = 0;
  for (const T c : coefficients) sum = std::fma(x, sum, c);
  return sum;
}

// `m` and `n`.
template <class T>
std::pair<T, T> reduce(T x, T least_m) {
  int n = 0;
  while (x < least_m) {
    x *= 2;
    ++n;
  }
  return {x, static_cast<T>(n)};
}

double l64(double x) {
  const auto [m, n] = reduce(x, bit_cast<double>(uint64_t{0x3fe6a09e00000000}));
  const double s = (m - 1) / (m + 1);
  const double p = poly(s * s, {0.08312363319426472, 0.09070001083303751, 0.11111433317907482,
                                0.14285712049336274, 0.2000000000566491, 0.33333333333331017, 1.0});
  return std::fma(n, 3.816429394731813e-10, std::fma(n, 1.3862943607382476, (-4 * s) * p));
}

float l32(float x) {
  const auto [m, n] = reduce(x, bit_cast<float>(0x3f3504f3U));
  const float s = (m - 1) / (m + 1);
  const float p = poly(s * s, {0.14275366F, 0.20000061F, 0.33333334F, 1.0F});
  return std::fma(n, 2.857213530660374e-06F, std::fma(n, 1.38629150390625F, (-4 * s) * p));
}

double wide_uniform(uint64_t word) { return static_cast<double>(word >> 11) * 0x1p-53; }

struct Layer {
  double w;
  uint64_t k;
  double y;
};

std::vector<Layer> read_layers() {
  std::ifstream file("conformance/ziggurat.txt");
  std::string title;
  std::getline(file, title);
  std::vector<Layer> layers;
  for (uint64_t i = 0, w = 0, k = 0, y = 0; file >> std::hex >> i >> w >> k >> y;)
    layers.push_back({bit_cast<double>(w), k, bit_cast<double>(y)});
  layers.push_back({0, 0, 1});
  return layers;
}

}  // namespace

float uniform(uint32_t word) { return static_cast<float>(word >> 8) * 0x1p-24F; }

float exponential(uint32_t word) {
  const auto [m, n] = reduce(1 - uniform(word), bit_cast<float>(0x3f3504f3U));
  const float top = 2 - (2 * m);
  const float d = m + 1;
  const float lost = m - (d - 1);
  const float inv = 1 / d;
  const float t = top * inv;
  const float rest = std::fma(-t, lost, std::fma(-t, d, top));
  const float v = t * t;
  const float q = poly(v, {0.0023109776F, 0.012496489F, 0.08333336F});
  const float a = n * 0.693145751953125F;
  const float head = a + t;
  const float err = t - (head - a);
  return head + std::fma(t * v, q, std::fma(rest, inv, std::fma(n, 1.428606765330187e-06F, err)));
}

double exponential(uint64_t word) { return 0.5 * l64(1 - wide_uniform(word)); }

std::pair<float, float> normals(uint32_t a, uint32_t b) {
  const float radius = std::sqrt(l32(1 - uniform(a)));
  const float k = std::trunc((4 * uniform(b)) + 0.5F);
  const float e = uniform(b) - (0.25F * k);
  const float t = std::fma(e, -1.7484555e-7F, e * 6.2831855F);
  const float s = t * poly(t * t, {2.72499e-06F, -0.00019840087F, 0.008333332F, -0.16666667F, 1.0F});
  const float c = poly(t * t, {2.4463761e-05F, -0.0013887589F, 0.04166665F, -0.5F, 1.0F});
  const std::pair<float, float> turned[] = {{c, s}, {-s, c}, {-c, -s}, {s, -c}};
  const auto [x, y] = turned[static_cast<int>(k) % 4];
  return {radius * x, radius * y};
}

float divide(float a, float b) { return a / b; }
float square_root(float x) { return std::sqrt(x); }

double normal(uint64_t draw, const uint64_t* fallback, std::vector<int>& path) {
  static const std::vector<Layer> layers = read_layers();
  const auto edge = bit_cast<double>(uint64_t{0x401027c84109fad5});
  for (uint64_t r = draw;; r = *fallback++, path.push_back(5)) {
    const Layer& layer = layers.at(r & 1023);
    const double sign = (r & 1024) != 0 ? -1 : 1;
    const double x = sign * (static_cast<double>(r >> 11) * layer.w);
    if ((r >> 11) < layer.k) {
      path.push_back(2);
      return x;
    }
    while ((r & 1023) == 0) {
      path.push_back(3);
      const double a = exponential(*fallback++) / edge;
      const double b = exponential(*fallback++);
      if (b + b >= a * a) return sign * (edge + a);
    }
    if (l64(layer.y + (wide_uniform(*fallback++) * (layers.at((r & 1023) + 1).y - layer.y))) > x * x) {
      path.push_back(4);
      return x;
    }
  }
}

}  // namespace tandem::test::model
