// One token from one row of logits, by a team of threads.
//
// The team reads the row once, and keeps the greatest level of each *cell*: a block, or in a long row
// several. All later passes look at the cells, and read again only the few that can matter. A thread has the
// same cells in every pass.
//
// Each filter keeps the first tokens in one order, by level and then by index. So nothing is sorted. The team
// finds the winner, and counts what comes before it. If it fails a filter, then so does all that follows it,
// and the race is run again among those before it, with the same noise.
//
// A `Team` has `SIZE`, `thread()`, and `combine(value, function)`, which gives all threads the one result.
#pragma once

#include "tandem/base/packet.hpp"
#include "tandem/categorical/scores.hpp"

namespace tandem::detail::categorical {

// What a row with NaN, infinity or no unmasked token gives.
inline constexpr int64_t NO_TOKEN = -1;

template <class T>
struct RowOfLogits {
  const BitsOf<T>* first;
  int64_t stride;
  uint32_t tokens;

  TANDEM_FN BitsOf<T> level(uint32_t token) const { return Levels<T>::of(first[token * stride]); }

  // Calls `use(i, level)` for each token of a block, where `i` is its place in the block. A whole block
  // without gaps is read in packets on a device, and on the host by a loop that the compiler vectorises.
  template <class Use>
  TANDEM_FN void for_each_in(uint32_t block, const Use& use) const {
    const uint32_t begin = block * BLOCK_TOKENS;
    const BitsOf<T>* logits = first + begin;
    if (TANDEM_RARELY(stride != 1 || begin + BLOCK_TOKENS > tokens || !takes_packets())) {
      for (uint32_t i = 0, count = least(tokens - begin, BLOCK_TOKENS); i < count; ++i)
        use(i, level(begin + i));
      return;
    }
#ifdef TANDEM_ON_DEVICE
    constexpr uint32_t count = 16 / sizeof(T);
    TANDEM_UNROLL
    for (uint32_t i = 0; i < BLOCK_TOKENS; i += count) {
      const auto packet = *reinterpret_cast<const Packet<BitsOf<T>, count>*>(logits + i);
      TANDEM_UNROLL
      for (uint32_t k = 0; k < count; ++k) use(i + k, Levels<T>::of(packet.item[k]));
    }
#else
    for (uint32_t i = 0; i < BLOCK_TOKENS; ++i) use(i, Levels<T>::of(logits[i]));
#endif
  }

  TANDEM_FN BitsOf<T> greatest_level(uint32_t block) const {
    BitsOf<T> top = 0;
    for_each_in(block, [&](uint32_t /*i*/, BitsOf<T> level) { top = greatest(top, level); });
    return top;
  }

 private:
  TANDEM_FN bool takes_packets() const {
#ifdef TANDEM_ON_DEVICE
    return reinterpret_cast<uintptr_t>(first) % 16 == 0;
#else
    return true;
#endif
  }
};

inline constexpr uint32_t BOUNDS_AT_ONCE = 32;

// Where a team keeps what it knows of a row's cells.
template <class T>
struct Cells {
  typename Levels<T>::Level* levels;
  uint32_t capacity;

  // Null, unless the caller has made each block's lead word, and a cell is a block. `bounds` is then room for
  // a number for each, which saves a CPU working it out in each pass. It has `BOUNDS_AT_ONCE` spare entries.
  const uint32_t* leads;
  float* bounds;
};

template <class T, class Team>
class Row {
  using Level = typename Levels<T>::Level;

 public:
  TANDEM_FN Row(const Team& team, const RowOfLogits<T>& logits, const Cells<T>& cells, const Key& key)
      : team_(team),
        logits_(logits),
        cells_(cells),
        key_(key),
        blocks_(divide_up(logits.tokens, BLOCK_TOKENS)) {
    while (cell_count() > cells.capacity) ++log_cell_blocks_;
  }

  // The options are valid.
  TANDEM_FN int64_t draw(const Options& options) {
    const Place top = find_top();
    if (top.level == 0 || top.level >= Levels<T>::FIRST_BAD) return NO_TOKEN;
    const double temperature = Options::shortened(options.temperature);
    if (magnitude_bits(temperature) == 0 || options.top_k == 1) return top.token;
    temperature_ = Temperature(temperature);
    top_logit_ = Levels<T>::logit(top.level);
    if (cells_.leads != nullptr) {
      for (size_t i = 0; i < blocks_; ++i) cells_.bounds[i] = bound_of(cells_.levels[i], cells_.leads[i]);
      for (size_t i = 0; i < BOUNDS_AT_ONCE; ++i) cells_.bounds[blocks_ + i] = -1000;
    }

    const Score first = score_of(top.token, top.level, least_of(top.token / BLOCK_TOKENS));
    Filter filter = make_filter(options);
    for (;;) {
      const uint32_t token = race(first, filter.floor).token;
      const Place winner = {logits_.level(token), token};
      if (token == top.token || passes(winner, filter)) return token;
      filter.floor = winner;
    }
  }

 private:
  // A token's place in the filters' order.
  struct Place {
    Level level;
    uint32_t token;

    TANDEM_FN bool precedes(const Place& other) const {
      return level + (token < other.token ? 1 : 0) > other.level;
    }
  };

  // Tokens that are not masked precede this.
  static TANDEM_FN Place last_place() { return {0, 0}; }

  TANDEM_FN uint32_t cell_count() const { return ((blocks_ - 1) >> log_cell_blocks_) + 1; }
  TANDEM_FN uint32_t first_block(uint32_t cell) const { return least(cell << log_cell_blocks_, blocks_); }
  TANDEM_FN uint32_t first_token(uint32_t cell) const {
    return least(first_block(cell) * BLOCK_TOKENS, logits_.tokens);
  }
  TANDEM_FN bool may_precede(uint32_t cell, const Place& floor) const {
    return Place{cells_.levels[cell], first_token(cell)}.precedes(floor);
  }
  TANDEM_FN Rounded<float> gap_of(Level level) const {
    return temperature_.gap(Levels<T>::logit(level), top_logit_);
  }

  TANDEM_FN void keep(uint32_t cell, Level level, Place& top) const {
    cells_.levels[cell] = level;
    if (TANDEM_RARELY(level > top.level)) top = {least(level, Level{Levels<T>::FIRST_BAD}), cell};
  }

  // A CPU spends most of its time here, so this loop has nothing to test. It returns the next cell.
  TANDEM_FN uint32_t scan_whole_blocks(Place& top) const {
    const uint32_t count = cells_.leads != nullptr && logits_.stride == 1 ? logits_.tokens / BLOCK_TOKENS : 0;
    const BitsOf<T>* first = logits_.first;
    for (uint32_t block = 0; block < count; ++block, first += BLOCK_TOKENS)
      keep(block, RowOfLogits<T>{first, 1, BLOCK_TOKENS}.greatest_level(0), top);
    return count;
  }

  TANDEM_FN Place find_top() const {
    Place top = last_place();  // with a cell for its token
    uint32_t cell = team_.thread();
    if constexpr (Team::SIZE == 1) cell = scan_whole_blocks(top);
    for (const uint32_t count = cell_count(); cell < count; cell += Team::SIZE) {
      Level level = 0;
      for (uint32_t block = first_block(cell); block < first_block(cell + 1); ++block)
        level = greatest<Level>(level, logits_.greatest_level(block));
      keep(cell, level, top);
    }
    top = team_.combine(top, [](const Place& a, const Place& b) { return a.precedes(b) ? a : b; });
    top.token = first_token(top.token);
    while (logits_.level(top.token) < top.level) ++top.token;
    return top;
  }

  // The race

  struct Least {
    Rounded<float> exponential;
    uint32_t holder;  // a token, which may be past the row's end
  };

  TANDEM_FN uint32_t lead_of(uint32_t block) const {
    return cells_.leads != nullptr ? cells_.leads[block] : word_of(key_, block);
  }

  TANDEM_FN Least least_of(uint32_t block) const {
    const uint32_t lead = lead_of(block);
    return {least_exponential(lead, word_of(key_, FINE_WORDS + block)),
            (block * BLOCK_TOKENS) + holder_of(lead)};
  }

  TANDEM_FN Score score_of(uint32_t token, Level level, const Least& least) const {
    const Rounded<float> own =
        token == least.holder ? 0.0F : own_exponential(word_of(key_, TOKEN_WORDS + token));
    return {Levels<T>::logit(level), noise_from(least.exponential + own), token};
  }

  // Bounds and bars are scores less the greatest logit's share, roughly. The margin is far above their
  // errors.
  TANDEM_FN float bound_of(Level level, uint32_t lead) const {
    return gap_of(level).raw + block_noise_bound(lead);
  }
  TANDEM_FN float bar_of(const Score& best) const {
    return temperature_.gap(best.logit, top_logit_).raw + (static_cast<float>(best.noise) * NOISE_UNIT) -
           0x1p-8F;
  }

  // The first cell from this one on that the caller's bounds do not rule out.
  TANDEM_FN uint32_t next_hopeful(uint32_t cell, float bar) const {
    for (; cells_.leads != nullptr && cell < blocks_; cell += BOUNDS_AT_ONCE) {
      uint32_t hopeful = 0;
      for (uint32_t i = 0; i < BOUNDS_AT_ONCE; ++i)
        hopeful |= static_cast<uint32_t>((cells_.bounds + cell)[i] >= bar) << i;
      if (hopeful != 0) return cell + lowest_bit(hopeful);
    }
    return cell;
  }

  // The best of the tokens that precede `floor`. The first sweep tries only each block's holder. That raises
  // the bar so far that the second, which tries the others, opens few blocks.
  TANDEM_FN Score race(Score best, const Place& floor) const {
    TANDEM_ROLLED
    for (int sweep = 0; sweep < 2; ++sweep) {
      float bar = bar_of(best);
      for (uint32_t cell = next_hopeful(team_.thread(), bar), count = cell_count(); cell < count;
           cell = next_hopeful(cell + Team::SIZE, bar)) {
        if (!may_precede(cell, floor)) continue;
        for (uint32_t block = first_block(cell); block < first_block(cell + 1); ++block) {
          const uint32_t lead = lead_of(block);
          if (bound_of(cells_.levels[cell], lead) >= bar) open(block, lead, sweep == 0, floor, best, bar);
        }
      }
      best = team_.combine(best,
                           [&](const Score& a, const Score& b) { return temperature_.beats(a, b) ? a : b; });
    }
    return best;
  }

  TANDEM_FN void open(uint32_t block, uint32_t lead, bool only_holder, const Place& floor, Score& best,
                      float& bar) const {
    const uint32_t holder = (block * BLOCK_TOKENS) + holder_of(lead);
    const float least_gap = bar - block_noise_bound(lead);
    uint32_t hopeful = 0;  // a bit for each token
    const auto consider = [&](uint32_t i, Level level) {
      hopeful |= static_cast<uint32_t>(gap_of(level).raw >= least_gap) << i;
    };
    if (!only_holder) logits_.for_each_in(block, consider);
    if (only_holder && holder < logits_.tokens) consider(holder_of(lead), logits_.level(holder));

    Least least = {0.0F, MOST_TOKENS};  // until a token needs it
    TANDEM_ROLLED
    for (; hopeful != 0; hopeful &= hopeful - 1) {
      const uint32_t token = (block * BLOCK_TOKENS) + lowest_bit(hopeful);
      const Level level = logits_.level(token);
      if (token == best.token || !Place{level, token}.precedes(floor)) continue;
      if (!only_holder &&
          (token == holder || gap_of(level).raw + noise_bound(word_of(key_, TOKEN_WORDS + token)) < bar))
        continue;
      if (least.holder == MOST_TOKENS) least = least_of(block);
      const Score score = score_of(token, level, least);
      if (!temperature_.beats(score, best)) continue;
      best = score;
      bar = bar_of(best);
    }
  }

  // The filters

  // A token passes if it precedes `floor`, is within `least_gap` of the greatest logit, and the tokens before
  // it are fewer than `count` and weigh less than `weight`. A count or weight of 0 is no limit.
  struct Filter {
    Place floor;
    float least_gap;
    uint32_t count;
    double weight;
  };

  // Both limits give way by a little more than an option's rounding, so that a `top_p` of 0.3 keeps three of
  // ten equal tokens.
  TANDEM_FN Filter make_filter(const Options& options) const {
    using R = Rounded<double>;
    Filter filter = {last_place(), -256,
                     options.top_k < logits_.tokens ? static_cast<uint32_t>(options.top_k) : 0, 0};
    const double min_p = Options::shortened(options.min_p);
    if (min_p > 0x1p-256)
      filter.least_gap = static_cast<float>((minus_log<1>(R(min_p)) * -(1 + 0x1p-20)).raw);
    const double top_p = Options::shortened(options.top_p);
    if (top_p == 1) return filter;
    if (filter.count != 0) filter.floor = floor_of_first(filter.count);
    filter.count = 0;
    const R all = static_cast<double>(weight_before(filter.floor));
    filter.weight = at_least(R(top_p) * (1 - 0x1p-22) * all, 1.0).raw;
    return filter;
  }

  TANDEM_FN bool passes(const Place& place, const Filter& filter) const {
    if (gap_of(place.level).raw < filter.least_gap) return false;
    if (filter.weight != 0) return static_cast<double>(weight_before(place)) < filter.weight;
    return filter.count == 0 || count_before(place) < filter.count;
  }

  // Calls `use(place)` for this thread's tokens, in the cells where some may precede `floor`.
  template <class Use>
  TANDEM_FN void for_each_near(const Place& floor, const Use& use) const {
    for (uint32_t cell = team_.thread(), count = cell_count(); cell < count; cell += Team::SIZE) {
      if (!may_precede(cell, floor)) continue;
      for (uint32_t block = first_block(cell); block < first_block(cell + 1); ++block) {
        logits_.for_each_in(block,
                            [&](uint32_t i, Level level) { use(Place{level, (block * BLOCK_TOKENS) + i}); });
      }
    }
  }

  TANDEM_FN uint64_t count_before(const Place& floor) const {
    uint32_t count = 0;
    for_each_near(floor, [&](const Place& place) { count += place.precedes(floor) ? 1 : 0; });
    return sum(count);
  }

  TANDEM_FN uint64_t weight_before(const Place& floor) const {
    uint64_t weight = 0;
    for_each_near(floor, [&](const Place& place) {
      weight += weight_of(select_bits(place.precedes(floor), gap_of(place.level), Rounded<float>(-200)));
    });
    return sum(weight);
  }

  TANDEM_FN uint64_t sum(uint64_t own) const {
    return team_.combine(own, [](uint64_t a, uint64_t b) { return a + b; });
  }

  // A pivot is the one of some tokens that has the greatest hash. The hash can be undone, so a pass keeps
  // only that, in a loop without branches. 0 is the hash of no token.
  static TANDEM_FN uint32_t hash_of(uint32_t token) {
    const uint32_t mixed = (token + 1) * 0x9e3779b1;
    return (mixed ^ (mixed >> 15)) * 0x85ebca6b;
  }

  static TANDEM_FN uint32_t token_with(uint32_t hash) {
    const uint32_t mixed = hash * 0xa5cb9243;
    return ((mixed ^ (mixed >> 15) ^ (mixed >> 30)) * 0x0e8b2f51) - 1;
  }

  // What a pass of quickselect learns: how many places precede its pivot, and the hash of the next pivot on
  // either side.
  struct Partition {
    uint32_t count, earlier, later;
  };

  // The place that exactly the first `k` tokens precede, or all if there are no more. It is a quickselect
  // that moves nothing. A first round over the cells leaves about `k` of them for the round over the tokens.
  TANDEM_FN Place floor_of_first(uint32_t k) const {
    Place floor = last_place();
    TANDEM_ROLLED
    for (int by_cells = k < cell_count() ? 1 : 0; by_cells >= 0; --by_cells) {
      Place ceiling = {Levels<T>::FIRST_BAD, 0};  // fewer than `k` precede it
      for (Place pivot = floor;;) {
        const Partition parts = partition(ceiling, pivot, floor, by_cells != 0);
        (parts.count >= k ? floor : ceiling) = pivot;
        const uint32_t next = parts.count >= k ? parts.earlier : parts.later;
        if (parts.count == k || next == 0) break;
        const uint32_t token = token_with(next);
        pivot = {by_cells != 0 ? cells_.levels[token / BLOCK_TOKENS >> log_cell_blocks_]
                               : Level{logits_.level(token)},
                 token};
      }
    }
    return floor;
  }

  // The pivot is the floor, or lies between that and the ceiling.
  TANDEM_FN Partition partition(const Place ceiling, const Place pivot, const Place floor,
                                bool by_cells) const {
    Partition own = {};
    const auto consider = [&](const Place& place) {
      // All ones or 0.
      const auto mask = [](bool holds) { return 0 - static_cast<uint32_t>(holds); };
      const uint32_t before = mask(place.precedes(pivot));
      const uint32_t hash =
          hash_of(place.token) & mask(ceiling.precedes(place)) & mask(place.precedes(floor));
      own.count -= before;
      own.earlier = greatest(own.earlier, hash & before);
      own.later = greatest(own.later, hash & mask(pivot.precedes(place)));
    };
    if (!by_cells) for_each_near(floor, consider);
    // A cell stands for one of its tokens, in the latest place that its best could have.
    for (uint32_t cell = team_.thread(), count = cell_count(); by_cells && cell < count; cell += Team::SIZE)
      consider({cells_.levels[cell], first_token(cell + 1) - 1});
    return team_.combine(own, [](const Partition& a, const Partition& b) {
      return Partition{a.count + b.count, greatest(a.earlier, b.earlier), greatest(a.later, b.later)};
    });
  }

  const Team& team_;
  RowOfLogits<T> logits_;
  Cells<T> cells_;
  Key key_;
  uint32_t blocks_, log_cell_blocks_ = 0;
  Temperature temperature_{};
  double top_logit_ = 0;
};

// A team of one.
struct Alone {
  static constexpr uint32_t SIZE = 1;

  static TANDEM_FN uint32_t thread() { return 0; }

  template <class Value, class Function>
  static TANDEM_FN Value combine(const Value& value, const Function& /*function*/) {
    return value;
  }
};

}  // namespace tandem::detail::categorical
