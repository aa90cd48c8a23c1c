// The module `tandem_random._native`. tandem_random/_native.pyi has its types.
#define TANDEM_IMPORTS_NUMPY
#include "python.hpp"
// These need Python's own header first.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "gil.hpp"
#include "keyed.hpp"
#include "numpy_base.hpp"
#include "runtime/replay.hpp"
#include "runtime/saved_state.hpp"
#include "source.hpp"

namespace tandem::python {
namespace {

using namespace nb::literals;

// What NumPy calls a capsule that points to a `bitgen_t`.
constexpr const char* CAPSULE_NAME = "BitGenerator";

// Not through nanobind's dispatch, which would take a third of the time of a single value.
template <bool ExcludesLast>
PyObject* draw(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  try {
    return unless_exiting([&] {
             return nb::inst_ptr<Source>(self)->draw({arguments, static_cast<size_t>(count)}, ExcludesLast);
           })
        .release()
        .ptr();
  } catch (...) {
    // Calling a function that throws it again has nanobind translate it.
    return PyObject_CallNoArgs(
        nb::cpp_function([error = std::current_exception()] { std::rethrow_exception(error); }).ptr());
  }
}

template <bool ExcludesLast>
PyMethodDef fast_method(const char* name) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(draw<ExcludesLast>)),
          METH_FASTCALL, nullptr};
}

template <class Make>
Source child_of(const Source& source, const Make& make) {
  return std::visit([&](const auto& rng) { return source.child(make(rng)); }, source.state().keyed());
}

void bind_source(nb::module_& module) {
  module.def("tandem_source", [](uint64_t low, uint64_t high, uint32_t k, unsigned threads) {
    return Source(Rng(low, high, k), threads);
  });
  module.def("philox_source", [](uint64_t seed, uint64_t subsequence, unsigned threads) {
    return Source(Philox(seed, subsequence), threads);
  });
  module.def("key_of", [](const std::string& line) {
    const detail::AnyEngine engine = engine_of(parse_generator(line));
    return std::vector<uint32_t>{engine.key.w[0], engine.key.w[1], engine.key.w[2], engine.key.w[3],
                                 engine.is_philox ? 1U : 0U};
  });
  module.def("distribution_named", distribution_named);
  module.def("text_purpose", [](const nb::bytes& text) { return text_purpose({text.c_str(), text.size()}); });
  module.attr("MOST_LINKS") = detail::KeyChain::MOST_LINKS;
  module.attr("MOST_ARRAYS") = detail::MOST_PARAMETERS;
  static PyMethodDef methods[] = {fast_method<false>("draw"), fast_method<true>("draw_below"), {}};
  static PyType_Slot slots[] = {{Py_tp_methods, methods}, {}};
  nb::class_<Source>(module, "Source", nb::type_slots(slots))
      .def("__init__", [](Source* self, const std::string& line,
                          unsigned threads) { new (self) Source(parse_generator(line), threads); })
      .def("with_threads", &Source::with_threads)
      .def("part", &Source::part)
      .def(
          "rows",
          [](const Source& self, Shape shape, decltype(BatchIndices::links) links, nb::object keys,
             bool are_walks, nb::object allocate) {
            return self.rows(
                {std::move(shape), std::move(links), std::move(keys), are_walks, std::move(allocate)});
          },
          "shape"_a, "links"_a, "keys"_a.none(), "are_walks"_a, "allocate"_a.none())
      .def("keys", &Source::keys)
      .def("order", &Source::order)
      .def_prop_ro("threads", &Source::threads)
      .def(
          "sample",
          [](const Source& self, uint64_t n, nb::handle size, nb::handle out) {
            return unless_exiting([&] { return self.sample(n, size, out); });
          },
          "n"_a, "size"_a.none(), "out"_a.none())
      .def(
          "sample_by_weight",
          [](const Source& self, nb::handle weights, nb::handle size) {
            return unless_exiting([&] { return self.sample_by_weight(weights, size); });
          },
          "weights"_a, "size"_a.none())
      .def(
          "categorical",
          [](const Source& self, const std::vector<nb::handle>& values, nb::handle size, nb::handle out) {
            return unless_exiting([&] { return self.categorical(values, size, out); });
          },
          "values"_a, "size"_a.none(), "out"_a.none())
      .def("bytes", &Source::bytes)
      .def("shuffle_slices", [](const Source& self, nb::handle array,
                                int axis) { unless_exiting([&] { self.shuffle_slices(array, axis); }); })
      .def("undo", [](const Source& self) { self.state().undo(); })
      .def("spawn", &Source::spawn)
      .def("split", [](const Source& self,
                       uint64_t i) { return child_of(self, [&](const auto& rng) { return rng.split(i); }); })
      .def("sub", [](const Source& self,
                     uint64_t i) { return child_of(self, [&](const auto& rng) { return rng.sub(i); }); })
      .def("share", [](const Source& self, nb::handle lock) { self.state().share(lock); })
      .def_prop_ro("capsule",
                   [](const Source& self) {
                     return checked(PyCapsule_New(self.state().later_raw_words(), CAPSULE_NAME, nullptr));
                   })
      .def("install",
           [](const Source& self, const nb::capsule& capsule) {
             *static_cast<bitgen_t*>(capsule.data(CAPSULE_NAME)) = self.state().raw_words();
           })
      .def(
          "assign",
          [](const Source& self, const std::string& line, uint64_t spawned, nb::object seed,
             nb::object sequence) {
            GeneratorState& state = self.state();
            state.assign(parse_generator(line));
            state.spawned = spawned;
            std::swap(state.seed, seed);
            std::swap(state.sequence, sequence);
          },
          "line"_a, "spawned"_a, "seed"_a.none(), "sequence"_a.none())
      .def_prop_ro("spawned", [](const Source& self) { return self.state().spawned; })
      .def_prop_rw(
          "seed", [](const Source& self) { return self.state().seed; },
          [](Source& self, nb::object seed) { self.state().seed = std::move(seed); })
      .def_prop_rw(
          "sequence", [](const Source& self) { return self.state().sequence; },
          [](Source& self, nb::object sequence) { self.state().sequence = std::move(sequence); })
      .def_prop_rw(
          "line", [](const Source& self) { return line_of(self.state().current()); },
          [](Source& self, const std::string& line) { self.state().assign(parse_generator(line)); })
      .def_prop_rw(
          "position", [](const Source& self) { return position_of(self.state().current()); },
          [](Source& self, uint64_t position) {
            require(std::visit([&](auto& rng) { return rng.set_position(position); }, self.state().current()),
                    "position must be below 2^63");
          });
}

void bind_order(nb::module_& module) {
  nb::class_<Order>(module, "Order")
      .def("at", &Order::at)
      .def("range",
           [](const Order& self, uint64_t first, int64_t step, uint64_t count) {
             return unless_exiting([&] { return self.range(first, step, count); });
           })
      .def(
          "take",
          [](const Order& self, nb::handle places, nb::handle out) {
            return unless_exiting([&] { return self.take(places, out); });
          },
          "places"_a, "out"_a.none());
}

// Each piece has floats or doubles without gaps, on the host or a card.
double exact_sum(nb::handle pieces, bool as_float, unsigned threads) {
  exact::Sum sum;
  for (const nb::handle piece : pieces) {
    const View terms(piece, false);
    if (terms.type != Type::f32 && terms.type != Type::f64) throw TypeMismatch("an exact sum takes floats");
    require(is_packed(terms.shape, terms.strides), "the array must be contiguous");
    const uint64_t n = product_of(terms.shape);
    const std::shared_ptr<Device> device =
        terms.on_host() ? cpu_device(threads, signal_poll())
                        : cuda_device(terms.ordinal, terms.own_stream.value_or(nullptr));
    run_blocking(terms.on_host() && n < QUICK_VALUES, without_gil,
                 [&] { sum += device->sum_array(terms.data, terms.type, n); });
  }
  return as_float ? sum.value<float>() : sum.value();
}

struct Replay {
  Replay(uint64_t seed, uint64_t offset, uint64_t tmax, unsigned threads)
      : state(seed, offset, tmax), host(cpu_device(threads, signal_poll())) {}

  // For a dropout, `dtype` is that of its input.
  nb::object fill(int number, nb::handle size, nb::handle dtype, nb::handle out, double a, double b,
                  int64_t lo, int64_t hi) {
    const auto kind = static_cast<TorchCall::Kind>(number);
    const bool is_mask = kind == TorchCall::dropout;
    const Extents shape(size.is_none() && out.is_none() ? nb::tuple() : size);
    Output output(out, host);
    output.open(shape, is_mask ? nb::none() : dtype,
                is_mask ? Type::boolean : (kind == TorchCall::randint ? Type::i64 : Type::f32));
    require(output.is_contiguous(), "out must be contiguous to replay PyTorch");
    const TorchCall call{kind, is_mask ? type_from(dtype) : output.type(), a, b, lo, hi};
    if (is_mask && (output.type() != Type::boolean || !is_float(call.type)))
      throw TypeMismatch("dropout is for floats, and its mask holds bools");
    return output.written_by([&] {
      run_unlocked(output.device(), state, output.size(), without_gil, [&](Device& device, TorchReplay& own) {
        replay(device, output.data(), output.size(), own, call);
        if (output.waits()) device.wait();
      });
    });
  }

  TorchReplay state;
  std::shared_ptr<Device> host;
};

void bind_replay(nb::module_& module) {
  module.def(
      "torch_tmax", [](int64_t sms, int64_t threads) { return torch_tmax(sms, threads); }, "sms"_a,
      "max_threads_per_sm"_a, "How many threads PyTorch starts at most on such a card.");
  nb::class_<Replay>(module, "Replay")
      .def(nb::init<uint64_t, uint64_t, uint64_t, unsigned>())
      .def(
          "fill",
          [](Replay& self, int kind, nb::handle size, nb::handle dtype, nb::handle out, double a, double b,
             int64_t lo, int64_t hi) {
            return unless_exiting([&] { return self.fill(kind, size, dtype, out, a, b, lo, hi); });
          },
          "kind"_a, "size"_a.none(), "dtype"_a.none(), "out"_a.none(), "a"_a = 0, "b"_a = 0, "lo"_a = 0,
          "hi"_a = 0)
      .def_prop_ro("offset", [](const Replay& self) { return self.state.offset(); });
}

}  // namespace
}  // namespace tandem::python

NB_MODULE(_native, module) {
  if (PyArray_ImportNumPyAPI() != 0) throw nanobind::python_error();
  // Other libraries keep objects past the interpreter's end, as torch.compile does with whatever it has seen.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator([](const std::exception_ptr& error, void* /*payload*/) {
    try {
      std::rethrow_exception(error);
    } catch (const tandem::runtime::TypeMismatch& mismatch) {
      PyErr_SetString(PyExc_TypeError, mismatch.what());
    }
  });
  tandem::python::bind_order(module);
  tandem::python::bind_source(module);
  tandem::python::bind_replay(module);
  tandem::python::bind_keyed(module);
  module.def("exact_sum", [](nanobind::handle pieces, bool as_float, unsigned threads) {
    return tandem::python::unless_exiting(
        [&] { return tandem::python::exact_sum(pieces, as_float, threads); });
  });
  module.attr("NumpyBase") = tandem::python::NumpyBase::make_class();
}
