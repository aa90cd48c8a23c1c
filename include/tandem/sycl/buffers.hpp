// The fills of fill/fill.hpp, into a whole `sycl::buffer` of any rank, in linear order. The runtime orders
// them.
#pragma once

#include "tandem/fill/fill.hpp"
#include "tandem/sycl/launch.hpp"

namespace tandem {
namespace detail {

// Fills the buffer as if it held `n` values of the distribution's type.
template <class T, int Rank, class Allocator, class G, class D>
sycl::event fill_buffer(const sycl::queue& queue, sycl::buffer<T, Rank, Allocator>& buffer, uint64_t n,
                        G& rng, const D& distribution) {
  return with_sampler_at(queue, distribution, n, {}, [&](const auto& sampler) {
    using Accessor = sycl::accessor<T, Rank, sycl::access_mode::write>;
    using Sink = BufferSink<typename std::decay_t<decltype(sampler)>::value_type, Accessor>;
    return consume(queue, rng, sampler, n, [&](const auto& plan) {
      if (n == 0) return Backend<sycl::queue>::nothing(queue, {});
      return Backend<sycl::queue>::run(queue, plan, Region::whole(n), Sink{Accessor(buffer, sycl::no_init)},
                                       {});
    });
  });
}

}  // namespace detail

template <class T, int Rank, class Allocator, class G, detail::Distribution D>
sycl::event fill(const sycl::queue& queue, sycl::buffer<T, Rank, Allocator> buffer, G& rng,
                 const D& distribution) {
  static_assert(detail::can_hold<T, typename D::value_type>, "the buffer's type is not the distribution's");
  return detail::fill_buffer(queue, buffer, buffer.size(), rng, distribution);
}

template <class T, int Rank, class Allocator, class G>
sycl::event fill(const sycl::queue& queue, sycl::buffer<T, Rank, Allocator> buffer, G& rng) {
  return detail::fill_buffer(queue, buffer, buffer.size(), rng, detail::StandardFor<T>{});
}

template <class T, int Rank, class Allocator, class G>
sycl::event fill(const sycl::queue& queue, sycl::buffer<std::complex<T>, Rank, Allocator> buffer, G& rng) {
  return detail::fill_buffer(queue, buffer, detail::complex_parts(buffer.size()), rng, Standard<T>{});
}

template <int Rank, class Allocator, class G>
sycl::event fill_f16_bits(const sycl::queue& queue, sycl::buffer<uint16_t, Rank, Allocator> buffer, G& rng) {
  return detail::fill_buffer(queue, buffer, buffer.size(), rng, Standard<half>{});
}

template <class T, int Rank, class Allocator, class G>
sycl::event fill_below(const sycl::queue& queue, sycl::buffer<T, Rank, Allocator> buffer, G& rng,
                       detail::Checked<uint64_t> range) {
  return fill(queue, std::move(buffer), rng, Below<T>(range));
}

template <class T, int Rank, class Allocator, class G>
sycl::event fill_normal(const sycl::queue& queue, sycl::buffer<T, Rank, Allocator> buffer, G& rng) {
  return fill(queue, std::move(buffer), rng, StandardNormal<detail::NativeOf<T>>{});
}

template <class T, int Rank, class Allocator, class G>
sycl::event fill_exponential(const sycl::queue& queue, sycl::buffer<T, Rank, Allocator> buffer, G& rng) {
  return fill(queue, std::move(buffer), rng, StandardExponential<T>{});
}

template <int Rank, class Allocator, class G>
sycl::event fill_choice(const sycl::queue& queue, sycl::buffer<uint32_t, Rank, Allocator> buffer, G& rng,
                        const ChoiceTable& table) {
  return fill(queue, std::move(buffer), rng, Choice(table));
}

template <int Rank, class Allocator, class G>
sycl::event fill_choice(const sycl::queue& queue, sycl::buffer<uint32_t, Rank, Allocator> buffer, G& rng,
                        const std::derived_from<detail::OwnsTable> auto& owner) {
  return fill_choice(queue, std::move(buffer), rng, owner.entries());
}

}  // namespace tandem
