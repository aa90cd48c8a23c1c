// The inner loops of a CPU fill, for any kind of vector. cpu/filler.hpp calls them.
//
// A fill has two stages. An engine writes a batch of rows, in stream order, to a buffer that stays in the
// first cache. Then a sampler maps the buffer to the output. So each engine and each sampler is compiled
// once, not once a pair, and a fill can start anywhere.
//
// `Simd` describes the vectors; `OneLane` lists what it has.
#pragma once

#include "tandem/cpu/both_lanes.hpp"
#include "tandem/stream/element.hpp"

namespace tandem::detail::cpu {

struct OneLane {
  static constexpr size_t vector_bytes = 0;
  static constexpr size_t sweep_chunks =
      8;                                    // how many chunks to step together, to hide the latency of a step
  static constexpr size_t map_vectors = 1;  // and how many vectors to map together, 1 or 2

  template <class T, size_t Count>
  using Vec = Like<T, uint32_t>;

  // Lanes from an array of `Stored`, which may be narrower and need not be aligned.
  template <class V, class Stored = LaneOf<V>>
  static TANDEM_FN V load(const void* from) {
    Stored stored;
    copy_bytes(&stored, from, sizeof(stored));
    return stored;
  }

  // Bit `i` of `bits` in lane `i`.
  template <class V>
  static TANDEM_FN V spread_bits(uint32_t bits) {
    return bits & 1;
  }

  // Lanes as an array of `T`, which may be narrower.
  template <class T, class V>
  static TANDEM_FN void store(void* to, V lanes) {
    const T value = to_value<T>(lanes);
    copy_bytes(to, &value, sizeof(value));
  }

  // Exchanges the odd lanes of `a` with the even lanes of `b`. It parts an array of pairs into their members,
  // and back.
  template <class V>
  static TANDEM_FN Pair<V> swap_pairs(V a, V b) {
    return {a, b};
  }

  // The even and the odd lanes of `a` followed by `b`, in order.
  template <class V>
  static TANDEM_FN Pair<V> unzip(V a, V b) {
    return {a, b};
  }

  static TANDEM_FN uint32_t mask_bits(bool mask) { return mask ? 1 : 0; }
};

template <class Simd, size_t LaneBytes>
inline constexpr size_t lane_count = greatest<size_t>(Simd::vector_bytes / LaneBytes, 1);

// Transposes each 4 by 4 square of words. Real vectors have `interleave_in_fours(a, b)` for it, which makes
// a0 b0 a1 b1 and a2 b2 a3 b3 of every four lanes.
template <class Simd, class V>
TANDEM_FN Words<V> transpose(const Words<V>& words) {
  if constexpr (Simd::vector_bytes == 0) {
    return words;
  } else {
    const Pair<V> ab = Simd::interleave_in_fours(words.w[0], words.w[1]);
    const Pair<V> cd = Simd::interleave_in_fours(words.w[2], words.w[3]);
    const auto low = Simd::swap_pairs(from_bits<uint64_t>(ab.z0), from_bits<uint64_t>(cd.z0));
    const auto high = Simd::swap_pairs(from_bits<uint64_t>(ab.z1), from_bits<uint64_t>(cd.z1));
    return {{from_bits<uint32_t>(low.z0), from_bits<uint32_t>(low.z1), from_bits<uint32_t>(high.z0),
             from_bits<uint32_t>(high.z1)}};
  }
}

// Where a fill is in the stream. `chunks` holds the row's eight chunks while `live`, in a form that is the
// kernel's own.
template <class Engine>
struct RowWalk {
  alignas(64) unsigned char chunks[ROW_BLOCKS * 32];
  Engine engine;
  uint64_t row;
  bool live;
};

// The chunks of one or more consecutive groups, stepped together.
template <class Simd, class Engine, size_t Chunks>
class Sweep {
  static constexpr size_t LANES = least(lane_count<Simd, 4>, Chunks);
  static constexpr size_t VECTORS = Chunks / LANES;
  using V = typename Simd::template Vec<uint32_t, LANES>;

 public:
  TANDEM_FN void start(const Engine& engine, uint64_t row) {
    // In this order of lanes, transposing leaves the blocks in stream order.
    uint32_t order[LANES];
    TANDEM_UNROLL
    for (uint32_t i = 0; i < LANES; ++i) order[i] = (i % 4 * uint32_t{LANES / 4}) + (i / 4);
    const Wide<uint32_t> first = halves(chunk_of(engine, row, 0));
    TANDEM_UNROLL
    for (uint32_t i = 0; i < VECTORS; ++i) {
      const V low = V(first.low + (i * uint32_t{LANES})) + Simd::template load<V>(order);
      const V high =
          Chunks == ROW_BLOCKS ? V(first.high) : select(low < V(first.low), V(first.high + 1), V(first.high));
      states_[i] = Engine::start(spread<V>(engine.key), Wide<V>{low, high});
    }
  }

  TANDEM_FN void skip(uint32_t rows) {
    TANDEM_UNROLL
    for (auto& state : states_) Engine::skip(state, rows);
  }

  // Each group's rows follow one another; the groups are `group_rows` apart.
  TANDEM_FN void write(unsigned char* out, size_t rows, size_t group_rows) {
    for (size_t row = 0; row < rows; ++row) {
      TANDEM_UNROLL
      for (size_t i = 0; i < VECTORS; ++i) {
        const Words<V> blocks = transpose<Simd>(Engine::next(states_[i]));
        TANDEM_UNROLL
        for (size_t k = 0; k < 4; ++k) {
          const size_t word = ((4 * i) + k) * LANES;
          const size_t place = (((word / ROW_WORDS * group_rows) + row) * ROW_WORDS) + (word % ROW_WORDS);
          Simd::template store<uint32_t>(out + (4 * place), blocks.w[k]);
        }
      }
    }
  }

 private:
  typename Engine::template State<V> states_[VECTORS];
};

// Writes the next `rows` rows of `walk`.
template <class Simd, class Engine>
TANDEM_FN void write_rows(RowWalk<Engine>& walk, size_t rows, unsigned char* out) {
  constexpr size_t groups = Simd::sweep_chunks / ROW_BLOCKS;
  const Engine engine = walk.engine;
  const size_t group_rows = chunk_length_of(engine);
  while (rows != 0) {
    const uint32_t depth = depth_of(engine, walk.row);
    size_t done = groups * group_rows;
    if (groups > 1 && depth == 0 && rows >= done) {
      Sweep<Simd, Engine, Simd::sweep_chunks> sweep;
      sweep.start(engine, walk.row);
      sweep.write(out, group_rows, group_rows);
    } else {
      Sweep<Simd, Engine, ROW_BLOCKS> sweep;
      static_assert(sizeof(sweep) <= sizeof(walk.chunks));
      if (depth != 0 && walk.live) {
        copy_bytes(&sweep, walk.chunks, sizeof(sweep));
      } else {
        sweep.start(engine, walk.row);
        sweep.skip(depth);
      }
      done = least(rows, group_rows - depth);
      sweep.write(out, done, 0);
      if (depth + done != group_rows) copy_bytes(walk.chunks, &sweep, sizeof(sweep));
    }
    walk.live = true;
    walk.row += done;
    rows -= done;
    out += done * (ROW_BITS / 8);
  }
}

// Up to 16 fallback streams: their numbers go in, and their keys and one block of each come out, word by
// word.
struct Fallbacks {
  static constexpr size_t CAPACITY = 16;
  uint32_t low[CAPACITY], high[CAPACITY];
  uint32_t key[4][CAPACITY], block[4][CAPACITY];
};

// `column` says which block of the first row.
template <class Simd, class Engine>
TANDEM_FN void open_fallbacks(const Engine& parent, Fallbacks& streams, size_t count, uint32_t column) {
  using V = typename Simd::template Vec<uint32_t, lane_count<Simd, 4>>;
  for (size_t i = 0; i < count; i += lane_count<Simd, 4>) {
    const Wide<V> number = {Simd::template load<V>(streams.low + i),
                            Simd::template load<V>(streams.high + i)};
    const Words<V> key = Engine::split_key(spread<V>(parent.key), number);
    auto state = Engine::start(key, Wide<V>{V(column), V(0)});
    const Words<V> block = Engine::next(state);
    TANDEM_UNROLL
    for (size_t k = 0; k < 4; ++k) {
      Simd::template store<uint32_t>(streams.key[k] + i, key.w[k]);
      Simd::template store<uint32_t>(streams.block[k] + i, block.w[k]);
    }
  }
}

// Maps `UNITS` units: one vector of them, or two.
template <class Simd, class S>
struct VectorMap {
  using T = typename S::value_type;
  using Word = typename S::Word;
  static constexpr size_t LANES = lane_count<Simd, greatest(sizeof(Word), sizeof(T))>;
  static constexpr size_t UNITS = LANES * Simd::map_vectors;
  static constexpr size_t UNIT_BYTES = S::values * sizeof(T);
  using V = typename Simd::template Vec<Word, LANES>;

  // Reads from bit `offset` of `bits` on. Returns a bit for each unit that missed.
  template <class Table>
  static TANDEM_FN uint32_t run(const S& sampler, const Table& table, const unsigned char* bits,
                                size_t offset, unsigned char* out) {
    V words[unit_words<S>];
    load(bits, offset, words);
    if constexpr (Simd::map_vectors == 1) {
      return store(out, map_unit(sampler, table, words));
    } else {
      V later[unit_words<S>];
      load(bits + (LANES * S::width * S::values / 8), offset + (LANES * S::width * S::values % 8), later);
      Both<V> both[unit_words<S>];
      TANDEM_UNROLL
      for (size_t i = 0; i < unit_words<S>; ++i) both[i] = {words[i], later[i]};
      const auto halves = part(map_unit(sampler, table, both));
      return store(out, halves.z0) | (store(out + (LANES * UNIT_BYTES), halves.z1) << LANES);
    }
  }

 private:
  template <class R>
  static TANDEM_FN Pair<R> part(const Both<R>& values) {
    return {values.a, values.b};
  }

  template <class R>
  static TANDEM_FN Pair<Pair<R>> part(const Pair<Both<R>>& pairs) {
    return {{pairs.z0.a, pairs.z1.a}, {pairs.z0.b, pairs.z1.b}};
  }

  template <class R, class M>
  static TANDEM_FN Pair<Attempt<R, M>> part(const Attempt<Both<R>, BothMasks<M>>& attempts) {
    return {{attempts.value.a, attempts.missed.a}, {attempts.value.b, attempts.missed.b}};
  }

  static TANDEM_FN void load(const unsigned char* bits, size_t offset, V* words) {
    const unsigned char* from = bits + (offset / 8);
    if constexpr (S::width == 1) {
      words[0] = Simd::template spread_bits<V>(OneLane::load<uint32_t>(from) >> (offset % 8));
    } else if constexpr (unit_words<S> == 1) {
      words[0] = Simd::template load<V, UnsignedOfSize<S::width / 8>>(from);
    } else if constexpr (unit_words<S> == 4) {
      constexpr size_t step = LANES * sizeof(Word);
      const Pair<V> front = Simd::unzip(Simd::template load<V>(from), Simd::template load<V>(from + step));
      const Pair<V> back =
          Simd::unzip(Simd::template load<V>(from + (2 * step)), Simd::template load<V>(from + (3 * step)));
      const Pair<V> even = Simd::unzip(front.z0, back.z0);
      const Pair<V> odd = Simd::unzip(front.z1, back.z1);
      words[0] = even.z0;
      words[1] = odd.z0;
      words[2] = even.z1;
      words[3] = odd.z1;
    } else {
      const V a = Simd::template load<V>(from);
      const V b = Simd::template load<V>(from + (LANES * sizeof(Word)));
      const Pair<V> parted = S::values == 2 ? Simd::swap_pairs(a, b) : Simd::unzip(a, b);
      words[0] = parted.z0;
      words[1] = parted.z1;
    }
  }

  template <class Result>
  static TANDEM_FN uint32_t store(unsigned char* out, const Result& result) {
    if constexpr (S::can_miss) {
      Simd::template store<T>(out, result.value);
      return Simd::mask_bits(result.missed);
    } else if constexpr (S::values == 2) {
      const auto joined = Simd::swap_pairs(result.z0, result.z1);
      Simd::template store<T>(out, joined.z0);
      Simd::template store<T>(out + (LANES * sizeof(T)), joined.z1);
    } else {
      Simd::template store<T>(out, result);
    }
    return 0;
  }
};

// The buffer of bits must be readable this far past its last unit.
inline constexpr size_t OVERREAD_BYTES = 512;

// Maps `units` units, from bit `offset` of `bits` on. Lists those that missed in `misses`, and returns how
// many did.
template <class Simd, class S>
TANDEM_FN size_t map_units(const S& shared_sampler, const unsigned char* bits, size_t offset, size_t units,
                           unsigned char* out, uint16_t* misses) {
  using Map = VectorMap<Simd, S>;
  constexpr size_t lanes = Map::UNITS;
  constexpr size_t unit_bits = S::width * S::values;
  constexpr size_t unit_bytes = Map::UNIT_BYTES;
  const S sampler = shared_sampler;  // so that stores cannot seem to change it
  const auto table = sampler.table(InPlace{});
  if constexpr (S::width != 1) {
    bits += offset / 8;
    offset = 0;
  }
  size_t missed = 0;
  const auto note = [&](size_t first, uint32_t flags) {
    if constexpr (S::can_miss) {
      for (; TANDEM_RARELY(flags != 0); flags &= flags - 1) {
        misses[missed++] =
            static_cast<uint16_t>(first + static_cast<size_t>(bit_length(flags & (0 - flags))) - 1);
      }
    }
  };
  size_t done = 0;
  for (; done + lanes <= units; done += lanes) {
    note(done, Map::run(sampler, table, bits + (done * unit_bits / 8), offset + (done * unit_bits % 8),
                        out + (done * unit_bytes)));
  }
  if (done != units) {
    unsigned char last[lanes * unit_bytes];
    note(done,
         Map::run(sampler, table, bits, offset + (done * unit_bits), last) & ((1U << (units - done)) - 1));
    copy_bytes(out + (done * unit_bytes), last, (units - done) * unit_bytes);
  }
  return missed;
}

// The kernels above, called in place. cpu/dispatch.hpp has the other source of them: the library's, by
// instruction set.
template <class Simd>
struct InlineKernels {
  template <class Engine>
  static TANDEM_FN void write_rows(RowWalk<Engine>& walk, size_t rows, unsigned char* out) {
    cpu::write_rows<Simd>(walk, rows, out);
  }

  template <class Engine>
  static TANDEM_FN void open_fallbacks(const Engine& parent, Fallbacks& streams, size_t count,
                                       uint32_t column) {
    cpu::open_fallbacks<Simd>(parent, streams, count, column);
  }

  template <class S>
  static TANDEM_FN size_t map_units(const S& sampler, const unsigned char* bits, size_t offset, size_t units,
                                    unsigned char* out, uint16_t* misses) {
    return cpu::map_units<Simd>(sampler, bits, offset, units, out, misses);
  }
};

}  // namespace tandem::detail::cpu
