// One warp's work on its strips. gpu/strip_layout.hpp explains the shape, and gpu/fill_kernel.hpp what a
// `Team` is.
//
// In each round the threads change roles, and pass the stream's bits to each other through local memory. For
// a warp of 32:
//
//   making: a thread steps one chunk               mapping: a thread maps one packet of each window
//
//   lane:   0   1  ..  7    8 .. 15   ..  31
//           |   |      |    |      |       |
//         [b0  b1  .. b7]  [strip 1]  [strips 2, 3]      window of strip 0:  [p0 p1 p2 ...        p31]
//         [b8  b9  ..    ]                                                     |  |  |             |
//         [              ]     ---- sync ---->                          lane:  0  1  2  ...       31
//         [      ..   b31]                                                     |  |  |             |
//         window of strip 0: four rows                               output:  [512 contiguous bytes  ]
//
// A thread whose element misses puts it in the warp's queue. Once there is one for each thread, all retry.
#pragma once

#include "tandem/gpu/strip.hpp"

namespace tandem::detail::gpu {

// A retry costs the whole warp about 20 steps, so misses wait here until every thread can take one.
template <class S, unsigned Warp, bool = S::can_miss>
struct MissQueue {
  uint32_t place[2 * Warp];  // the element times the number of strips, plus its strip
  // How many blocks of its fallback it has used, or else the words that missed.
  std::conditional_t<retries_plainly<S>, uint32_t, UnitWords<S>> past[2 * Warp];
};

template <class S, unsigned Warp>
struct MissQueue<S, Warp, false> {};

template <class S, unsigned Warp>
struct WarpMemory {
  static constexpr unsigned STRIPS = Warp / ROW_BLOCKS;

  Window windows[STRIPS];
  Strip strips[STRIPS];
  typename S::value_type last_values[2][STRIPS];  // of skewed windows, by the round's parity
  MissQueue<S, Warp> misses;
};

template <class Team, class PlanType, class Sink, unsigned Warp>
class WarpFiller {
  using S = typename PlanType::Sampler;
  using T = typename S::value_type;
  using Engine = typename PlanType::Engine;
  using Sizes = Shape<S, Sink>;
  static constexpr unsigned PACKET = Sizes::packet;
  static constexpr unsigned STRIPS = WarpMemory<S, Warp>::STRIPS;
  // The threads that share a window. Where it has too few packets for the warp, several are mapped at once.
  static constexpr unsigned LANES = least(Warp, Sizes::window / PACKET);
  static constexpr unsigned SIDE_BY_SIDE = Warp / LANES;
  static constexpr unsigned PASSES = Sizes::window / (LANES * PACKET);
  static_assert(!S::can_miss || S::width >= 16, "a thread's misses of one round must fit a word");

  // In a plain round every window is whole, and goes out in packets.
  enum Round : uint8_t { PLAIN, PLAIN_SKEWED, ANY };

 public:
  TANDEM_FN WarpFiller(const Team& team, const PlanType& plan, const Sink& sink, WarpMemory<S, Warp>& memory)
      : team_(team), plan_(plan), sink_(sink), memory_(memory), lane_(team.thread() % Warp) {}

  // `own` is the strip of this thread's eight, and `engine` has its stream.
  template <class Table>
  TANDEM_FN void run(const Table& table, const Engine& engine, StripStart own) {
    const bool shifted = team_.ballot(own.shift != 0) != 0;
    const uint32_t late_words = (0 - (own.shift / 32)) % 4;
    own.strip.window = 4 * ((shifted ? own.shift / 32 : ROW_WORDS) + late_words);
    own.strip.bit = static_cast<uint16_t>(own.shift % 32);
    if (lane_ % ROW_BLOCKS == 0) memory_.strips[lane_ / ROW_BLOCKS] = own.strip;
    team_.sync();

    uint32_t plain_begin = 0;
    uint32_t plain_end = ~0U;
    uint32_t stop = 0;
    uint32_t skewed = 0;
    TANDEM_UNROLL
    for (const Strip& strip : memory_.strips) {
      plain_begin = greatest(plain_begin, strip.begin);
      plain_end = least(plain_end, strip.end);
      stop = greatest(stop, strip.end);
      if (S::values == 2) skewed += strip.skewed;
    }
    if (skewed != 0) ++plain_begin;  // a plain round also puts the element before it, again
    if ((skewed != 0 && (skewed != STRIPS || !Sink::rewritable || PASSES != 1)) || !sink_.dense())
      plain_end = 0;

    ChunkWriter<Engine> column(own.row, lane_, memory_.windows, late_words);
    for (uint32_t first = 0; first < stop; first += Sizes::window) {
      if (shifted && first != 0) column.carry();
      column.write(engine, shifted && first == 0 ? 0 : 1);
      team_.sync();
      ends_plain_ = first + (2 * Sizes::window) > plain_end;
      const bool plain = first >= plain_begin && first + Sizes::window <= plain_end;
      [[maybe_unused]] const uint32_t missed = !plain        ? map_round<ANY>(table, first)
                                               : skewed != 0 ? map_round<PLAIN_SKEWED>(table, first)
                                                             : map_round<PLAIN>(table, first);
      if constexpr (S::can_miss) handle_misses(table, missed, first, first + Sizes::window >= stop);
      team_.sync();
    }
  }

 private:
  // Returns a bit for each element that missed.
  template <class Table>
  TANDEM_FN uint32_t map_packet(const Table& table, const Bits& bits, uint64_t index,
                                T (&values)[PACKET]) const {
    uint32_t misses = 0;
    TANDEM_UNROLL
    for (unsigned i = 0; i < PACKET; i += S::values) {
      const Unit<S> unit =
          first_attempt(plan_.sampler, table, words_at<S>(bits, i * S::width).word, index + i);
      values[i] = unit.value[0];
      values[i + S::values - 1] = unit.value[S::values - 1];
      if (unit.missed) misses |= 1U << i;
    }
    return misses;
  }

  TANDEM_FN unsigned strip_at(unsigned turn) const { return (turn * SIDE_BY_SIDE) + (lane_ / LANES); }
  TANDEM_FN bool ends_window() const { return lane_ % LANES == LANES - 1; }
  TANDEM_FN uint32_t packet_at(unsigned pass) const { return ((pass * LANES) + (lane_ % LANES)) * PACKET; }

  template <unsigned Count>
  TANDEM_FN Bits read(unsigned strip, uint32_t in_window) const {
    const auto* bytes =
        reinterpret_cast<const unsigned char*>(memory_.windows[strip].words) + memory_.strips[strip].window;
    const uint32_t offset =
        (in_window * S::width) + (S::width < 32 && Count < 32 ? memory_.strips[strip].bit : 0);
    return read_bits<Count, word_bits<S>>(reinterpret_cast<const uint32_t*>(bytes) + (offset / 32),
                                          Count < 32 ? offset % 32 : memory_.strips[strip].bit);
  }

  // Maps the windows whose first element is `first`. Returns this thread's misses, numbered by turn, pass and
  // place.
  template <Round Kind, class Table>
  TANDEM_FN uint32_t map_round(const Table& table, uint32_t first) const {
    uint32_t missed = 0;
    if constexpr (Kind == ANY) {
      TANDEM_ROLLED
      for (unsigned turn = 0; turn < STRIPS / SIDE_BY_SIDE; ++turn)
        missed |= map_window<Kind>(table, sink_, turn, first);
    } else {
      Sink sink = sink_.packed().from(first + packet_at(0));
      if constexpr (is_store<Sink>) hold(sink.out);
      TANDEM_UNROLL
      for (unsigned turn = 0; turn < STRIPS / SIDE_BY_SIDE; ++turn)
        missed |= map_window<Kind>(table, sink, turn, first);
    }
    return missed;
  }

  // In a plain round, `round_sink` starts at this thread's first packet.
  template <Round Kind, class Table>
  TANDEM_FN uint32_t map_window(const Table& table, const Sink& round_sink, unsigned turn,
                                uint32_t first) const {
    const Strip strip = memory_.strips[strip_at(turn)];
    if (Kind == ANY && (first >= strip.end || first + Sizes::window <= strip.begin)) return 0;
    const bool whole = Kind != ANY || (first >= strip.begin && first + Sizes::window <= strip.end);
    const Sink sink = round_sink.for_run({strip.index, strip.offset});
    uint32_t missed = 0;
    for (unsigned pass = 0; pass < PASSES; ++pass) {
      const uint32_t element = first + packet_at(pass);
      const Bits bits = read<PACKET * S::width>(strip_at(turn), packet_at(pass));
      T values[PACKET];
      const uint32_t misses = map_packet(table, bits, strip.index + element, values);
      const uint32_t wanted = whole ? ALL : below(strip.end, element) & ~below(strip.begin, element);
      const bool packed = whole && (Kind != ANY || sink.dense()) && (Sink::rewritable || misses == 0);
      if constexpr (S::values == 2 && Sink::takes_packets && Kind != PLAIN) {
        if (ends_window())
          memory_.last_values[first / Sizes::window % 2][strip_at(turn)] = values[PACKET - 1];
      }
      if constexpr (Kind == PLAIN_SKEWED && S::values == 2 && Sink::takes_packets) {
        put_skewed(sink, values, memory_.last_values[1 - (first / Sizes::window % 2)][strip_at(turn)]);
      } else {
        put(sink, Kind == ANY ? element : pass * LANES * PACKET, values,
            packed && (Kind != ANY || strip.skewed == 0), Sink::rewritable ? wanted : wanted & ~misses);
      }
      if constexpr (S::can_miss) missed |= (misses & wanted) << (((turn * PASSES) + pass) * PACKET);
    }
    return missed;
  }

  // A rare miss waits long for its retry. If its line had left the cache by then, memory would have to read
  // it back. So packets are stored for early eviction, and a miss touches its line with a plain store, which
  // makes it stay.
  TANDEM_FN bool keeps_missed_lines() const {
    return S::can_miss && Sink::rewritable && plan_.sampler.misses_rarely();
  }

  static constexpr uint32_t ALL = (1U << PACKET) - 1;

  // A bit for each element of a packet that is before `limit`.
  static TANDEM_FN uint32_t below(uint32_t limit, uint32_t element) {
    return (1U << least(greatest(limit, element) - element, unsigned{PACKET})) - 1;
  }

  TANDEM_FN void put(const Sink& sink, uint32_t at, const T (&values)[PACKET], [[maybe_unused]] bool packed,
                     uint32_t wanted) const {
    if constexpr (Sink::takes_packets) {
      if (packed) return sink.put_packet(at, values, keeps_missed_lines());
    }
    TANDEM_UNROLL
    for (unsigned i = 0; i < PACKET; ++i) {
      if (((wanted >> i) & 1) != 0) sink.put(at + i, values[i]);
    }
  }

  // Each thread takes its neighbour's last value, to fill an aligned packet. The first takes that of the
  // window before.
  TANDEM_FN void put_skewed(const Sink& sink, const T (&values)[PACKET], T before) const {
    using Word = WordFor<8 * sizeof(T)>;
    const Word neighbours = team_.from_previous(Word{bit_cast<BitsOf<T>>(values[PACKET - 1])});
    T moved[PACKET];
    moved[0] = lane_ % LANES == 0 ? before : bit_cast<T>(static_cast<BitsOf<T>>(neighbours));
    TANDEM_UNROLL
    for (unsigned i = 1; i < PACKET; ++i) moved[i] = values[i - 1];
    sink.put_packet(-1, moved, false);
    if (ends_plain_ && ends_window()) sink.put(PACKET - 1, values[PACKET - 1]);
  }

  template <class Table>
  TANDEM_FN void handle_misses(const Table& table, uint32_t missed, uint32_t first, bool last_round) {
    MissQueue<S, Warp>& queue = memory_.misses;
    for (;;) {
      if (queued_ < Warp && team_.ballot(missed != 0) != 0) {
        const uint32_t slot = claim(missed != 0);
        if (missed == 0) continue;
        const uint32_t number = lowest_bit(missed);
        missed &= missed - 1;
        const unsigned strip = strip_at(number / (PASSES * PACKET));
        const uint32_t in_window = packet_at((number / PACKET) % PASSES) + (number % PACKET);
        queue.place[slot] = ((first + in_window) * STRIPS) + strip;
        if constexpr (retries_plainly<S>) {
          queue.past[slot] = 0;
        } else {
          queue.past[slot] = words_at<S>(read<S::width>(strip, in_window), 0);
        }
        if (keeps_missed_lines())
          sink_.for_run({0, memory_.strips[strip].offset}).put(first + in_window, T{});
      } else if (queued_ >= Warp || (last_round && queued_ != 0)) {
        retry_queued(table);
      } else {
        return;
      }
    }
  }

  // A slot of the queue for each thread that wants one.
  TANDEM_FN uint32_t claim(bool wanted) {
    const WordFor<Warp> wanting = team_.ballot(wanted);
    const uint32_t slot = queued_ + count_ones(wanting & ((WordFor<Warp>{1} << lane_) - 1));
    queued_ += count_ones(wanting);
    return slot;
  }

  template <class Table>
  TANDEM_FN void retry_queued([[maybe_unused]] const Table& table) {
    MissQueue<S, Warp>& queue = memory_.misses;
    const uint32_t count = least(queued_, uint32_t{Warp});
    queued_ -= count;
    team_.sync();  // also puts the first attempts' stores before these
    uint32_t place = 0;
    [[maybe_unused]] uint32_t used = 0;  // blocks, by an element that goes back to the queue
    if (lane_ < count) {
      place = queue.place[queued_ + lane_];
      const auto past = queue.past[queued_ + lane_];
      const Strip& strip = memory_.strips[place % STRIPS];
      const uint64_t index = strip.index + (place / STRIPS);
      const Sink sink = sink_.for_run({strip.index, strip.offset});
      auto fallback =
          fallback_at<S>(plan_.parent_of(index), plan_.start + (plan_.in_stream(index) * S::width));
      if constexpr (retries_plainly<S>) {
        // A full warp does not wait for its unluckiest thread: it tries one block each.
        Access::move_to(fallback, uint64_t{past} * BLOCK_BITS);
        Unit<S> unit;
        do {
          unit = first_attempt(plan_.sampler, table, draw_words<S>(fallback).word, index);
        } while (unit.missed && (count < Warp || fallback.position() % BLOCK_BITS != 0));
        if (unit.missed) used = static_cast<uint32_t>(fallback.position() / BLOCK_BITS);
        if (!unit.missed) sink.put(place / STRIPS, unit.value[0]);
      } else {
        sink.put(place / STRIPS, retry_unit(plan_.sampler, fallback, past.word, index));
      }
    }
    team_.sync();
    if constexpr (retries_plainly<S>) {
      const uint32_t slot = claim(used != 0);
      if (used != 0) {
        queue.place[slot] = place;
        queue.past[slot] = used;
      }
    }
  }

  const Team& team_;
  const PlanType& plan_;
  const Sink& sink_;
  WarpMemory<S, Warp>& memory_;
  unsigned lane_;
  uint32_t queued_ = 0;
  bool ends_plain_ = false;  // the next round is not plain
};

}  // namespace tandem::detail::gpu
