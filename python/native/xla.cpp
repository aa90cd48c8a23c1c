// `run_keyed` as a foreign function of XLA. Its interface is a header alone, so nothing of JAX is linked.
//
// tandem_random/jax/_call.py makes the calls. The operands are the key, the arrays among the arguments, and
// for a shard its number along each axis. The attribute `call` has the name and a word for each argument: a
// number, or "array". The attribute `whole` is empty, or for a shard the whole array's shape.
#include <xla/ffi/api/ffi.h>

#include <deque>
#include <ranges>

#include "runtime/keyed/keyed.hpp"

namespace tandem::python {
namespace {

using namespace runtime;
namespace ffi = xla::ffi;

Type type_of_xla(ffi::DataType type) {
  using enum ffi::DataType;
  // In the order of `Type`.
  constexpr std::array types = {PRED, U8, U16, U32, U64, S8, S16, S32, S64, F16, BF16, F32, F64};
  const auto* const found = std::ranges::find(types, type);
  if (found == types.end())
    throw TypeMismatch("tandem: arrays hold bools, integers or floats of 8 to 64 bits");
  return static_cast<Type>(found - types.begin());
}

struct Buffer {
  Buffer(const ffi::AnyBuffer& buffer, bool on_card)
      : data(buffer.untyped_data()),
        type(type_of_xla(buffer.element_type())),
        shape(buffer.dimensions().begin(), buffer.dimensions().end()),
        strides(packed_strides(shape)),
        on_card(on_card) {}

  ArrayView view() const { return {data, type, shape, strides, on_card}; }

  void* data;
  Type type;
  Shape shape;
  Slice::Steps strides;
  bool on_card;
};

// XLA tells a shard its place only in an array, so on a card this waits for the stream.
Shape start_of_shard(const Buffer& numbers, std::span<const uint64_t> count, Device* card) {
  detail::require(numbers.type == Type::u32 && product_of(numbers.shape) >= count.size(),
                  "tandem: a shard needs its number along each axis");
  std::vector<uint32_t> copy(count.size());
  (card != nullptr ? *card : dry_run()).copy(copy.data(), numbers.data, sizeof(uint32_t) * copy.size());
  Shape start(count.size());
  std::ranges::transform(copy, count, start.begin(), std::multiplies());
  return start;
}

void serve(Device* card, const ffi::RemainingArgs& operands, const ffi::AnyBuffer& result,
           std::string_view call, std::span<const int64_t> whole) {
  std::deque<Buffer> buffers;
  const auto next_operand = [&]() -> const Buffer& {
    const auto operand = operands.get<ffi::AnyBuffer>(buffers.size());
    detail::require(operand.has_value(), "tandem: an operand is missing");
    return buffers.emplace_back(*operand, card != nullptr);
  };
  const ArrayView keys = next_operand().view();
  std::vector<Argument> arguments;
  for (const auto word : call | std::views::split(' ') | std::views::drop(1)) {
    const std::optional<Number> number = Number::parse(std::string_view(word));
    arguments.push_back(number ? Argument(*number) : Argument(next_operand().view()));
  }
  const Buffer out(result, card != nullptr);
  detail::require(whole.size() <= out.shape.size(), "tandem: a shard has the axes of its whole array");
  run_keyed({.name = call.substr(0, call.find(' ')),
             .keys = keys,
             .arguments = arguments,
             .out = {out.data, out.type, out.shape, out.strides},
             .whole = Shape(whole.begin(), whole.end()),
             .start = whole.empty()
                          ? Shape()
                          : start_of_shard(next_operand(), std::span(out.shape).last(whole.size()), card),
             .card = card,
             .host = {}});
}

ffi::Error handle(std::optional<void*> stream, ffi::RemainingArgs operands,
                  ffi::Result<ffi::AnyBuffer> result, std::string_view call, ffi::Span<const int64_t> whole) {
  try {
    const std::shared_ptr<Device> card =
        stream ? cuda_device(std::nullopt, *stream, /*trusts_pointers=*/true) : nullptr;
    serve(card.get(), operands, *result, call, {whole.begin(), whole.size()});
    return ffi::Error::Success();
  } catch (const std::logic_error& refusal) {
    return ffi::Error::InvalidArgument(refusal.what());
  } catch (const std::exception& failure) {
    return ffi::Error::Internal(failure.what());
  }
}

template <class Binding>
auto with_operands(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .template Ret<ffi::AnyBuffer>()
      .template Attr<std::string_view>("call")
      .template Attr<ffi::Span<const int64_t>>("whole");
}

XLA_FFI_DEFINE_HANDLER(ON_HOST, std::bind_front(handle, std::nullopt), with_operands(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(ON_CARD, handle, with_operands(ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>()));

}  // namespace

void* xla_handler(bool on_card) { return reinterpret_cast<void*>(on_card ? ON_CARD : ON_HOST); }

}  // namespace tandem::python
