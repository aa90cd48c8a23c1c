// A card makes the noise and uses it in one kernel. The host makes it for a piece of the array at a time, in
// the array's own layout, so that the loop that uses it runs straight through memory.
#include "runtime/keyed/transform.hpp"

#include <ranges>

#include "runtime/keyed/elementwise.hpp"
#include "tandem/distribution/bernoulli.hpp"
#include "tandem/distribution/uniform.hpp"

#ifdef __x86_64__
#define TANDEM_FOR_EACH_PROCESSOR [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define TANDEM_FOR_EACH_PROCESSOR
#endif

namespace tandem::runtime {
namespace {

using namespace detail;

// Its noise stays in the second cache. A smaller piece would cut the rows of a transposed array too short.
constexpr uint64_t PIECE_BYTES = 256 << 10;

struct Piece {
  const void* in;
  void* out;
  const void* noise;
  size_t count;
};

// Floats go by their bits, since a compiler does not vectorise a loop that copies structures.
template <class In, class Out, class Noise, class Function>
TANDEM_FN void apply(const Piece& piece, Function function) {
  const auto* __restrict in = static_cast<const BitsOf<In>*>(piece.in);
  const auto* __restrict noise = static_cast<const BitsOf<Noise>*>(piece.noise);
  auto* __restrict out = static_cast<BitsOf<Out>*>(piece.out);
  for (size_t i = 0, count = piece.count; i < count; ++i)
    out[i] = bit_cast<BitsOf<Out>>(function(bit_cast<In>(in[i]), static_cast<Noise>(noise[i])));
}

template <class T>
TANDEM_FN void apply_dropout(const Piece& piece, double factor) {
  apply<T, T, bool>(piece, Dropout<T>{static_cast<RealOf<T>>(factor)});
}

TANDEM_FOR_EACH_PROCESSOR void dropout_piece(const Piece& piece, Type type, double factor) {
  if (type == Type::f16) apply_dropout<half>(piece, factor);
  if (type == Type::bf16) apply_dropout<bfloat16>(piece, factor);
  if (type == Type::f32) apply_dropout<float>(piece, factor);
  if (type == Type::f64) apply_dropout<double>(piece, factor);
}

template <class To>
TANDEM_FN void apply_rounding(const Piece& piece, Type from) {
  if (from == Type::f32) apply<float, To, uint32_t>(piece, RoundStochastic<To>{});
  if (from == Type::f64) apply<double, To, uint32_t>(piece, RoundStochastic<To>{});
}

TANDEM_FOR_EACH_PROCESSOR void round_piece(const Piece& piece, Type from, Type to) {
  to == Type::f16 ? apply_rounding<half>(piece, from) : apply_rounding<bfloat16>(piece, from);
}

struct Noise {
  DistributionId distribution;
  std::span<const Argument> parameters;
  Type type;
};

struct PlacedBlock {
  KeyedBlock block;
  int64_t offset;
};

// Cuts along the axis that is slowest in memory, so that each piece is one stretch of it.
void cut(const PlacedBlock& placed, uint64_t most, std::vector<PlacedBlock>& pieces) {
  const KeyedBlock& block = placed.block;
  if (product_of(block.count) <= most) {
    pieces.push_back(placed);
    return;
  }
  const auto gap = [&](size_t i) { return block.count[i] > 1 ? block.strides[i] : 0; };
  const size_t axis = std::ranges::max(std::views::iota(size_t{0}, block.count.size()), {}, gap);
  const uint64_t step = greatest<uint64_t>(most / static_cast<uint64_t>(block.strides[axis]), 1);
  for (uint64_t first = 0; first < block.count[axis]; first += step) {
    PlacedBlock part = placed;
    part.block.start[axis] += first;
    part.block.count[axis] = least(step, block.count[axis] - first);
    part.offset += static_cast<int64_t>(first) * block.strides[axis];
    cut(part, most, pieces);
  }
}

void transform_on_host(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x, const Noise& noise,
                       const std::function<void(const Piece&)>& use) {
  std::vector<PlacedBlock> pieces;
  cut({block, 0}, PIECE_BYTES / size_of(noise.type), pieces);
  const std::shared_ptr<Device> one_thread = cpu_device(Cpu{1, call.host.instructions});
  const auto task = [&](uint64_t number) {
    auto& [piece, offset] = pieces[number];
    static thread_local std::vector<uint32_t> buffer;
    const size_t count = product_of(piece.count);
    buffer.resize(greatest(buffer.size(), divide_up<size_t>(count * size_of(noise.type), 4)));
    piece.drop_other_rows();
    draw_block(*one_thread, piece, noise.distribution, noise.parameters, false, buffer.data(), noise.type);
    use({static_cast<const char*>(x.data) + (offset * size_of(*x.type)),
         static_cast<char*>(call.out.data) + (offset * size_of(call.out.type)), buffer.data(), count});
  };
  cpu::run_tasks_if_many(call.host, pieces.size(), task);
}

template <class S, class In, class Out, class Function>
void transform_on_card(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x, const Noise& noise,
                       const Function& function) {
  using Sink = Combine<Out, typename S::value_type, Function, In>;
  static constexpr SinkKind kind = {typeid(Sink), sizeof(Sink), gpu::strip_shape<S, Sink>()};
  const Slice slice = block.slice(block.whole.size());
  const Sink sink = {static_cast<const In*>(x.data), static_cast<Out*>(call.out.data), slice.run_stride(),
                     function};
  Device& card = *call.card;
  AnyDistribution distribution = prepare({card, noise.distribution, noise.type, noise.parameters});
  const uint64_t columns = product_of(std::span(block.whole).subspan(block.key_shape.size()));
  checked_span(distribution.kind->layout, 0, columns);
  if (block.has_one_known_key()) {
    card.check();
    card.consume(distribution, Rng::from_key(*block.keys).engine(), nullptr, slice, {kind, &sink});
    return;
  }
  const RowStreams rows = {make_chain(card, {block.rows_shape(), {}, block.key_view()}, distribution.memory),
                           columns, false};
  card.consume(distribution, Rng().engine(), &rows, slice, {kind, &sink});
}

// Returns whether there is anything to do.
bool check_arrays(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x) {
  require(x.on_device == (call.card != nullptr), "tandem: x and the result must be on one device");
  require(std::ranges::equal(x.shape, block.count), "tandem: x and the result must have one shape");
  if (product_of(block.count) == 0) return false;
  for (size_t i = 0; i < x.shape.size(); ++i) {
    require(x.shape[i] == 1 || (x.strides[i] == block.strides[i] && x.strides[i] > 0),
            "tandem: x and the result must have one layout");
  }
  const Slice slice = block.slice(block.whole.size());
  require(slice.extent().second == slice.size(), "tandem: x must have no gaps");
  check_no_overlap(x.memory(), extent_of(call.out.data, slice, call.out.type));
  return true;
}

}  // namespace

void check_dropout(Type type, double p) {
  if (!is_float(type)) throw TypeMismatch("tandem: dropout takes floats");
  require(p >= 0 && p <= 1, "tandem: dropout's p must be from 0 to 1");
}

void check_rounding(Type to) {
  if (to != Type::f16 && to != Type::bf16)
    throw TypeMismatch("tandem: round_stochastic gives float16 or bfloat16");
}

void dropout(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x, double p) {
  const Type type = call.out.type;
  check_dropout(type, p);
  if (x.type != type) throw TypeMismatch("tandem: dropout keeps the type of x");
  if (!check_arrays(call, block, x)) return;
  static const DistributionId bernoulli = distribution_named("bernoulli");
  const Argument kept = Number(1 - p);
  const Noise noise = {bernoulli, {&kept, 1}, Type::boolean};
  const double factor = 1 / (1 - p);
  if (call.card == nullptr) {
    transform_on_host(call, block, x, noise, [&](const Piece& each) { dropout_piece(each, type, factor); });
    return;
  }
  with_float_type(type, [&]<class T>(T /*value*/) {
    transform_on_card<BernoulliSampler<Rounded<double>>, T, T>(call, block, x, noise,
                                                               Dropout<T>{static_cast<RealOf<T>>(factor)});
  });
}

void round_stochastic(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x) {
  const Type from = x.type.value_or(Type::boolean);
  const Type to = call.out.type;
  check_rounding(to);
  if (from != Type::f32 && from != Type::f64)
    throw TypeMismatch("tandem: round_stochastic takes float32 or float64");
  if (!check_arrays(call, block, x)) return;
  static const DistributionId standard = distribution_named("standard");
  const Noise noise = {standard, {}, Type::u32};
  if (call.card == nullptr) {
    transform_on_host(call, block, x, noise, [&](const Piece& each) { round_piece(each, from, to); });
    return;
  }
  const auto run = [&]<class To>(To /*value*/) {
    from == Type::f32
        ? transform_on_card<Standard<uint32_t>, float, To>(call, block, x, noise, RoundStochastic<To>{})
        : transform_on_card<Standard<uint32_t>, double, To>(call, block, x, noise, RoundStochastic<To>{});
  };
  to == Type::f16 ? run(half{}) : run(bfloat16{});
}

}  // namespace tandem::runtime
