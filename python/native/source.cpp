#include "source.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <ranges>

#include "gil.hpp"
#include "numpy_conventions.hpp"
#include "parameter.hpp"
#include "runtime/saved_state.hpp"
#include "runtime/tokens.hpp"
#include "slices.hpp"
#include "tandem/cpu/rows.hpp"

namespace tandem::python {
namespace {

using detail::MOST_PARAMETERS;
using detail::ParameterType;

constexpr size_t FIXED_ARGUMENTS = 4;  // of a draw, before its parameters

// Makes a fill come after whatever wrote an array that it reads. It returns whether the call must then wait
// for the fill: an array whose library is on another stream may be changed or freed as soon as the call
// returns.
bool order_before(const View& array, const Output& output) {
  if (array.on_host() || output.view() == nullptr || output.view()->on_host()) return false;
  require(array.ordinal == output.view()->ordinal,
          "a parameter or an array of indices is on another card than out");
  if (array.own_stream == output.stream()) return false;
  if (!array.own_stream) return true;  // DLPack has made the output's stream wait
  const std::shared_ptr<Device> writer = cuda_device(array.ordinal, *array.own_stream);
  writer->check();
  output.device().check();
  without_gil([&] { writer->wait(); });
  return true;
}

// A call's parameters as the run-time layer takes them.
class Parameters {
 public:
  Parameters(std::span<PyObject* const> values, const detail::Metadata& metadata, const Output& output,
             bool may_be_captured)
      : count_(values.size()) {
    for (size_t k = 0; k < count_; ++k) {
      if (const std::optional<Number> number = number_of(values[k])) {
        arguments_[k] = *number;
        continue;
      }
      // Before another library touches a stream that may be capturing.
      if (!may_be_captured) output.device().check();
      const ParameterType type = metadata.parameters[k].type;
      const ArrayParameter& array = *arrays_.emplace_back(std::make_unique<ArrayParameter>(
          values[k], type == ParameterType::output || type == ParameterType::uint64, output.stream()));
      arguments_[k] = array.argument();
      if (array.on_card() != nullptr && order_before(*array.on_card(), output)) need_waiting_ = true;
    }
  }

  std::span<const Argument> arguments() const { return {arguments_.data(), count_}; }
  bool has_arrays() const { return !arrays_.empty(); }
  bool need_waiting() const { return need_waiting_; }

 private:
  std::array<Argument, MOST_PARAMETERS> arguments_;
  size_t count_;
  std::vector<std::unique_ptr<ArrayParameter>> arrays_;
  bool need_waiting_ = false;
};

// For all of the output, without gaps, from one stream.
Request request_for(DistributionId id, const Parameters& parameters, bool excludes_last,
                    const Output& output) {
  return {.device = output.device(),
          .distribution = id,
          .type = output.type(),
          .parameters = parameters.arguments(),
          .excludes_last = excludes_last,
          .out = output.data(),
          .shape = output.shape(),
          .waits = output.waits() || parameters.need_waiting()};
}

}  // namespace

Source::Source(const AnyGenerator& rng, unsigned threads)
    : state_(std::make_shared<GeneratorState>(rng)),
      host_(cpu_device(threads, signal_poll())),
      threads_(threads) {}

Source Source::with_threads(unsigned threads) const {
  Source other = *this;
  other.host_ = cpu_device(threads, signal_poll());
  other.threads_ = threads;
  return other;
}

Source Source::child(const AnyGenerator& rng) const {
  Source other;
  other.state_ = std::make_shared<GeneratorState>(rng);
  other.host_ = host_;
  other.threads_ = threads_;
  return other;
}

Source Source::part(const Shape& whole, const Shape& start, const Shape& count, const Slice::Steps& step,
                    const Shape& shape) const {
  Source other = *this;
  other.block_ = std::make_shared<const Block>(whole, count, shape, Slice(whole, start, count, step));
  return other;
}

template <class Draw>
nb::object Source::recorded(Output& output, const Draw& draw) const {
  return output.written_by([&] { state_->draw(draw); });
}

nb::object Source::serve(const Request& request, Output& output) const {
  try {
    return recorded(output, [&](AnyGenerator& rng, Unlock unlock) { runtime::draw(request, rng, unlock); });
  } catch (const std::invalid_argument& refusal) {
    throw_as_numpy(refusal, request);
    throw;
  }
}

nb::object Source::draw(std::span<PyObject* const> arguments, bool excludes_last) const {
  require(arguments.size() >= FIXED_ARGUMENTS && arguments.size() <= FIXED_ARGUMENTS + MOST_PARAMETERS,
          "draw takes from 4 to 8 arguments");
  const auto id = nb::cast<DistributionId>(nb::handle(arguments[0]));
  if (batch_) return draw_rows(id, arguments, excludes_last);
  const detail::Metadata& metadata = metadata_of(id);
  Extents shape(arguments[1]);
  Output output(arguments[3], host_);
  const Parameters parameters(arguments.subspan(FIXED_ARGUMENTS), metadata, output, false);

  if (block_) {
    if (shape.is_set() && !std::ranges::equal(shape.get(), block_->shape))
      throw std::invalid_argument("this part has the shape " + text_of(block_->shape) + ", not " +
                                  text_of(shape.get()));
    shape = Extents(block_->shape);
  } else if (parameters.has_arrays() && !shape.is_set() && output.view() == nullptr &&
             metadata.parameters[0].type != ParameterType::weights) {
    if (const std::optional<Shape> joint = broadcast_shape(parameters.arguments())) shape = Extents(*joint);
  }
  output.open(shape, arguments[2], usual_type(id));
  if (gives_numpy_scalar(id, arguments[2])) output.give_numpy_scalar();

  std::unique_ptr<Slice> slice;
  if (block_) {
    slice = std::make_unique<Slice>(output.lay(block_->slice, block_->count));
  } else if (!output.is_contiguous()) {
    slice = std::make_unique<Slice>(output.as_slice());
  }
  Request request = request_for(id, parameters, excludes_last, output);
  if (block_) request.shape = block_->whole;
  request.slice = slice.get();
  return serve(request, output);
}

nb::object Source::draw_rows(DistributionId id, std::span<PyObject* const> arguments,
                             bool excludes_last) const {
  const Extents size(arguments[1]);
  const nb::handle dtype = arguments[2];
  nb::object out = nb::borrow(arguments[3]);
  Shape whole = batch_->shape;
  std::ranges::copy(size.get(), std::back_inserter(whole));
  require(whole.size() <= NPY_MAXDIMS, "the result has more than 64 axes");
  const bool has_shape = size.is_set() || out.is_none();
  if (out.is_none() && !batch_->allocate.is_none()) {
    const Type type = dtype.is_none() ? usual_type(id) : type_from(dtype);
    out = batch_->allocate(nb::tuple(nb::cast(whole)), TYPES[static_cast<size_t>(type)].numpy_name);
  }
  Output output(out, host_);
  const Extents shape = has_shape ? Extents(whole) : Extents();
  output.open(shape, dtype, usual_type(id));
  if (!std::ranges::equal(output.shape() | std::views::take(batch_->shape.size()), batch_->shape)) {
    throw std::invalid_argument("out has the shape " + text_of(output.shape()) +
                                ", which does not start with the indices' shape " + text_of(batch_->shape));
  }

  const Parameters parameters(arguments.subspan(FIXED_ARGUMENTS), metadata_of(id), output,
                              !batch_->allocate.is_none());
  const ViewedRows rows(*batch_, output.stream());
  Request request = request_for(id, parameters, excludes_last, output);
  request.rows = &rows.rows();
  for (const View& indices : rows.views()) request.waits = order_before(indices, output) || request.waits;
  std::optional<Slice> slice;
  if (!output.is_contiguous()) request.slice = &slice.emplace(output.as_slice());
  return serve(request, output);
}

nb::object Source::categorical(const std::vector<nb::handle>& values, nb::handle size, nb::handle out) const {
  const Extents shape(size);
  Output output(out, host_);
  output.open(shape, nb::none(), Type::i64);
  std::deque<ArrayParameter> arrays;
  std::vector<Argument> arguments;
  Request request = {output.device(), 0, output.type(), {}, false, output.data(), output.shape()};
  request.waits = output.waits();
  if (!batch_) output.device().check();  // before another library touches a stream that may be capturing
  for (const nb::handle value : values) {
    const std::optional<Number> number = number_of(value);
    const ArrayParameter* array = number ? nullptr : &arrays.emplace_back(value, false, output.stream());
    arguments.push_back(number ? Argument(*number) : array->argument());
    if (array != nullptr && array->on_card() != nullptr && order_before(*array->on_card(), output))
      request.waits = true;
  }
  request.parameters = arguments;

  std::optional<ViewedRows> rows;
  if (batch_) {
    require(std::ranges::equal(output.shape() | std::views::take(batch_->shape.size()), batch_->shape),
            "the tokens' shape does not start with that of the indices");
    request.rows = &rows.emplace(*batch_, output.stream()).rows();
    for (const View& indices : rows->views()) request.waits = order_before(indices, output) || request.waits;
  }
  std::optional<Slice> slice;
  if (!output.is_contiguous()) request.slice = &slice.emplace(output.as_slice());
  return recorded(output, [&](AnyGenerator& rng, Unlock unlock) { draw_tokens(request, rng, unlock); });
}

Source Source::rows(BatchIndices batch) const {
  Source other = child(state_->keyed());
  move_to(other.state_->current(), 0);
  other.batch_ = std::make_shared<const BatchIndices>(std::move(batch));
  return other;
}

nb::object Source::keys() const {
  require(batch_ && batch_->shape.size() < NPY_MAXDIMS, "only a batch of up to 63 axes has keys");
  Shape words = batch_->shape;
  words.push_back(4);
  const Extents shape(words);
  Output output(nb::none(), host_);
  output.open(shape, nb::none(), Type::u32);
  const ViewedRows rows(*batch_, nullptr);
  std::vector<std::shared_ptr<const void>> no_copies;
  return output.written_by([&] {
    detail::cpu::store_keys(Cpu{}, engine_of(state_->keyed()), make_chain(*host_, rows.rows(), no_copies),
                            static_cast<Key*>(output.data()));
  });
}

std::pair<std::string, Order> Source::order(uint64_t n) const {
  AnyGenerator& rng = state_->begin_turn();
  std::string line = line_of(rng);
  return {std::move(line), Order(draw_permutation(*host_, n, rng), host_)};
}

nb::object Source::sample(uint64_t n, nb::handle size, nb::handle out) const {
  const Extents shape(size);
  Output output(out, host_);
  output.open(shape, nb::none(), Type::i64);
  require(output.is_contiguous(), "out must be contiguous for a permutation");
  if (output.size() > n)
    throw std::invalid_argument("cannot take " + std::to_string(output.size()) +
                                " different entries from a population of " + std::to_string(n));
  return recorded(output, [&](AnyGenerator& rng, Unlock unlock) {
    run_unlocked(output.device(), rng, output.size(), unlock, [&](Device& device, AnyGenerator& own) {
      device.fill_sample(output.data(), output.type(), output.size(), n, own);
      if (output.waits()) device.wait();
    });
  });
}

void Source::shuffle_slices(nb::handle array, int axis) const {
  state_->draw(
      [&](AnyGenerator& rng, Unlock unlock) { python::shuffle_slices(array, axis, *host_, rng, unlock); });
}

nb::object Source::sample_by_weight(nb::handle weights, nb::handle size) const {
  const ArrayParameter list(weights, false, nullptr);
  const Argument argument = list.argument();
  require(std::holds_alternative<ArrayView>(argument), "p must be a list");
  const Extents shape(size);
  Output output(nb::none(), host_);
  output.open(shape, nb::none(), Type::i64);
  return recorded(output, [&](AnyGenerator& rng, Unlock unlock) {
    draw_weighted_sample(output.device(), std::get<ArrayView>(argument), static_cast<int64_t*>(output.data()),
                         output.size(), rng, unlock);
  });
}

nb::object Source::bytes(uint64_t length) const {
  nb::object result = checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(length)));
  state_->draw([&](AnyGenerator& rng, Unlock unlock) {
    runtime::draw({.device = *host_,
                   .distribution = distribution_named("standard"),
                   .type = Type::u8,
                   .parameters = {},
                   .out = PyBytes_AS_STRING(result.ptr()),
                   .shape = {&length, 1}},
                  rng, unlock);
  });
  return result;
}

std::vector<Source> Source::spawn(uint64_t count) const {
  const AnyGenerator& current = state_->current();
  require(count <= ~state_->spawned, "a generator has fewer than 2^64 children");
  std::vector<Source> children;
  children.reserve(count);
  std::visit(
      [&](const auto& rng) {
        const auto parent = rng.sub(PURPOSE_SPAWN);
        for (uint64_t i = 0; i < count; ++i) children.push_back(child(parent.split(state_->spawned + i)));
      },
      current);
  state_->spawned += count;
  return children;
}

}  // namespace tandem::python
