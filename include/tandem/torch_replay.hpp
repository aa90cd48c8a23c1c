// The exact tensors of PyTorch's CUDA generator on a stated card, on any back end. Include that back end's
// header too.
//
//   tandem::TorchReplay state(seed, offset, tandem::torch_tmax(132, 2048));
//   tandem::torch_uniform(tandem::Cpu{}, floats, n, state, 0, 1);   // torch.rand(n) on an H100
//
// The tensor is contiguous, and `out` has its element type. `torch.randn` is not covered: it uses the card's
// approximate sine and cosine. A call that throws leaves `state` alone.
#pragma once

#include "tandem/base/cxx20.hpp"

#include <vector>

#include "tandem/fill/backend.hpp"
#include "tandem/torch/layout.hpp"
#include "tandem/torch/maps.hpp"

namespace tandem {
namespace detail::torch {

// PyTorch halves a tensor until 32 bits can index its bytes. The whole takes blocks first, which nothing
// uses.
template <class T, class Map>
void plan_parts(std::vector<Interleaved<T, Map>>& parts, T* out, uint64_t n, TorchReplay& state,
                const Map& map) {
  constexpr uint64_t most = ((uint64_t{INT32_MAX} - 1) / sizeof(T)) + 1;
  require<std::length_error>(n <= (uint64_t{1} << 44) / sizeof(T),
                             "tandem: n is too large: a tensor has at most 2^44 bytes");
  if (n > most) static_cast<void>(Launch(state, n, Interleaved<T, Map>::LANES));
  for (std::vector<uint64_t> sizes = {n}; !sizes.empty();) {
    const uint64_t size = sizes.back();
    sizes.pop_back();
    if (size > most) {
      sizes.insert(sizes.end(), {size - (size / 2), size / 2});
    } else if (size != 0) {
      parts.push_back({Launch(state, size, Interleaved<T, Map>::LANES), out, map});
      out += size;
    }
  }
}

// Runs the parts one after another, then moves `state`.
template <class Where, class Part>
Done<Where> run_parts(const Where& where, const std::vector<Part>& parts, TorchReplay& state,
                      const TorchReplay& end, Wait<Where> wait) {
  using Backend = BackendOf<Where>;
  Backend::check(where);
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    if constexpr (std::is_void_v<Done<Where>>) {
      Backend::each(where, parts[i].items(), parts[i], wait);
    } else {
      wait = {Backend::each(where, parts[i].items(), parts[i], wait)};
    }
  }
  return on_success(
      [&] {
        return parts.empty() ? Backend::nothing(where, wait)
                             : Backend::each(where, parts.back().items(), parts.back(), wait);
      },
      [&] { state = end; });
}

template <class Where, class T, class Map>
Done<Where> replay(const Where& where, T* out, uint64_t n, TorchReplay& state, const Map& map,
                   const Wait<Where>& wait) {
  check_pointer(where, out, n);
  TorchReplay end = state;
  std::vector<Interleaved<NativeOf<T>, Map>> parts;
  plan_parts(parts, reinterpret_cast<NativeOf<T>*>(out), n, end, map);
  return run_parts(where, parts, state, end, wait);
}

// Uses the widest vector, up to `Vector`, that divides `n`.
template <unsigned Vector, class Where, class Map>
Done<Where> replay_dropout(const Where& where, bool* mask, uint64_t n, TorchReplay& state, const Map& map,
                           bool draws, const Wait<Where>& wait) {
  if constexpr (Vector > 1) {
    if (n % Vector != 0) return replay_dropout<Vector / 2>(where, mask, n, state, map, draws, wait);
  }
  TorchReplay end = state;
  std::vector<std::conditional_t<Vector == 1, Interleaved<bool, Map>, Packed<Vector, Map>>> parts;
  if (n != 0) parts.push_back({Launch(end, n, 4), mask, map});
  return run_parts(where, parts, state, draws ? end : state, wait);
}

}  // namespace detail::torch

// `tensor.uniform_(lo, hi)`, and with 0 and 1 `torch.rand`, for half, bfloat16, float and double.
template <class Where, class T>
detail::Done<Where> torch_uniform(Where&& where, T* out, uint64_t n, TorchReplay& state, double lo = 0,
                                  double hi = 1, const detail::Wait<Where>& wait = {}) {
  static_assert(std::is_floating_point_v<detail::RealOf<detail::NativeOf<T>>>, "torch_uniform is for floats");
  return detail::torch::replay(where, out, n, state, detail::torch::UniformMap<detail::NativeOf<T>>(lo, hi),
                               wait);
}

// `torch.randint(lo, hi)`, without `hi`. The type must hold every integer of the range.
template <class Where, class T>
detail::Done<Where> torch_randint(Where&& where, T* out, uint64_t n, TorchReplay& state,
                                  detail::Checked<int64_t> low, detail::Checked<int64_t> high,
                                  const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  using Value = NativeOf<T>;
  const int64_t lo = low.get("tandem::torch_randint: lo must fit int64_t");
  const int64_t hi = high.get("tandem::torch_randint: hi must fit int64_t");
  require(lo < hi, "tandem::torch_randint: lo must be below hi");
  require(torch::holds_range<Value>(lo, hi - 1),
          "tandem::torch_randint: the tensor's type cannot hold the range from lo to hi");
  const uint64_t range = static_cast<uint64_t>(hi) - static_cast<uint64_t>(lo);
  if constexpr (sizeof(T) >= 4) {
    if (range >= uint64_t{1} << 28)
      return torch::replay(where, out, n, state, torch::IntegerMap<Value, uint64_t>(lo, range), wait);
  }
  return torch::replay(where, out, n, state, torch::IntegerMap<Value, uint32_t>(lo, range), wait);
}

// `tensor.bernoulli_(p)`, for any type.
template <class Where, class T>
detail::Done<Where> torch_bernoulli(Where&& where, T* out, uint64_t n, TorchReplay& state, double p,
                                    const detail::Wait<Where>& wait = {}) {
  detail::require(detail::is_probability(p), "tandem::torch_bernoulli: p must be from 0 to 1");
  return detail::torch::replay(where, out, n, state, detail::torch::BernoulliMap<detail::NativeOf<T>>(p),
                               wait);
}

// The mask of `torch.native_dropout(tensor, p, True)`, true where an element is kept. `Element` is the type
// of the tensor, which is contiguous and aligned to 32 bytes.
template <class Element, class Where>
detail::Done<Where> torch_dropout_mask(Where&& where, bool* mask, uint64_t n, TorchReplay& state, double p,
                                       const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  static_assert(std::is_floating_point_v<RealOf<NativeOf<Element>>>, "dropout is for floats");
  require(is_probability(p), "tandem::torch_dropout_mask: p must be from 0 to 1");
  check_pointer(where, mask, n);
  // The uniform is a float. A double tensor compares it with the unrounded probability.
  const double keep = exact::sub(1.0, p);
  const float near = rounded::fence(static_cast<float>(keep));
  const bool short_of = sizeof(Element) == 8 && ordered_bits(static_cast<double>(near)) < ordered_bits(keep);
  const torch::BernoulliMap<bool> map(Unchecked{}, bit_cast<uint32_t>(near) + (short_of ? 1 : 0));
  return torch::replay_dropout<16 / sizeof(Element)>(where, mask, n, state, map, ordered_bits(keep) != 0,
                                                     wait);
}

}  // namespace tandem
