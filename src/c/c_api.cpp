// The functions of tandem/c_api.h that do not depend on a distribution. The build generates the others.
#include "tandem/c_api.h"

#include <algorithm>
#include <cstring>

#include "runtime/request.hpp"
#include "runtime/saved_state.hpp"
#include "runtime/tokens.hpp"

namespace tandem::runtime {
namespace {

using detail::require;

// A plain array, so that reporting an error cannot fail.
thread_local char last_error[1024];

// No exception may reach C.
template <class Work>
int guarded(const Work& work) noexcept {
  try {
    work();
    return 0;
  } catch (const std::exception& error) {
    return tandem_refuse(error.what());
  }
}

AnyGenerator generator_of(const tandem_rng* rng) {
  require(rng != nullptr, "tandem: rng is null");
  const Key key = std::bit_cast<Key>(rng->key);
  if (rng->engine == TANDEM_ENGINE_PHILOX4X32) {
    require(rng->chunk_length == 0, "tandem: Philox has no chunk length");
    return detail::Access::make<Philox>({key}, rng->position);
  }
  require(rng->engine == TANDEM_ENGINE_TANDEM8X32,
          "tandem: rng has not been seeded, or comes from one that was not valid");
  return detail::Access::make<Rng>(Rng::from_key(key, 0, rng->chunk_length).engine(), rng->position);
}

tandem_rng struct_of(const AnyGenerator& rng) {
  const detail::AnyEngine engine = engine_of(rng);
  const auto& [a, b, c, d] = engine.key.w;
  if (engine.is_philox) return {{a, b, c, d}, position_of(rng), 0, TANDEM_ENGINE_PHILOX4X32};
  return {{a, b, c, d}, position_of(rng), detail::chunk_length_of(engine), TANDEM_ENGINE_TANDEM8X32};
}

// Runs `work(generator)`, and stores the generator if it succeeds.
template <class Work>
int with_generator(tandem_rng* rng, const Work& work) {
  return guarded([&] {
    // The struct has no room for the current block and row, which make a run of short fills several times as
    // fast. So each thread keeps those of the generator that it used last.
    thread_local std::optional<AnyGenerator> last;
    AnyGenerator own = generator_of(rng);
    if (last == own) own = *last;
    work(own);
    *rng = struct_of(own);
    last = own;
  });
}

template <class Make>
tandem_rng child_of(const tandem_rng* rng, const Make& make) {
  tandem_rng child{};
  guarded([&] {
    child = std::visit([&](const auto& parent) { return struct_of(make(parent)); }, generator_of(rng));
  });
  return child;
}

std::shared_ptr<Device> device_of(const tandem_where* where) {
  if (where == nullptr || where->device == TANDEM_ON_CPU)
    return cpu_device(where == nullptr ? 0 : where->threads);
  require(where->device == TANDEM_ON_CUDA,
          "tandem: where names no device; make it with tandem_cpu or tandem_cuda");
  return cuda_device(std::nullopt, where->stream);
}

Slice slice_of(const tandem_slice* slice) {
  require(slice != nullptr, "tandem: slice is null");
  require(slice->rank <= TANDEM_MOST_AXES, "tandem: a slice has at most 8 dimensions");
  const auto list = [&]<class T>(const T* entries) { return std::vector<T>(entries, entries + slice->rank); };
  const auto is_set = [&](const int64_t* entries) {
    return std::any_of(entries, entries + slice->rank, std::identity());
  };
  const Slice block(list(slice->shape), list(slice->start), list(slice->count),
                    is_set(slice->step) ? list(slice->step) : Slice::Steps());
  return is_set(slice->strides) ? block.into(list(slice->strides)) : block;
}

// A request for the distribution, which lasts while `use(request)` runs. `rows` may be null.
template <class Use>
void with_request(Device& device, const tandem_distribution* distribution, const tandem_rows* rows,
                  const Use& use) {
  require(distribution != nullptr && distribution->name != nullptr && distribution->type != nullptr &&
              (distribution->parameters != nullptr || distribution->parameter_count == 0),
          "tandem: the distribution, its name, its type or its parameters are null");
  require(distribution->parameter_count <= detail::MOST_PARAMETERS,
          "tandem: no distribution has that many parameters");
  static constexpr int64_t contiguous = 1;
  const uint64_t shape[] = {rows != nullptr ? rows->rows : 0, rows != nullptr ? rows->columns : 0};
  const int64_t strides[][2] = {{1, 0}, {0, 1}, {static_cast<int64_t>(shape[1]), 1}};
  Argument arguments[detail::MOST_PARAMETERS];
  for (size_t k = 0; k < distribution->parameter_count; ++k) {
    const tandem_parameter& parameter = distribution->parameters[k];
    require(parameter.kind <= TANDEM_PER_ELEMENT, "tandem: a parameter has no known kind");
    if (parameter.kind >= TANDEM_PER_ROW) {
      require(rows != nullptr, "tandem: only a fill of rows takes an array of parameters");
      require(parameter.weights != nullptr || shape[0] == 0 || shape[1] == 0,
              "tandem: an array of parameters is null");
      arguments[k] = ArrayView{parameter.weights, Type::f64, shape, strides[parameter.kind - TANDEM_PER_ROW]};
    }
    if (parameter.kind == TANDEM_REAL) arguments[k] = parameter.real;
    if (parameter.kind == TANDEM_SIGNED) arguments[k] = static_cast<int64_t>(parameter.integer);
    if (parameter.kind == TANDEM_UNSIGNED) arguments[k] = parameter.integer;
    if (parameter.kind != TANDEM_WEIGHTS) continue;
    require(parameter.weights != nullptr && parameter.integer <= UINT32_MAX,
            "tandem: the weights are null, or 2^32 or more");
    arguments[k] = ArrayView{parameter.weights, Type::f64, {&parameter.integer, 1}, {&contiguous, 1}};
  }
  use(Request{device,
              distribution_named(distribution->name),
              type_named(distribution->type),
              {arguments, distribution->parameter_count}});
}

int fill(const tandem_where* where, void* out, uint64_t n, const Slice* slice, tandem_rng* rng,
         const tandem_distribution* distribution) {
  return with_generator(rng, [&](AnyGenerator& own) {
    with_request(*device_of(where), distribution, nullptr, [&](Request request) {
      request.out = out;
      request.shape = {&n, 1};
      request.slice = slice;
      draw(request, own);
    });
  });
}

// With a step, the rows are walks.
int fill_rows(const tandem_where* where, void* out, const tandem_rows* rows, const tandem_rng* rng,
              std::optional<uint64_t> step, const tandem_distribution* distribution) {
  return guarded([&] {
    constexpr Type index_types[] = {Type::u32, Type::i32, Type::u64, Type::i64};
    require(rows != nullptr, "tandem: rows is null");
    require(rows->index_type - 1 < std::size(index_types),
            "tandem: index_type must be one of the TANDEM_INDEX constants");
    const Type index_type = index_types[rows->index_type - 1];
    const std::shared_ptr<Device> device = device_of(where);
    detail::check_pointer(device.get(), rows->indices, size_of(index_type), rows->rows);

    static constexpr int64_t contiguous = 1;
    const uint64_t shape[] = {rows->rows, rows->columns};
    const Rows::Link links[] = {
        {ArrayView{rows->indices, index_type, {shape, 1}, {&contiguous, 1}, !device->is_host()}},
        {step.value_or(0)}};
    const Rows streams = {{shape, 1}, {links, step ? 2U : 1U}, std::nullopt, step.has_value()};
    std::optional<Slice> slice;
    if (rows->row_stride != 0 || rows->column_stride != 0)
      slice = Slice({shape[0], shape[1]}, {0, 0}, {shape[0], shape[1]})
                  .into({rows->row_stride, rows->column_stride});
    AnyGenerator own = generator_of(rng);
    move_to(own, rows->position != nullptr ? *rows->position : 0);
    with_request(*device, distribution, rows, [&](Request request) {
      request.out = out;
      request.shape = shape;
      request.slice = slice ? &*slice : nullptr;
      request.rows = &streams;
      draw(request, own);
    });
    if (rows->position != nullptr) *rows->position = position_of(own);
  });
}

// `indices` has those of each `split`. Without any, the rows share `rng`.
void sample_tokens(const tandem_where* where, void* tokens, const tandem_logits* logits, AnyGenerator& rng,
                   std::span<const uint64_t* const> indices, const tandem_sampling* sampling) {
  require(logits != nullptr && logits->type != nullptr, "tandem: logits or their type is null");
  const std::shared_ptr<Device> device = device_of(where);
  const uint64_t shape[] = {logits->rows, logits->categories};
  const bool row_major = logits->row_stride == 0 && logits->category_stride == 0;
  const int64_t strides[] = {row_major ? static_cast<int64_t>(shape[1]) : logits->row_stride,
                             row_major ? 1 : logits->category_stride};
  static constexpr int64_t contiguous = 1;
  const auto list = [&]<class T>(const T* entries) {
    return ArrayView{entries, type_of<T>, {shape, 1}, {&contiguous, 1}, !device->is_host()};
  };
  const auto option = [&](auto number, const auto* each) {
    return each != nullptr ? Argument(list(each)) : Argument(Number(number));
  };
  const tandem_sampling own = sampling != nullptr ? *sampling : tandem_plain_sampling();
  const Argument arguments[] = {
      ArrayView{logits->data, type_named(logits->type), shape, strides, !device->is_host()},
      option(own.temperature, own.temperatures), option(own.top_k, own.top_ks), option(own.top_p, own.top_ps),
      option(own.min_p, own.min_ps)};
  std::vector<Rows::Link> links;
  for (const uint64_t* each : indices) {
    detail::check_pointer(device.get(), each, logits->rows);
    links.push_back({list(each)});
  }
  const Rows streams = {{shape, 1}, links};
  draw_tokens({*device,
               0,
               Type::i64,
               arguments,
               false,
               tokens,
               {shape, 1},
               nullptr,
               links.empty() ? nullptr : &streams},
              rng);
}

// Adds what `make()` returns.
template <class Make>
int add_to(tandem_sum* sum, const Make& make) {
  return guarded([&] {
    require(sum != nullptr, "tandem: sum is null");
    *sum = std::bit_cast<tandem_sum>(std::bit_cast<exact::Sum>(*sum) += make());
  });
}

template <class T>
T value_of(const tandem_sum* sum) {
  return sum != nullptr ? std::bit_cast<exact::Sum>(*sum).value<T>() : std::numeric_limits<T>::quiet_NaN();
}

// A `tandem_walk` of zeros has the first alternative.
using AnyWalk = std::variant<std::monostate, Walk<Tandem8x32>, Walk<Philox4x32>>;
static_assert(std::is_trivially_copyable_v<AnyWalk> && sizeof(AnyWalk) <= sizeof(tandem_walk));

template <class W>
void draw_from(W& walk, const AnyDistribution& distribution, unsigned char* out, uint64_t n) {
  detail::AnySource source(walk);
  const size_t size = size_of(distribution.type);
  const unsigned values = distribution.kind->layout.values;
  for (uint64_t i = 0; i < n; i += values) {
    unsigned char unit[16];
    distribution.finish_unit(source, distribution.draw_words(source), unit);
    detail::copy_bytes(out + (i * size), unit, size * detail::least<uint64_t>(values, n - i));
  }
}

void draw_from(std::monostate /*walk*/, const AnyDistribution& /*distribution*/, unsigned char* /*out*/,
               uint64_t /*n*/) {
  throw std::invalid_argument("tandem: this walk does not come from a valid generator");
}

}  // namespace
}  // namespace tandem::runtime

using namespace tandem::runtime;

const char* tandem_error() { return last_error; }

int tandem_refuse(const char* message) {
  std::strncpy(last_error, message != nullptr ? message : "", sizeof(last_error) - 1);
  return 1;
}

tandem_rng tandem_seed(uint64_t seed_low, uint64_t seed_high) {
  return struct_of(tandem::Rng(seed_low, seed_high));
}
tandem_rng tandem_seed_philox(uint64_t seed, uint64_t subsequence) {
  return struct_of(tandem::Philox(seed, subsequence));
}

int tandem_set_position(tandem_rng* rng, uint64_t position) {
  return with_generator(rng, [&](AnyGenerator& own) {
    require(std::visit([&](auto& each) { return each.set_position(position); }, own),
            "tandem: position must be below 2^63");
  });
}

tandem_rng tandem_split(const tandem_rng* rng, uint64_t index) {
  return child_of(rng, [&](const auto& parent) { return parent.split(index); });
}

tandem_rng tandem_sub(const tandem_rng* rng, uint64_t purpose) {
  return child_of(rng, [&](const auto& parent) { return parent.sub(purpose); });
}

tandem_rng tandem_sub_text(const tandem_rng* rng, const char* text, size_t length) {
  return child_of(rng, [&](const auto& parent) { return parent.sub(tandem::text_purpose({text, length})); });
}

int tandem_fork(tandem_rng* rng, tandem_rng* children, uint64_t n) {
  return guarded([&] {
    std::visit(
        [&](auto parent) {
          require(children != nullptr || n == 0, "tandem: fork's children pointer is null");
          tandem::detail::Access::fork_each(
              parent, n, [&](uint64_t i, const auto& child) { children[i] = struct_of(child); });
          // As in C++, a parent that is one of the children is replaced by that child.
          if (std::less()(rng, children) || !std::less()(rng, children + n)) *rng = struct_of(parent);
        },
        generator_of(rng));
  });
}

int tandem_save(const tandem_rng* rng, char* line, size_t capacity) {
  return guarded([&] {
    const std::string text = line_of(generator_of(rng));
    require(line != nullptr && text.size() < capacity,
            "tandem: line is null or too short; TANDEM_LINE_BYTES is enough");
    std::memcpy(line, text.c_str(), text.size() + 1);
  });
}

int tandem_restore(tandem_rng* rng, const char* line) {
  return guarded([&] {
    require(rng != nullptr && line != nullptr, "tandem: rng or line is null");
    *rng = struct_of(parse_generator(line));
  });
}

tandem_walk tandem_walk_at(const tandem_rng* rng, uint64_t step, uint64_t id) {
  tandem_walk walk{};
  guarded([&] {
    const AnyWalk own = std::visit([&](const auto& parent) -> AnyWalk { return parent.walks()(step, id); },
                                   generator_of(rng));
    std::memcpy(&walk, &own, sizeof(own));
  });
  return walk;
}

tandem_where tandem_cpu(uint32_t threads) { return {TANDEM_ON_CPU, threads, nullptr}; }
tandem_where tandem_cuda(void* stream) { return {TANDEM_ON_CUDA, 0, stream}; }

int tandem_fill(const tandem_where* where, void* out, uint64_t n, tandem_rng* rng,
                const tandem_distribution* distribution) {
  return fill(where, out, n, nullptr, rng, distribution);
}

int tandem_fill_slice(const tandem_where* where, void* out, const tandem_slice* slice, tandem_rng* rng,
                      const tandem_distribution* distribution) {
  std::optional<tandem::Slice> block;
  if (guarded([&] { block = slice_of(slice); }) != 0 || !block) return 1;
  return fill(where, out, block->whole_size(), &*block, rng, distribution);
}

int tandem_fill_split(const tandem_where* where, void* out, const tandem_rows* rows, const tandem_rng* rng,
                      const tandem_distribution* distribution) {
  return fill_rows(where, out, rows, rng, std::nullopt, distribution);
}

int tandem_fill_walks(const tandem_where* where, void* out, const tandem_rows* rows, const tandem_rng* rng,
                      uint64_t step, const tandem_distribution* distribution) {
  return fill_rows(where, out, rows, rng, step, distribution);
}

int tandem_draw(tandem_walk* walk, void* out, uint64_t n, const tandem_distribution* distribution) {
  return guarded([&] {
    require(walk != nullptr, "tandem: walk is null");
    // Nothing runs on it. It only keeps a table, and checks the pointer.
    Device& host = dry_run();
    with_request(host, distribution, nullptr, [&](Request request) {
      tandem::detail::check_pointer(&host, out, size_of(request.type), n);
      request.shape = {&n, 1};
      const AnyDistribution prepared = prepare(request);
      require(prepared.per_element == nullptr, "tandem: a walk takes no array of parameters");
      AnyWalk own;
      std::memcpy(static_cast<void*>(&own), walk, sizeof(own));
      std::visit([&](auto& each) { draw_from(each, prepared, static_cast<unsigned char*>(out), n); }, own);
      std::memcpy(walk, &own, sizeof(own));
    });
  });
}

int tandem_fill_sample(const tandem_where* where, int64_t* out, uint64_t k, uint64_t n, tandem_rng* rng) {
  return with_generator(rng,
                        [&](AnyGenerator& own) { device_of(where)->fill_sample(out, Type::i64, k, n, own); });
}

tandem_sampling tandem_plain_sampling() { return {1, 0, 1, 0, nullptr, nullptr, nullptr, nullptr}; }

int tandem_categorical(const tandem_where* where, int64_t* tokens, const tandem_logits* logits,
                       tandem_rng* rng, const tandem_sampling* sampling) {
  return with_generator(rng,
                        [&](AnyGenerator& own) { sample_tokens(where, tokens, logits, own, {}, sampling); });
}

int tandem_categorical_split(const tandem_where* where, int64_t* tokens, const tandem_logits* logits,
                             const tandem_rng* rng, const uint64_t* seeds, const uint64_t* positions,
                             const tandem_sampling* sampling) {
  return guarded([&] {
    AnyGenerator own = generator_of(rng);
    move_to(own, 0);
    const uint64_t* const indices[] = {seeds, positions};
    sample_tokens(where, tokens, logits, own, {indices, positions != nullptr ? 2U : 1U}, sampling);
  });
}

int tandem_sum_add_f32(const tandem_where* where, tandem_sum* sum, const float* array, uint64_t n) {
  return add_to(sum, [&] { return device_of(where)->sum_array(array, Type::f32, n); });
}

int tandem_sum_add_f64(const tandem_where* where, tandem_sum* sum, const double* array, uint64_t n) {
  return add_to(sum, [&] { return device_of(where)->sum_array(array, Type::f64, n); });
}

int tandem_sum_merge(tandem_sum* sum, const tandem_sum* other) {
  return add_to(sum, [&] {
    require(other != nullptr, "tandem: the other sum is null");
    return std::bit_cast<tandem::exact::Sum>(*other);
  });
}

float tandem_sum_f32(const tandem_sum* sum) { return value_of<float>(sum); }
double tandem_sum_f64(const tandem_sum* sum) { return value_of<double>(sum); }
