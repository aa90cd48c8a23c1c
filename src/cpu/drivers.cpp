// The loops of cpu/driver.hpp, once for each shape of sampler in the catalogue.
#include "tandem/cpu/driver.hpp"

namespace tandem::detail::cpu {
namespace {

template <class... E>
constexpr DriverTable<> make_drivers(const DriverTable<TypeList<E...>>* /*shapes*/) {
  return {make_driver<E>()...};
}

}  // namespace

constexpr DriverTable<> library_drivers = make_drivers(static_cast<DriverTable<>*>(nullptr));

}  // namespace tandem::detail::cpu
