#include "stream.hpp"

#include <nanobind/stl/vector.h>

#include <algorithm>

#include "tandem/cpu.hpp"

namespace tandem::python {
namespace {

using detail::require;

std::optional<Parameter> number_of(nb::handle value) {
  if (PyFloat_Check(value.ptr())) return PyFloat_AsDouble(value.ptr());
  if (!PyLong_Check(value.ptr())) return std::nullopt;
  if (int64_t whole = 0; nb::try_cast(value, whole)) return whole;
  if (uint64_t whole = 0; nb::try_cast(value, whole)) return whole;
  return nb::cast<double>(nb::float_(value));
}

// `tandem_random._arrays` keeps these, which outlive every call.
struct Numpy {
  nb::handle empty, types, dtypes;
};

const Numpy& numpy() {
  static Numpy known;
  if (!known.dtypes.is_valid()) {
    const nb::module_ arrays = nb::module_::import_("tandem_random._arrays");
    known = {nb::object(arrays.attr("empty")), nb::object(arrays.attr("TYPES")),
             nb::object(arrays.attr("DTYPES"))};
  }
  return known;
}

// A device could only mark a bad parameter, so arrays that come from the host are checked there.
void check_on_host(Device& host, const char* name, Type type, std::vector<Parameter> values,
                   const std::vector<std::unique_ptr<View>>& arrays) {
  auto array = arrays.begin();
  for (Parameter& value : values) {
    if (auto* column = std::get_if<Array>(&value)) column->data = (*array++)->data;
  }
  std::visit(
      [&](const auto& sampler) {
        if constexpr (std::decay_t<decltype(sampler)>::per_element)
          detail::cpu::check_parameters(sampler, detail::Region::whole(arrays[0]->size()));
      },
      make_distribution(host, name, type, values).sampler);
}

}  // namespace

AnyGenerator parse_generator(const std::string& line) {
  if (Rng rng; read_line(line, rng)) return rng;
  if (Philox rng; read_line(line, rng)) return rng;
  throw nb::value_error("this is not a saved state of version 1, or it is cut short");
}

nb::object Stream::draw(PyObject* const* arguments, size_t count) {
  constexpr size_t fixed = 5;
  require(count >= fixed, "draw takes five arguments or more");
  const char* name = nb::cast<const char*>(nb::handle(arguments[1]));
  const nb::handle size = arguments[2];
  const nb::handle dtype = arguments[3];
  const nb::handle out = arguments[4];

  thread_local std::vector<Parameter> numbers;
  numbers.clear();
  for (size_t i = fixed; i < count; ++i) {
    if (const std::optional<Parameter> number = number_of(arguments[i])) numbers.push_back(*number);
  }
  const bool plain = whole_ && numbers.size() == count - fixed;
  uint64_t n = 1;
  if (plain && out.is_none() &&
      (size.is_none() || (PyLong_CheckExact(size.ptr()) && nb::try_cast(size, n)))) {
    if (dtype.is_none()) return draw_new(name, usual_type(name), size, n, numbers);
    if (PyObject* code = PyDict_GetItem(numpy().types.ptr(), dtype.ptr()))
      return draw_new(name, static_cast<Type>(PyLong_AsLong(code)), size, n, numbers);
  }

  nb::list list;
  for (size_t i = fixed; i < count; ++i) list.append(nb::handle(arguments[i]));
  if (!plain || !size.is_none() || !dtype.is_none() || out.is_none()) {
    return nb::handle(arguments[0])
        .attr("_draw_any")(nb::handle(arguments[1]), size, dtype, out, nb::tuple(list));
  }
  fill(name, out, nb::none(), nb::tuple(list));
  return nb::borrow(out);
}

nb::object Stream::draw_new(std::string_view name, Type type, nb::handle size, uint64_t n,
                            const std::vector<Parameter>& numbers) {
  const AnyDistribution d = make_distribution(*host_, name, type, numbers);

  if (size.is_none()) {
    return with_type(type, [&](auto value) {
      state_->with(1, [&](AnyGenerator& rng) { host_->fill(&value, 1, rng, d.sampler); });
      return nb::cast(static_cast<detail::RealOf<decltype(value)>>(value));
    });
  }
  nb::object array = type == Type::f64 ? numpy().empty(size)
                                       : numpy().empty(size, numpy().dtypes[static_cast<size_t>(type)]);
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
  void* data = buffer.buf;
  PyBuffer_Release(&buffer);
  state_->with(n, [&](AnyGenerator& rng) { host_->fill(data, n, rng, d.sampler); });
  return array;
}

void Stream::fill(const char* name, nb::handle out, nb::handle part, const nb::tuple& parameters) {
  const View view(out, true);
  const std::shared_ptr<Device> card = view.card();
  Device& device = card ? *card : *host_;

  std::vector<Parameter> values;
  std::vector<Type> types;  // of the arrays
  std::vector<std::unique_ptr<View>> arrays;
  std::vector<std::shared_ptr<void>> copies;
  for (const nb::handle parameter : parameters) {
    if (const std::optional<Parameter> number = number_of(parameter)) {
      values.push_back(*number);
      continue;
    }
    const View& array = *arrays.emplace_back(std::make_unique<View>(parameter, false));
    const std::optional<Type> wanted = array_type(name, values.size(), view.type);
    if (wanted && array.type != *wanted)
      throw nb::type_error(("this array of parameters must hold " + std::string(name_of(*wanted))).c_str());
    require(array.is_contiguous(), "an array of parameters on a device must be contiguous");
    require(array.on_host() || (card && array.card()->name() == card->name() && wanted),
            "this array of parameters must be on the host");
    const bool upload = card && array.on_host() && wanted;
    if (upload) copies.push_back(device.upload(array.data, array.size() * size_of(array.type)));
    values.emplace_back(Array{upload ? copies.back().get() : array.data, array.size()});
    types.push_back(array.type);
  }
  if (!arrays.empty() && !array_type(name, 0, view.type) && std::string_view(name) != "choice") {
    require(part.is_none() && view.on_host(),
            "with this distribution, arrays of parameters need a whole array on the host");
    fill_singly(name, view, values, types);
    return;
  }

  std::optional<Slice> slice;
  if (!part.is_none()) {
    const auto count = nb::cast<Slice::Sizes>(part[2]);
    slice = view.lay(Slice(nb::cast<Slice::Sizes>(part[0]), nb::cast<Slice::Sizes>(part[1]), count,
                           nb::cast<Slice::Steps>(part[3])),
                     count);
  } else if (!view.is_contiguous()) {
    slice = view.as_slice();
  }
  if (!copies.empty() && copies.size() == arrays.size())
    check_on_host(*host_, name, view.type, values, arrays);
  const AnyDistribution d = make_distribution(device, name, view.type, values);
  state_->with(view.size(), [&](AnyGenerator& rng) {
    if (slice) {
      device.fill_slice(view.data, *slice, rng, d.sampler);
    } else {
      device.fill(view.data, view.size(), rng, d.sampler);
    }
    view.finish(device);
  });
}

// Each element is a fill of its own, with its own parameters.
void Stream::fill_singly(const char* name, const View& out, const std::vector<Parameter>& parameters,
                         const std::vector<Type>& types) {
  const Slice slice = out.as_slice();
  const size_t size = size_of(out.type);
  std::vector<uint64_t> made(detail::divide_up<uint64_t>(out.size() * size, 8));
  auto* bytes = reinterpret_cast<char*>(made.data());
  state_->with(out.size(), [&](AnyGenerator& shared) {
    AnyGenerator rng = shared;
    AnyGenerator pair_start = rng;
    std::vector<Parameter> own = parameters;
    for (uint64_t i = 0; i < out.size(); ++i) {
      for (size_t k = 0, array = 0; k < own.size(); ++k) {
        const auto* column = std::get_if<Array>(&parameters[k]);
        if (column == nullptr) continue;
        const Type type = types[array++];
        const uint64_t bits = static_cast<const uint64_t*>(column->data)[i];
        own[k] = type == Type::f64
                     ? Parameter(detail::bit_cast<double>(bits))
                     : (type == Type::u64 ? Parameter(bits) : Parameter(static_cast<int64_t>(bits)));
      }
      const AnySampler sampler = make_distribution(*host_, name, out.type, own).sampler;
      const uint64_t place = i % std::visit([](const auto& s) { return s.values; }, sampler);
      if (place != 0) rng = pair_start;
      pair_start = rng;
      alignas(8) char unit[16];
      host_->fill(unit, place + 1, rng, sampler);
      detail::copy_bytes(bytes + (i * size), unit + (place * size), size);
    }
    const detail::Region& region = slice.region();
    for (uint64_t i = 0; i < region.size(); ++i) {
      const detail::Run run = region.run(i / region.length);
      const int64_t offset = run.offset + (static_cast<int64_t>(i % region.length) * slice.run_stride());
      detail::copy_bytes(static_cast<char*>(out.data) + (offset * static_cast<int64_t>(size)),
                         bytes + ((run.index + (i % region.length)) * size), size);
    }
    shared = rng;
  });
}

void Stream::sample(nb::handle out, uint64_t n) {
  const View view(out, true);
  require(view.is_contiguous(), "out must be contiguous for a permutation");
  const std::shared_ptr<Device> card = view.card();
  Device& device = card ? *card : *host_;
  state_->with(view.size(), [&](AnyGenerator& rng) {
    device.fill_sample(view.data, view.type, view.size(), n, rng);
    view.finish(device);
  });
}

// Takes the greatest logarithms of the weights, after Gumbel noise is added to each.
void Stream::sample_by_weight(nb::handle out, nb::handle weights) {
  const View indices(out, true);
  const View view(weights, false);
  const auto* weight = static_cast<const double*>(view.data);
  std::vector<std::pair<double, int64_t>> race;
  for (uint64_t i = 0; i < view.size(); ++i) {
    require(detail::is_finite(weight[i]) && weight[i] >= 0, "p must be finite and not negative");
    if (weight[i] > 0) race.emplace_back(0, i);
  }
  require(indices.size() <= race.size(), "p has fewer entries above zero than the sample has places");
  state_->with(view.size(), [&](AnyGenerator& rng) {
    std::vector<double> noise(view.size());
    host_->fill(noise.data(), noise.size(), rng, Gumbel<double>());
    for (auto& [time, i] : race) {
      const double rate = weight[i] < 0x1p-900 ? weight[i] * 0x1p200 : weight[i];
      const double lift = weight[i] < 0x1p-900 ? 138.62943611198907 : 0;
      time = (detail::minus_log<1>(detail::Rounded<double>(rate)) + lift - noise[i]).raw;
    }
    std::partial_sort(race.begin(), race.begin() + static_cast<std::ptrdiff_t>(indices.size()), race.end());
    for (uint64_t i = 0; i < indices.size(); ++i) static_cast<int64_t*>(indices.data)[i] = race[i].second;
  });
}

}  // namespace tandem::python
