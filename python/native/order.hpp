// What an `Order` holds: a permutation, whose entries it computes on demand.
#pragma once

#include "gil.hpp"
#include "output.hpp"
#include "tandem/fill/permutation.hpp"

namespace tandem::python {

inline Permutation draw_permutation(Device& host, uint64_t n, AnyGenerator& rng) {
  const auto keep = [](const Permutation& permutation) { return permutation; };
  return std::visit([&](auto& each) { return detail::consume_order(&host, n, each, keep); }, rng);
}

class Order {
 public:
  Order(const Permutation& permutation, const std::shared_ptr<Device>& host)
      : permutation_(permutation), host_(host) {}

  uint64_t at(uint64_t place) const {
    require<std::out_of_range>(place < permutation_.size(), "the index is out of range");
    return permutation_[place];
  }

  // The caller has checked that these places exist.
  nb::object range(uint64_t first, int64_t step, uint64_t count) const {
    const Extents shape(std::span(&count, 1));
    Output output(nb::none(), host_);
    output.open(shape, nb::none(), Type::i64);
    return fill(output, detail::PlacesFrom{first, step});
  }

  // `places` and `out` have one axis, and are in one place. Without `out`, that is the host.
  nb::object take(nb::handle places, nb::handle out) const {
    Output output(out, host_);
    const View view(places, false, output.stream());
    require(view.shape.size() == 1, "the indices must have one axis");
    const Extents shape(view.shape);
    output.open(shape, nb::none(), Type::i64);
    require(output.type() == Type::i64 && output.is_contiguous(), "out must hold int64, without gaps");
    require(view.ordinal == (output.view() == nullptr ? -1 : output.view()->ordinal),
            "out must be where the indices are");
    return fill(output, view.entries());
  }

 private:
  nb::object fill(Output& output, const Places& places) const {
    return output.written_by([&] {
      const auto work = [&] {
        output.device().fill_places(static_cast<int64_t*>(output.data()), output.size(), permutation_,
                                    places);
        if (output.waits()) output.device().wait();
      };
      if (output.device().is_host() && output.size() < QUICK_VALUES) {
        work();
      } else {
        without_gil(work);
      }
    });
  }

  Permutation permutation_;
  std::shared_ptr<Device> host_;
};

}  // namespace tandem::python
