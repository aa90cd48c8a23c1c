// Shares the rows of `categorical` among threads, and refuses the bad ones.
#include "tandem/cpu/categorical.hpp"

#include "loop_table.hpp"
#include "tandem/cpu/rows.hpp"

namespace tandem::detail::cpu {
namespace {

using namespace categorical;

constexpr uint64_t TASK_LOGITS = 1 << 20;
constexpr uint64_t FEW_WORDS = 16;  // are quicker to make one by one than by a fill

// The 128 bits of each token of the region.
std::vector<Key> bits_of_tokens(const Cpu& where, const Job& job) {
  std::vector<Key> bits(job.region.size());
  if (4 * bits.size() <= FEW_WORDS || job.region.runs != 1 || bits.size() != job.logits.count) {
    for (uint64_t i = 0; i < bits.size(); ++i) bits[i] = job.bits_of(job.locate(i).index);
    return bits;
  }
  const AnyEngine engine =
      job.is_philox ? AnyEngine(Philox4x32{job.key}) : AnyEngine(Tandem8x32{job.key, job.log_chunk_length});
  const Standard<uint32_t> words;
  store_rows(
      where,
      {rows_sampler<Standard<uint32_t>>(), &words, engine, job.start, 4 * job.columns, &job.chain, false},
      Region::whole(4 * bits.size()), bits.data(), 1);
  return bits;
}

bool has_filters(const Job& job) {
  const Options first = job.options_of(0);
  const auto& arrays = job.options.arrays;
  return arrays[1].data != nullptr || arrays[2].data != nullptr || arrays[3].data != nullptr ||
         first.top_k != 0 || first.top_p != 1 || first.min_p != 0;
}

class TokenTask {
 public:
  TokenTask(const Cpu& where, const Job& job, const TokenKernel& kernel)
      : one_thread_{1, where.instructions},
        job_(job),
        kernel_(kernel),
        blocks_(divide_up(job.categories, BLOCK_TOKENS)),
        room_(align(blocks_, 4) + BOUNDS_AT_ONCE),
        memory_(std::make_unique_for_overwrite<unsigned char[]>(16 * room_)) {}

  void run(uint64_t first, uint64_t end, const Key* bits, int64_t* tokens) const {
    const bool side_by_side = job_.categories <= SHORT_ROW_TOKENS && !has_filters(job_);
    for (; first < end; first += ROWS_AT_ONCE) {
      const size_t count = least<uint64_t>(ROWS_AT_ONCE, end - first);
      const bool together = side_by_side && count >= ROWS_AT_ONCE / 4;
      if (together) kernel_.draw_short_rows(job_, first, count, bits + first, tokens + first);
      for (uint64_t i = first; i < first + count; ++i) {
        if (!together || tokens[i] == NO_TOKEN) tokens[i] = draw_row(job_.locate(i).index, bits[i]);
      }
    }
  }

 private:
  int64_t draw_row(uint64_t index, const Key& bits) const {
    const Options options = job_.options_of(index);
    if (const unsigned k = options.first_invalid(); k < OPTION_COUNT)
      refuse_option(k, ", and is not in row " + std::to_string(index));

    auto* leads = reinterpret_cast<uint32_t*>(memory_.get() + (8 * room_));
    if (blocks_ <= FEW_WORDS) {
      for (uint32_t i = 0; i < blocks_; i += 4) copy_bytes(leads + i, four_words(bits, i).w, sizeof(Block));
    } else if (options.temperature != 0) {
      store(one_thread_, Standard<uint32_t>{}, Philox4x32{bits}, Philox4x32{bits}, 0, Region::whole(blocks_),
            leads, 1);
    }
    const int64_t token = kernel_.draw_row(job_, index, options, bits,
                                           {memory_.get(), leads, reinterpret_cast<float*>(leads + room_)});
    if (token == NO_TOKEN) {
      throw std::invalid_argument("tandem::categorical: row " + std::to_string(index) +
                                  " of the logits has NaN or +inf, or only -inf");
    }
    return token;
  }

  Cpu one_thread_;
  const Job& job_;
  const TokenKernel& kernel_;
  uint32_t blocks_;
  size_t room_;
  std::unique_ptr<unsigned char[]> memory_;  // for a level, a lead and a bound for each block
};

}  // namespace

void draw_tokens(const Cpu& where, const Job& job, unsigned logit_type) {
  const TokenKernel& kernel = loops_for(where.instructions).tokens[logit_type];
  for (const KeyChain::Link& link : std::span(job.chain.links, job.chain.length)) {
    if (link.array != KeyChain::NO_ARRAY) refuse_negative_indices(job.chain, link);
  }
  const std::vector<Key> bits = bits_of_tokens(where, job);
  std::vector<int64_t> tokens(bits.size());
  const uint64_t rows = greatest<uint64_t>(TASK_LOGITS / greatest(job.categories, 1024U), 1);
  const auto task = [&](uint64_t number) {
    TokenTask(where, job, kernel)
        .run(number * rows, least((number + 1) * rows, tokens.size()), bits.data(), tokens.data());
  };
  run_tasks_if_many(where, divide_up<uint64_t>(tokens.size(), rows), task);
  for (uint64_t i = 0; i < tokens.size(); ++i)
    copy_bytes(job.out + job.locate(i).offset, &tokens[i], sizeof(int64_t));
}

}  // namespace tandem::detail::cpu
