#include <cfenv>

#include "runtime/keyed/items.hpp"
#include "runtime/keyed/transform.hpp"
#include "runtime/tokens.hpp"
#include "tandem/cpu/rows.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

// XLA runs its CPU code with subnormals flushed to zero, and PyTorch does if asked. A card does not.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    fegetmode(&saved_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { fesetmode(&saved_); }

 private:
  femode_t saved_;
};

template <class Kind>
const Kind& argument(std::span<const Argument> arguments, size_t k) {
  const Kind* value = k < arguments.size() ? std::get_if<Kind>(&arguments[k]) : nullptr;
  if (value == nullptr) throw TypeMismatch("tandem: an argument is missing, or has the wrong kind");
  return *value;
}

uint64_t bits_of(const Number& number) {
  const std::optional<Int128> whole = number.whole();
  if (!whole) throw TypeMismatch("tandem: " + number.text() + " is not an integer");
  return static_cast<uint64_t>(*whole);
}

void require_whole_and_packed(const KeyedBlock& block) {
  require(block.is_whole_and_packed(), "tandem: keys and samples go to a whole array without gaps");
}

void derive_children(Device& device, const KeyedCall& call, const KeyedBlock& block) {
  require_whole_and_packed(block);
  require(size_of(call.out.type) == 4 && block.whole.size() == block.key_shape.size() + 1 &&
              block.whole.back() == 4,
          "tandem: a key has four 32-bit words along its last axis");
  Rows::Link link = {uint64_t{0}, call.name == "sub"};
  if (call.arguments.size() == 1 && std::holds_alternative<ArrayView>(call.arguments[0])) {
    link.index = argument<ArrayView>(call.arguments, 0);
  } else {
    link.index = bits_of(argument<Number>(call.arguments, 0));
  }
  std::vector<std::shared_ptr<const void>> copies;
  // One key on the host is the parent of all, and need not be read for each.
  const bool is_parent = device.is_host() && product_of(block.key_shape) == 1;
  const std::optional<ArrayView> keys = is_parent ? std::nullopt : std::optional(block.key_view());
  const KeyChain chain = make_chain(device, {block.rows_shape(), {&link, 1}, keys}, copies);
  auto* out = static_cast<Key*>(call.out.data);
  if (device.is_host()) {
    cpu::store_keys(call.host, Rng::from_key(is_parent ? *block.keys : Key{}).engine(), chain, out);
    return;
  }
  if (chain.arrays.count != 0) Backend<Device*>::each(&device, chain.arrays.count, ChildKeys{out, chain}, {});
}

void draw_samples(Device& device, const KeyedCall& call, const KeyedBlock& block) {
  require_whole_and_packed(block);
  require(block.whole.size() > block.key_shape.size(), "tandem: a sample needs an axis");
  const uint64_t n = bits_of(argument<Number>(call.arguments, 0));
  const uint64_t k = block.whole.back();
  // It checks `k`, `n` and the type.
  AnyGenerator rng;
  dry_run().fill_sample(call.out.data, call.out.type, product_of(block.whole) == 0 ? 0 : k, n, rng);
  if (product_of(block.whole) == 0) return;

  const uint64_t keys = product_of(block.rows_shape());
  const uint64_t per_key = product_of(block.whole) / k / keys;
  if (block.keys_on_card) {
    require(product_of(block.key_shape) == keys, "tandem: each row of samples needs a key of its own");
    const auto run = [&]<class T>(T* out) {
      const KeyedSamples<T> kernel = {out, block.keys, per_key, k, n};
      Backend<Device*>::each(&device, keys * kernel.threads_per_key(), kernel, {});
    };
    size_of(call.out.type) == 4 ? run(static_cast<uint32_t*>(call.out.data))
                                : run(static_cast<uint64_t*>(call.out.data));
    return;
  }
  for (uint64_t i = 0; i < keys * per_key; ++i) {
    if (i % per_key == 0) rng = Rng::from_key(block.key_of(i / per_key));
    device.fill_sample(static_cast<char*>(call.out.data) + (i * k * size_of(call.out.type)), call.out.type, k,
                       n, rng);
  }
}

// The one list that all rows share, on the host. Batching may have put axes of length 1 before it.
ArrayView shared_weights(Device& device, const KeyedCall& call, std::shared_ptr<const void>& copy) {
  ArrayView weights = argument<ArrayView>(call.arguments, 0);
  require(!weights.shape.empty() && product_of(weights.shape) == weights.shape.back(),
          "tandem: p must be one list, which all rows share");
  weights.shape = weights.shape.last(1);
  weights.strides = weights.strides.last(1);
  if (weights.on_device)
    copy = download(device, {variant_of(distribution_named("choice"), Type::u32), 0}, weights);
  return weights;
}

void draw_weighted_samples(Device& device, const KeyedCall& call, const KeyedBlock& block) {
  require(device.is_host(), "tandem: a weighted sample without replacement is drawn on the CPU only");
  require_whole_and_packed(block);
  require(call.out.type == Type::i64 && block.whole.size() == block.key_shape.size() + 1,
          "tandem: a weighted sample is one list of int64");
  std::shared_ptr<const void> copy;
  const ArrayView weights = shared_weights(device, call, copy);
  const uint64_t k = block.whole.back();
  for (uint64_t row = 0; row < product_of(block.rows_shape()); ++row) {
    AnyGenerator rng = Rng::from_key(block.key_of(row));
    draw_weighted_sample(device, weights, static_cast<int64_t*>(call.out.data) + (row * k), k, rng);
  }
}

DistributionId distribution_for(std::string_view name) {
  return distribution_named(name == "integers" ? "uniform_int" : name);
}

void draw_distribution(Device& device, const KeyedCall& call, KeyedBlock& block) {
  std::shared_ptr<const void> copy;
  Argument weights;
  std::span<const Argument> parameters = call.arguments;
  if (call.name == "choice") {
    weights = shared_weights(device, call, copy);
    parameters = {&weights, 1};
  }
  // Arrays of parameters are laid over all the rows.
  if (call.name == "choice" || !broadcast_shape(parameters)) block.drop_other_rows();
  draw_block(device, block, distribution_for(call.name), parameters, call.name == "integers", call.out.data,
             call.out.type);
}

}  // namespace

void run_keyed(const KeyedCall& call) {
  const DefaultArithmetic arithmetic;
  KeyedBlock block(call);
  const std::shared_ptr<Device> host = call.card == nullptr ? cpu_device(call.host) : nullptr;
  Device& device = call.card == nullptr ? *host : *call.card;
  if (call.name == "dropout") {
    dropout(call, block, argument<ArrayView>(call.arguments, 0),
            argument<Number>(call.arguments, 1).real<double>());
  } else if (call.name == "round_stochastic") {
    round_stochastic(call, block, argument<ArrayView>(call.arguments, 0));
  } else if (call.name == "split" || call.name == "sub") {
    derive_children(device, call, block);
  } else if (call.name == "sample") {
    draw_samples(device, call, block);
  } else if (call.name == "weighted_sample") {
    draw_weighted_samples(device, call, block);
  } else if (call.name == "categorical") {
    serve_block(block, {device, 0, call.out.type, call.arguments, false, call.out.data, block.whole},
                draw_tokens);
  } else {
    draw_distribution(device, call, block);
  }
}

void check_keyed(std::string_view name, Type type, std::span<const std::optional<Number>> known) {
  if (name == "dropout") {
    check_dropout(type, known.empty() ? 0 : known[0].value_or(0).real<double>());
    return;
  }
  if (name == "round_stochastic") {
    check_rounding(type);
    return;
  }
  if (name == "split" || name == "sub" || name.ends_with("sample")) return;
  std::vector<Argument> numbers;
  for (unsigned k = 0; k < known.size(); ++k) {
    const std::optional<Number>& number = known[k];
    if (!number) continue;
    if (name == "categorical" && k != 0) check_sampling_option(k - 1, *number);
    numbers.emplace_back(*number);
  }
  if (name == "categorical") return;
  const DistributionId id = distribution_for(name);
  variant_of(id, type);
  if (numbers.size() == known.size()) prepare({dry_run(), id, type, numbers, name == "integers"});
}

}  // namespace tandem::runtime
