#include "runtime/tokens.hpp"

#include "tandem/fill/categorical.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;
using detail::categorical::Job;
using detail::categorical::OPTION_COUNT;
using detail::categorical::OptionType;

// A job for a request, and the copies that it points at.
class TokenJob {
 public:
  TokenJob(const Request& request, const Slice& slice) : request_(request), device_(request.device) {
    require(request.parameters.size() == 1 + OPTION_COUNT,
            "tandem::categorical takes logits and four options");
    if (request.type != Type::i64) throw TypeMismatch("tandem::categorical: tokens are int64");
    job.out = static_cast<int64_t*>(request.out);
    job.region = slice.region();
    job.out_stride = slice.run_stride();
    take_logits();
    take_options();
    job.columns = request.whole_size();
    if (request.rows != nullptr) {
      job.chain = make_chain(device_, *request.rows, copies);
      job.columns = product_of(request.shape.subspan(request.rows->shape.size()));
    }
    if (slice.size() != 0)
      detail::categorical::check_memory(&device_, job, size_of(type),
                                        extent_of(request.out, slice, Type::i64));
  }

  Job job{};
  Type type = Type::f32;  // of the logits
  std::vector<std::shared_ptr<const void>> copies;

 private:
  void take_logits() {
    const auto* given = std::get_if<ArrayView>(&request_.parameters.front());
    require(given != nullptr && !given->shape.empty(),
            "tandem::categorical: logits need an axis of categories");
    if (!given->type || !is_float(*given->type))
      throw TypeMismatch("tandem::categorical: logits must be floats");
    type = *given->type;
    job.categories = detail::categorical::checked_categories(given->shape.back());
    job.logit_stride = given->strides.back();
    ArrayView rows = placed(*given);
    rows.shape = rows.shape.first(rows.shape.size() - 1);
    rows.strides = rows.strides.first(rows.shape.size());
    lay_out({&rows}, job.logits);
  }

  void take_options() {
    ArrayView views[OPTION_COUNT];
    std::array<const ArrayView*, OPTION_COUNT> arrays = {};
    std::vector<int64_t> strides[OPTION_COUNT];
    for (unsigned k = 0; k < OPTION_COUNT; ++k) {
      if (const auto* number = std::get_if<Number>(&request_.parameters[k + 1])) {
        detail::categorical::share_option(job, k, number->real<double>());
        continue;
      }
      views[k] = std::get<ArrayView>(request_.parameters[k + 1]);
      if (!views[k].on_device) views[k] = as_doubles(k, views[k], strides[k]);
      job.option_types[k] = option_type(views[k].type);
      views[k] = placed(views[k]);
      arrays[k] = &views[k];
    }
    lay_out(arrays, job.options);
  }

  ArrayView as_doubles(unsigned k, const ArrayView& array, std::vector<int64_t>& strides) {
    static const Variant& takes_doubles = variant_of(distribution_named("normal"), Type::f64);
    const void* data = copies.emplace_back(Conversion{takes_doubles, 0}(array, false, strides)).get();
    for (const double value : std::span(static_cast<const double*>(data), array.distinct_size()))
      check_sampling_option(k, value);
    return {data, Type::f64, array.shape, strides};
  }

  static OptionType option_type(std::optional<Type> type) {
    constexpr std::array types = {Type::f64, Type::f32, Type::i32,
                                  Type::i64};  // in the order of `OptionType`
    const auto* const found = std::ranges::find(types, type);
    if (found == types.end())
      throw TypeMismatch("tandem::categorical: an option on a device holds float32, float64, int32 or int64");
    return static_cast<OptionType>(found - types.begin());
  }

  // The array, or a copy, where the device reads it.
  ArrayView placed(ArrayView array) {
    require(!array.on_device || !device_.is_host(),
            "tandem::categorical: an array is on a device, so the tokens must be on that device too");
    if (!array.on_device && !device_.is_host()) copies.push_back(upload(device_, array));
    return array;
  }

  void lay_out(const std::array<const ArrayView*, MOST_PARAMETERS>& views, ParameterArrays& arrays) const {
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) {
      if (views[k] == nullptr) continue;
      check_broadcast(*views[k], request_.shape);
      arrays.arrays[k].data = views[k]->data;
    }
    require<std::length_error>(add_axes(views, request_.shape, arrays),
                               "tandem::categorical: logits and options have at most 8 separate axes");
  }

  const Request& request_;
  Device& device_;
};

}  // namespace

void check_sampling_option(unsigned k, const Number& value) {
  if (!detail::categorical::Options::is_valid(k, value.real<double>())) detail::categorical::refuse_option(k);
}

void draw_tokens(const Request& request, AnyGenerator& rng, Unlock unlock) {
  const Slice slice = request.slice != nullptr ? *request.slice : Slice(request.size(), 0, request.size());
  const bool on_host = request.device.is_host();
  std::unique_ptr<TokenJob> made;
  // Copies to a device wait for its stream, and so does freeing them.
  run_blocking(on_host, unlock, [&] { made = std::make_unique<TokenJob>(request, slice); });
  Job& job = made->job;
  const auto run = [&](Device& device, AnyGenerator& own) {
    const Span span = checked_span(detail::categorical::TOKEN_BITS, position_of(own), job.columns);
    if (request.rows == nullptr) device.check();  // rows may be captured
    const AnyEngine engine = engine_of(own);
    job.draw_from(engine.key, engine.log_chunk_length, engine.is_philox, span.start);
    if (slice.size() != 0) device.draw_tokens(job, made->type);
    if (request.waits) device.wait();
    move_to(own, span.end);
  };
  const uint64_t logits = least(slice.size(), QUICK_VALUES) * job.categories;
  run_then_free(
      on_host || made->copies.empty(), unlock,
      [&] { run_unlocked(request.device, rng, logits, unlock, run); }, [&] { made->copies.clear(); });
}

}  // namespace tandem::runtime
