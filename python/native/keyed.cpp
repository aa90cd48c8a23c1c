#include "keyed.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <list>

#include "gil.hpp"
#include "parameter.hpp"
#include "runtime/keyed/keyed.hpp"

namespace tandem::python {
namespace {

// The arrays are on the host or on `out`'s card, and all are on one stream there.
void run_on_arrays(std::string_view name, nb::handle key, nb::handle values, nb::handle out, bool is_new,
                   const Shape& whole, const Shape& start, unsigned threads) {
  const View written = is_new ? View(out, View::NewTensor{}) : View(out, true);
  const View keys(key, false);
  const bool is_transform = name == "dropout" || name == "round_stochastic";
  std::list<ArrayParameter> arrays;
  std::vector<Argument> arguments;
  arguments.reserve(detail::MOST_PARAMETERS);
  for (const nb::handle value : values) {
    const std::optional<Number> number = number_of(value);
    if (number) {
      arguments.emplace_back(*number);
    } else {
      const ArrayParameter& array = arrays.emplace_back(value, true, nullptr);
      arguments.push_back(is_transform ? array.entries() : array.argument());
    }
  }
  const std::shared_ptr<Device> card =
      written.on_host()
          ? nullptr
          : cuda_device(written.ordinal, written.own_stream.value_or(nullptr), /*trusts_pointers=*/true);
  run_blocking(card == nullptr && product_of(written.shape) < QUICK_VALUES, without_gil, [&] {
    run_keyed({.name = name,
               .keys = keys.entries(),
               .arguments = arguments,
               .out = {written.data, written.type, written.shape, written.strides},
               .whole = whole,
               .start = start,
               .card = card.get(),
               .host = {.threads = threads, .poll = signal_poll()}});
  });
  written.mark_written();
}

void check(std::string_view name, std::string_view type, const nb::list& values) {
  std::vector<std::optional<Number>> known;
  for (const nb::handle value : values) known.push_back(number_of(value));
  check_keyed(name, type_named(type), known);
}

// The name, the usual type, and each parameter's name and kind.
nb::list describe_all() {
  constexpr const char* kinds[] = {"real", "float64", "uint64", "output", "weights"};
  nb::list all;
  for (DistributionId id = 0; id < distribution_count(); ++id) {
    const detail::Metadata& metadata = metadata_of(id);
    nb::list parameters;
    for (const detail::Parameter& each : std::span(metadata.parameters, metadata.parameter_count()))
      parameters.append(nb::make_tuple(each.python_name, kinds[static_cast<size_t>(each.type)]));
    all.append(
        nb::make_tuple(metadata.name, TYPES[static_cast<size_t>(usual_type(id))].numpy_name, parameters));
  }
  return all;
}

}  // namespace

void bind_keyed(nb::module_& module) {
  module.def("run_keyed", [](std::string_view name, nb::handle key, nb::handle values, nb::handle out,
                             bool is_new, const Shape& whole, const Shape& start, unsigned threads) {
    unless_exiting([&] { run_on_arrays(name, key, values, out, is_new, whole, start, threads); });
  });
  module.def("check_keyed", check);
  module.def("describe_distributions", describe_all);
  module.def("xla_handler", [](bool on_card) { return nb::capsule(xla_handler(on_card)); });
}

}  // namespace tandem::python
