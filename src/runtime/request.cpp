#include "runtime/request.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "tandem/fill/weighted_sample.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

bool is_array(const Argument& argument) { return std::holds_alternative<ArrayView>(argument); }

// NumPy asks for no valid range of integers where it draws none. Empty arrays of parameters have nothing to
// check either.
bool has_nothing_to_prepare(const Request& request) {
  const Metadata& metadata = metadata_of(request.distribution);
  if (request.whole_size() != 0 || variant_of(request.distribution, request.type).build != nullptr)
    return false;
  for (const Argument& argument : request.parameters) {
    if (is_array(argument)) check_broadcast(std::get<ArrayView>(argument), request.shape);
  }
  return metadata.parameters[0].type == ParameterType::output ||
         std::ranges::any_of(request.parameters, is_array);
}

// `rows` is null unless the request has some.
void fill(const Request& request, const AnyDistribution& distribution, const RowStreams* rows,
          AnyGenerator& rng, Unlock unlock) {
  run_unlocked(request.device, rng, request.size(), unlock, [&](Device& device, AnyGenerator& own) {
    if (rows != nullptr) {
      device.fill_rows(request.out,
                       request.slice != nullptr ? *request.slice : Slice(request.size(), 0, request.size()),
                       *rows, own, distribution);
    } else if (request.slice != nullptr) {
      device.fill_slice(request.out, *request.slice, own, distribution);
    } else {
      device.fill(request.out, request.whole_size(), own, distribution);
    }
    if (request.waits) device.wait();
  });
}

}  // namespace

uint64_t entries_in(std::span<const Argument> arguments) {
  uint64_t entries = 1;
  for (const Argument& argument : arguments) {
    if (is_array(argument)) entries *= least(std::get<ArrayView>(argument).distinct_size(), QUICK_VALUES);
  }
  return entries;
}

void run_blocking(bool quick, Unlock unlock, const std::function<void()>& work) {
  quick || unlock == nullptr ? work() : unlock(work);
}

uint64_t product_of(std::span<const uint64_t> extents) {
  uint64_t product = 1;
  bool overflows = false;
  for (const uint64_t extent : extents) {
    if (extent == 0) return 0;
    overflows = __builtin_mul_overflow(product, extent, &product) || overflows;
  }
  require<std::length_error>(!overflows, "tandem: the shape has 2^64 elements or more");
  return product;
}

Slice::Steps packed_strides(std::span<const uint64_t> shape) {
  Slice::Steps strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;) strides[i - 1] = static_cast<int64_t>(strides[i] * shape[i]);
  return strides;
}

bool is_packed(std::span<const uint64_t> shape, std::span<const int64_t> strides) {
  uint64_t packed = 1;
  for (size_t i = shape.size(); i-- > 0; packed *= shape[i]) {
    if (shape[i] > 1 && strides[i] != static_cast<int64_t>(packed)) return product_of(shape) == 0;
  }
  return true;
}

Slice block_of(std::span<const uint64_t> whole, std::span<const uint64_t> start,
               std::span<const uint64_t> count, std::span<const int64_t> strides) {
  const uint64_t size = product_of(whole);
  if (product_of(count.first(whole.size())) == 0) return {size, 0, 0};
  Shape extents;
  Shape firsts;
  Shape counts;
  Slice::Steps steps;
  for (size_t i = 0; i < whole.size(); ++i) {
    if (whole[i] == 1) continue;
    if (steps.empty() || count[i] != whole[i] ||
        steps.back() != strides[i] * static_cast<int64_t>(count[i])) {
      extents.push_back(1);
      firsts.push_back(0);
      counts.push_back(1);
      steps.push_back(0);
    }
    extents.back() *= whole[i];
    firsts.back() = (firsts.back() * whole[i]) + start[i];
    counts.back() *= count[i];
    steps.back() = strides[i];
  }
  return Slice(extents, firsts, counts).into(steps);
}

uint64_t Request::whole_size() const { return product_of(shape); }

void draw(const Request& request, AnyGenerator& rng, Unlock unlock) {
  if (has_nothing_to_prepare(request)) return;
  const bool copies = request.rows != nullptr ||
                      variant_of(request.distribution, request.type).build != nullptr ||
                      std::ranges::any_of(request.parameters, is_array);
  if (!copies) {
    fill(request, prepare(request), nullptr, rng, unlock);
    return;
  }

  // Copies to and from a device wait for its stream, and so does freeing them. The stream may be waiting for
  // the lock.
  const bool on_host = request.device.is_host();
  AnyDistribution distribution;
  std::optional<RowStreams> rows;
  const uint64_t entries =
      entries_in(request.parameters) + (request.rows != nullptr ? product_of(request.rows->shape) : 0);
  run_blocking(on_host && entries < QUICK_VALUES, unlock, [&] {
    AnyDistribution prepared = prepare(request);
    if (request.rows != nullptr) {
      rows.emplace(make_chain(request.device, *request.rows, prepared.memory),
                   product_of(request.shape.subspan(request.rows->shape.size())), request.rows->are_walks);
    }
    distribution = std::move(prepared);
  });
  run_then_free(
      on_host || distribution.memory.empty(), unlock,
      [&] { fill(request, distribution, rows ? &*rows : nullptr, rng, unlock); },
      [&] { distribution.memory.clear(); });
}

void draw_weighted_sample(Device& host, const ArrayView& weights, int64_t* out, uint64_t k, AnyGenerator& rng,
                          Unlock unlock) {
  const AnyDistribution gumbel = parse_distribution(host, "gumbel f64");
  std::optional<WeightedSample> sample;
  std::vector<double> numbers;
  run_blocking(weights.distinct_size() < QUICK_VALUES, unlock, [&] {
    numbers = weights_of(variant_of(distribution_named("choice"), Type::u32), weights);
    sample.emplace(numbers, k);
  });
  run_unlocked(host, rng, numbers.size(), unlock, [&](Device& device, AnyGenerator& own) {
    if (&device != &host) {
      device.fill(numbers.data(), numbers.size(), own, gumbel);
      return;
    }
    AnyGenerator moved = own;
    const auto draw_noise = [&](double* noise, size_t count) {
      if (host.poll() != nullptr) (*host.poll())();
      host.fill(noise, count, moved, gumbel);
    };
    sample->take(draw_noise, out);
    own = moved;
  });
}

std::vector<Argument> parse_arguments(std::span<const std::string> words) {
  std::vector<Argument> arguments;
  for (const std::string& word : words) {
    const std::optional<Number> number = Number::parse(word);
    if (!number) throw std::invalid_argument("tandem: '" + word + "' is not a number");
    arguments.emplace_back(*number);
  }
  return arguments;
}

AnyDistribution parse_distribution(Device& device, const std::string& words) {
  std::istringstream in(words);
  std::string name;
  std::string type;
  in >> name >> type;
  const std::vector<Argument> arguments =
      parse_arguments(std::vector(std::istream_iterator<std::string>(in), {}));
  return prepare({device, distribution_named(name), type_named(type), arguments});
}

}  // namespace tandem::runtime
