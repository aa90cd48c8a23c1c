// The module `tandem_random._native`. tandem_random/_native.pyi has its types.
#include <nanobind/stl/string.h>

#include "bit_source.hpp"
#include "stream.hpp"

namespace tandem::python {
namespace {

using namespace nb::literals;

// The saved state of `change(generator)`.
template <class Change>
std::string line_after(Stream& stream, const Change& change) {
  return std::visit([&](const auto& rng) { return line_of(change(rng)); }, stream.state().get());
}

// Not through nanobind's dispatch, which would take a third of the time of a single value.
PyObject* draw(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  try {
    return nb::inst_ptr<Stream>(self)->draw(arguments, static_cast<size_t>(count)).release().ptr();
  } catch (...) {
    // Calling a function that throws it again has nanobind translate it.
    return PyObject_CallNoArgs(
        nb::cpp_function([error = std::current_exception()] { std::rethrow_exception(error); }).ptr());
  }
}

void bind_stream(nb::module_& module) {
  module.def("tandem_line",
             [](uint64_t low, uint64_t high, uint32_t k) { return line_of(Rng(low, high, k)); });
  module.def("philox_line",
             [](uint64_t seed, uint64_t subsequence) { return line_of(Philox(seed, subsequence)); });
  static PyMethodDef methods[] = {
      {"draw", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(draw)), METH_FASTCALL, nullptr},
      {}};
  static PyType_Slot slots[] = {{Py_tp_methods, methods}, {}};
  module.def("usual_type", [](const char* name) { return static_cast<int>(usual_type(name)); });
  module.def("array_type", [](const char* name, size_t place, int output) {
    const std::optional<Type> type = array_type(name, place, static_cast<Type>(output));
    return type ? nb::cast(static_cast<int>(*type)) : nb::none();
  });
  nb::class_<Stream>(module, "Stream", nb::type_slots(slots))
      .def(nb::init<const std::string&, unsigned>())
      .def("for_part", &Stream::for_part)
      .def("fill", &Stream::fill, "name"_a, "out"_a, "part"_a.none(), "parameters"_a)
      .def("sample", &Stream::sample)
      .def("sample_by_weight", &Stream::sample_by_weight)
      .def("split",
           [](Stream& self, uint64_t i) {
             return line_after(self, [&](const auto& rng) { return rng.split(i); });
           })
      .def("sub", [](Stream& self,
                     uint64_t i) { return line_after(self, [&](const auto& rng) { return rng.sub(i); }); })
      .def("spawn",
           [](Stream& self, uint64_t i) {
             return line_after(self, [&](const auto& rng) { return rng.sub(PURPOSE_SPAWN).split(i); });
           })
      .def_prop_rw(
          "line", [](Stream& self) { return line_after(self, [](const auto& rng) { return rng; }); },
          [](Stream& self, const std::string& line) { self.state().set(parse_generator(line)); })
      .def_prop_rw(
          "position", [](Stream& self) { return position_of(self.state().get()); },
          [](Stream& self, uint64_t position) {
            const bool moved = self.state().with(0, [&](AnyGenerator& any) {
              return std::visit([&](auto& rng) { return rng.set_position(position); }, any);
            });
            detail::require(moved, "position must be below 2^63");
          });
}

struct Replay : Shared<TorchReplay> {
  Replay(uint64_t seed, uint64_t offset, uint64_t tmax, unsigned threads)
      : Shared(TorchReplay(seed, offset, tmax)), host(cpu_device(threads)) {}

  // `tensor` is the type of a dropout's input.
  void fill(int kind, nb::handle out, double a, double b, int64_t lo, int64_t hi, const std::string& tensor) {
    const View view(out, true);
    detail::require(view.is_contiguous(), "out must be contiguous to replay PyTorch");
    if (kind == TorchCall::dropout && view.type != Type::boolean)
      throw nb::type_error("a dropout mask holds bools");
    const TorchCall call{static_cast<TorchCall::Kind>(kind),
                         kind == TorchCall::dropout ? type_named(tensor) : view.type,
                         a,
                         b,
                         lo,
                         hi};
    const std::shared_ptr<Device> card = view.card();
    Device& device = card ? *card : *host;
    with(view.size(), [&](TorchReplay& state) {
      device.replay(view.data, view.size(), state, call);
      view.finish(device);
    });
  }

  std::shared_ptr<Device> host;
};

void bind_replay(nb::module_& module) {
  module.def("torch_tmax", torch_tmax, "sms"_a, "max_threads_per_sm"_a,
             "How many threads PyTorch starts at most on such a card.");
  nb::class_<Replay>(module, "Replay")
      .def(nb::init<uint64_t, uint64_t, uint64_t, unsigned>())
      .def("fill", &Replay::fill)
      .def_prop_ro("offset", [](Replay& self) { return self.get().offset(); });
}

void bind_bit_source(nb::module_& module) {
  nb::class_<BitSource>(module, "BitSource")
      .def(nb::init<>())
      .def("install",
           [](BitSource& self, const nb::capsule& capsule) {
             self.install(*static_cast<NumpyBitGenerator*>(capsule.data("BitGenerator")));
           })
      .def_prop_rw(
          "line", [](const BitSource& self) { return line_of(self.get()); },
          [](BitSource& self, const std::string& line) {
            const AnyGenerator rng = parse_generator(line);
            detail::require(std::holds_alternative<Rng>(rng),
                            "a BitGenerator takes the state of the tandem engine");
            self.set(std::get<Rng>(rng));
          });
}

}  // namespace
}  // namespace tandem::python

NB_MODULE(_native, module) {
  tandem::python::bind_stream(module);
  tandem::python::bind_replay(module);
  tandem::python::bind_bit_source(module);
#ifdef TANDEM_WITH_CUDA
  module.attr("built_with_cuda") = true;
#else
  module.attr("built_with_cuda") = false;
#endif
}
