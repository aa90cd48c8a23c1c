// The catalogue's descriptions as plain data. A family is one distribution in all its output types.
#pragma once

#include <array>

#include "runtime/types.hpp"
#include "tandem/catalogue.hpp"

namespace tandem::runtime {

struct Family : detail::Metadata {
  uint32_t types;  // a bit for each `Type`
  bool builds_table;
  Type usual;
  unsigned widths;  // a bit for each number of bits that an element may take

  constexpr bool gives(Type type) const { return ((types >> static_cast<unsigned>(type)) & 1) != 0; }
};

template <class D, class... T>
constexpr unsigned widths_of(detail::TypeList<T...> /*types*/) {
  using namespace detail;
  return ((Described<D, T>::template SamplerOf<0>::width |
           Described<D, T>::template SamplerOf<D::template forms<T> - 1>::width) |
          ...);
}

inline constexpr auto FAMILIES = []<class... D>(detail::TypeList<D...> /*catalogue*/) {
  const auto bits = []<class... T>(detail::TypeList<T...> /*types*/) {
    return ((1U << static_cast<unsigned>(type_of<T>)) | ...);
  };
  return std::array{Family{D::metadata(), bits(typename D::Types{}), D::builds_table,
                           type_named(D::metadata().usual_type), widths_of<D>(typename D::Types{})}...};
}(detail::Catalogue{});

}  // namespace tandem::runtime
