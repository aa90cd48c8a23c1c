// A token from each row of logits, which is the same on every device and in every batch.
//
//   const tandem::Logits logits{data, rows, vocabulary};
//   tandem::categorical(where, tokens, logits, rng, {.temperature = 0.7, .top_k = 50});
//   tandem::categorical_split(where, tokens, logits, rng, seeds, positions, {.top_p = top_ps});
//
// The law is the softmax of `logits / temperature`, after `top_k`, then `top_p`, then `min_p`. Minus infinity
// masks a token. The CPU refuses a row with NaN, infinity or no unmasked token, and a bad entry of an option.
// A device cannot, and gives -1 for that row.
#pragma once

#include "tandem/fill/rows.hpp"
#include "tandem/gpu/categorical_kernel.hpp"

namespace tandem {

// Floats, doubles, halves or bfloat16 where the call runs. The strides count entries, and may be 0 or
// negative.
template <class T>
struct Logits {
  const T* data;
  uint64_t rows, categories;
  int64_t row_stride = static_cast<int64_t>(categories);
  int64_t category_stride = 1;
};

template <class T, class... Sizes>
Logits(const T*, Sizes...) -> Logits<T>;

// One number for all rows, or an array with one for each, where the call runs.
class SamplingOption {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  SamplingOption(Number shared) : shared(static_cast<double>(shared)) {}

  template <class T>
    requires(std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8))
  SamplingOption(const T* each)
      : array(each),
        type(std::is_integral_v<T> ? (sizeof(T) == 4 ? Type::i32 : Type::i64)
                                   : (sizeof(T) == 4 ? Type::f32 : Type::f64)) {
    detail::require(each != nullptr, "tandem::categorical: an option's array is null");
  }

  using Type = detail::categorical::OptionType;

  double shared = 0;
  const void* array = nullptr;
  Type type = Type::f64;
};

// The defaults filter nothing.
struct Sampling {
  SamplingOption temperature = 1;  // 0 takes the greatest logit
  SamplingOption top_k = 0;
  SamplingOption top_p = 1;
  SamplingOption min_p = 0;
};

namespace detail {
namespace categorical {

[[noreturn]] inline void refuse_option(unsigned k, const std::string& place = "") {
  constexpr const char* rules[] = {"temperature must be finite and not negative",
                                   "top_k must be a whole number that is not negative",
                                   "top_p must be from 0 to 1", "min_p must be from 0 to 1"};
  throw std::invalid_argument(std::string("tandem::categorical: ") + rules[k] + place);
}

inline void share_option(Job& job, unsigned k, double number) {
  if (!Options::is_valid(k, number)) refuse_option(k);
  job.options.arrays[k].shared = bit_cast<uint64_t>(number);
}

inline uint32_t checked_categories(uint64_t count) {
  require(count != 0, "tandem::categorical: a row of logits is empty");
  require<std::length_error>(count <= MOST_TOKENS, "tandem::categorical: a row has at most 2^24 logits");
  return static_cast<uint32_t>(count);
}

// Checks that the job's arrays are where it runs, and apart from its output. Logits have `size` bytes.
template <class Where>
void check_memory(const Where& where, const Job& job, size_t size, ByteRange output) {
  const auto check = [&](const void* first, size_t alignment, ByteRange all) {
    check_pointer(where, first, alignment, output.bytes);
    require(!overlap(all, output), "tandem::categorical: the tokens overlap the logits or an option");
  };
  check_pointer(where, output.first, sizeof(int64_t), output.bytes);
  const ByteRange firsts = job.logits.memory(0, size);
  const int64_t reach = job.logit_stride * (job.categories - 1) * static_cast<int64_t>(size);
  check(job.logits.arrays[0].data, size,
        {static_cast<const char*>(firsts.first) + least<int64_t>(reach, 0), firsts.bytes + distance(reach)});
  for (unsigned k = 0; k < OPTION_COUNT; ++k) {
    const size_t bytes =
        job.option_types[k] == OptionType::f32 || job.option_types[k] == OptionType::i32 ? 4 : 8;
    if (job.options.arrays[k].data != nullptr)
      check(job.options.arrays[k].data, bytes, job.options.memory(k, bytes));
  }
  check_chain(where, job.chain, output);
}

}  // namespace categorical

// The region is not empty. The CPU overloads it.
template <class T, class Where>
Done<Where> run_categorical(const Where& where, const categorical::Job& job, const Wait<Where>& wait)
  requires BackendOf<Where>::has_tiles
{
  return gpu::with_categorical_kernel<T>(
      job, [&](const auto& kernel) { return BackendOf<Where>::each(where, job.region.size(), kernel, wait); },
      [&](const auto& kernel) { return BackendOf<Where>::in_groups(where, kernel, wait); });
}

template <class Where, class Out, class T, Engine E>
Done<Where> draw_tokens(const Where& where, Out* tokens, const Logits<T>& logits, const Sampling& sampling,
                        const E& engine, uint64_t start, const KeyChain& chain, const Wait<Where>& wait) {
  using Native = NativeOf<T>;
  static_assert(can_hold<Out, int64_t>, "tokens are int64_t");
  static_assert(std::is_same_v<RealOf<Native>, float> || std::is_same_v<Native, double>,
                "logits are floats, doubles, halves or bfloat16");
  categorical::Job job{};
  job.out = reinterpret_cast<int64_t*>(tokens);
  job.region = Region::whole(logits.rows);
  job.out_stride = 1;
  job.logits.arrays[0].data = logits.data;
  job.logit_stride = logits.category_stride;
  job.categories = categorical::checked_categories(logits.categories);
  job.draw_from(engine.key, engine.log_chunk_length, std::is_same_v<E, Philox4x32>, start);
  job.columns = chain.length == 0 ? logits.rows : 1;
  job.chain = chain;
  int64_t strides[MOST_PARAMETERS] = {};
  unsigned k = 0;
  for (const SamplingOption& option :
       {sampling.temperature, sampling.top_k, sampling.top_p, sampling.min_p}) {
    job.options.arrays[k].data = option.array;
    job.option_types[k] = option.type;
    if (option.array == nullptr) categorical::share_option(job, k, option.shared);
    strides[k++] = option.array == nullptr ? 0 : 1;
  }
  const int64_t row_strides[MOST_PARAMETERS] = {logits.row_stride};
  job.logits.add_axis(logits.rows, row_strides);
  job.options.add_axis(logits.rows, strides);
  if (logits.rows == 0) return BackendOf<Where>::nothing(where, wait);
  categorical::check_memory(where, job, sizeof(T), {tokens, logits.rows * sizeof(int64_t)});
  return run_categorical<Native>(where, job, wait);
}

}  // namespace detail

// Row `r` takes element `r` of a fill of 128-bit elements.
template <class Where, class Out, class T, class G>
detail::Done<Where> categorical(Where&& where, Out* tokens, const Logits<T>& logits, G& rng,
                                const Sampling& sampling = {}, const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  const Span span = checked_span(categorical::TOKEN_BITS, rng.position(), logits.rows);
  BackendOf<Where>::check(where);
  return on_success(
      [&] { return draw_tokens(where, tokens, logits, sampling, rng.engine(), span.start, {}, wait); },
      [&] { Access::move_to(rng, span.end); });
}

// Row `r` takes the first bits of `rng.split(seeds[r])`. No generator moves, so a CUDA graph may capture it.
template <class Where, class Out, class T, class G, class Seed>
detail::Done<Where> categorical_split(Where&& where, Out* tokens, const Logits<T>& logits, const G& rng,
                                      const Seed* seeds, const Sampling& sampling = {},
                                      const detail::Wait<Where>& wait = {}) {
  return detail::draw_tokens(where, tokens, logits, sampling, rng.engine(), 0,
                             detail::chain_of(seeds, logits.rows), wait);
}

// The same with `rng.split(seeds[r]).split(positions[r])`.
template <class Where, class Out, class T, class G, class Seed, class Position>
detail::Done<Where> categorical_split(Where&& where, Out* tokens, const Logits<T>& logits, const G& rng,
                                      const Seed* seeds, const Position* positions,
                                      const Sampling& sampling = {}, const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  KeyChain chain = chain_of(seeds, logits.rows);
  const KeyChain second = chain_of(positions, logits.rows);
  chain.arrays.arrays[1] = second.arrays.arrays[0];
  chain.links[chain.length++] = {0, 1, second.links[0].type, false};
  return draw_tokens(where, tokens, logits, sampling, rng.engine(), 0, chain, wait);
}

}  // namespace tandem
