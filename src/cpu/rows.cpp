// A stream for each row. The way depends on the rows' length:
//
// - Short rows take a lane each, and their bits are then mapped together. A row with a miss is made again
// alone.
// - A long child is an ordinary fill, and so is a part of a short one.
// - Long walks take a lane each too. If the sampler can miss, each is stepped alone, but still mapped in
// vectors.
#include "tandem/cpu/rows.hpp"

#include <algorithm>
#include <span>

namespace tandem::detail::cpu {
namespace {

constexpr size_t SHORT_ROW_BYTES = 1024;  // of bits, and of values
constexpr size_t PASS_BYTES = MOST_LANES * SHORT_ROW_BYTES;
constexpr size_t PASS_ROWS = 128;

struct Buffer {
  alignas(64) unsigned char bytes[PASS_BYTES + OVERREAD_BYTES];
};

// An array with any strides, whose elements are numbered in C order.
struct Output {
  const Region& region;
  unsigned char* out;
  int64_t stride;
  size_t size;  // of an element

  // Null unless the array has no gaps.
  unsigned char* packed_at(uint64_t index) const {
    return region.runs == 1 && stride == 1 ? out + (index * size) : nullptr;
  }

  void put(uint64_t index, const unsigned char* values, size_t count) const {
    const auto bytes = static_cast<int64_t>(size);
    uint64_t along = index % region.length;
    for (uint64_t run = index / region.length; count != 0; ++run, along = 0) {
      const size_t length = least<uint64_t>(count, region.length - along);
      unsigned char* to = out + ((region.run(run).offset + (static_cast<int64_t>(along) * stride)) * bytes);
      const auto spread = [&](auto each) {
        for (size_t i = 0; i < length; ++i)
          copy_bytes(to + (static_cast<int64_t>(i) * stride * bytes), values + (i * each), each);
      };
      if (stride == 1) {
        copy_bytes(to, values, length * size);
      } else if (size == 4) {
        spread(std::integral_constant<size_t, 4>());
      } else if (size == 8) {
        spread(std::integral_constant<size_t, 8>());
      } else {
        spread(size);
      }
      values += length * size;
      count -= length;
    }
  }
};

// Puts a link's number for each of some rows in one half of each block.
void gather_numbers(const KeyChain& chain, const KeyChain::Link& link, uint64_t first, size_t rows,
                    size_t half, Block* blocks) {
  uint64_t numbers[PASS_ROWS];
  gather_indices(chain, link, first, rows, numbers);
  for (size_t i = 0; i < rows; ++i) copy_bytes(&blocks[i].w[2 * half], &numbers[i], 8);
}

// The id and the step of each row. `addresses` has room for whole vectors.
void gather_addresses(const KeyChain& chain, uint64_t first, size_t rows, Block* addresses) {
  std::fill(addresses + rows, addresses + align(rows, MOST_LANES), Block{});
  for (size_t half = 0; half < 2; ++half)
    gather_numbers(chain, chain.links[half], first, rows, half, addresses);
}

// `keys` has room for whole vectors.
void derive(const Kernels& kernels, const AnyEngine& parent, const KeyChain& chain, uint64_t first,
            size_t rows, Key* keys) {
  const size_t room = align(rows, MOST_LANES);
  std::fill_n(keys, room, parent.key);
  if (chain.starts_from_keys && chain.arrays.rank == 1 && chain.arrays.arrays[0].strides[0] == 1) {
    std::copy_n(static_cast<const Key*>(chain.arrays.arrays[0].data) + first, rows, keys);
  } else if (chain.starts_from_keys) {
    for (size_t i = 0; i < rows; ++i) keys[i] = chain.first_key(chain.arrays.locate(first + i));
  }
  alignas(64) Block numbers[PASS_ROWS];
  std::fill_n(numbers, room, Block{});
  for (const KeyChain::Link& link : std::span(chain.links, chain.length)) {
    gather_numbers(chain, link, first, rows, 0, numbers);
    kernels.rows_of(parent).derive_keys(keys, numbers, rows, link.is_sub);
  }
}

// Elements `column` to `column + count` of a row whose child is known.
void store_child(const Kernels& kernels, const RowsJob& job, const AnyEngine& child, uint64_t row,
                 uint64_t column, uint64_t count, const Destination& to) {
  const AnyPlan plan = {job.sampler, job.functions,
                        child,       job.can_miss() ? child.sub(job.functions->purpose) : child,
                        job.start,   row * job.columns};
  job.store_share(
      kernels, &plan, Region::whole(column + count),
      {static_cast<unsigned char*>(to.out) - (static_cast<int64_t>(column * job.element_bytes) * to.stride),
       to.stride, to.past_cache},
      {0, 1, column, count});
}

// A `StoreJob`'s work, for long children.
void store_children(const Kernels& kernels, const void* erased, const Region& region, const Destination& to,
                    const Share& share) {
  const auto& job = *static_cast<const RowsJob*>(erased);
  for (uint64_t number = share.first_run; number < share.end_run; ++number) {
    const Run run = region.run(number);
    for (uint64_t at = share.first; at < share.first + share.count;) {
      const uint64_t row = (run.index + at) / job.columns;
      const uint64_t column = (run.index + at) % job.columns;
      const uint64_t count = least(share.first + share.count - at, job.columns - column);
      const int64_t offset = run.offset + (static_cast<int64_t>(at) * to.stride);
      const AnyEngine child =
          job.engine.visit([&](auto parent) { return AnyEngine(job.chain->child(parent, row)); });
      store_child(kernels, job, child, row, column, count,
                  {static_cast<unsigned char*>(to.out) + (offset * static_cast<int64_t>(job.element_bytes)),
                   to.stride, to.past_cache && count >= STREAMED_RUN});
      at += count;
    }
  }
}

void map(const Kernels& kernels, const RowsJob& job, const Units& units, const Indices& indices) {
  if (job.kind == MapKind::raw) {
    copy_bytes(units.out, units.bits, units.count * job.element_bytes);
    return;
  }
  if (job.can_miss()) std::fill_n(units.misses, divide_up<size_t>(units.count, 64), 0);
  job.functions->map(job.sampler, kernels, units, indices);
}

// How many units of a long walk to make at once: whole blocks, whose bits and values fit a short row.
size_t piece_units(const RowsJob& job) {
  return 8 * SHORT_ROW_BYTES /
         greatest<size_t>(job.unit_bits(), 8 * job.layout.values * std::bit_ceil(job.element_bytes));
}

// One walk, a piece at a time. A miss takes more of the walk's own bits, which moves all later elements, so a
// piece counts only as far as its first miss.
template <class Engine>
class LoneWalk {
 public:
  LoneWalk(const Kernels& kernels, const RowsJob& job, uint64_t row)
      : kernels_(kernels),
        job_(job),
        walk_(job.chain->walk(Engine{}.with_key(job.engine.key), row)),
        row_(row) {}

  // Calls `put(column, values, count)` for each piece.
  template <class Put>
  void run(const Put& put) {
    const size_t per_unit = job_.layout.values;
    const size_t most = piece_units(job_);
    size_t ahead = job_.can_miss() ? least<size_t>(most, 32) : most;
    for (uint64_t column = 0; column < job_.columns;) {
      const size_t units =
          next_piece((row_ * job_.columns) + column,
                     least<uint64_t>(ahead, divide_up<uint64_t>(job_.columns - column, per_unit)));
      const size_t count = least<uint64_t>(units * per_unit, job_.columns - column);
      put(column, values_, count);
      column += count;
      if (job_.can_miss()) ahead = least(most, align((ahead + (2 * units)) / 2, 8));
    }
  }

 private:
  // Returns how many of the `units` it has made.
  size_t next_piece(uint64_t index, size_t units) {
    const Walk<Engine> before = walk_;
    read(units);
    uint64_t misses[SHORT_ROW_BYTES / 64];
    map(kernels_, job_, {bits_, 0, units, values_, misses}, {index});
    for (size_t word = 0; job_.can_miss() && 64 * word < units; ++word) {
      if (misses[word] == 0) continue;
      const size_t missed = (64 * word) + lowest_bit(misses[word]);
      walk_ = before;
      read(missed + 1);
      uint64_t words[4] = {};
      copy_bytes(words, bits_ + (missed * job_.layout.width / 8), job_.layout.width / 8);
      AnySource source(walk_);
      job_.functions->retry(job_.sampler, source, words, index + missed,
                            values_ + (missed * job_.element_bytes));
      return missed + 1;
    }
    return units;
  }

  void read(size_t units) {
    Walk<Engine> walk = walk_;  // a copy stays in registers
    const size_t bytes = divide_up<size_t>(units * job_.unit_bits(), 8);
    const auto repeat = [&](size_t step, const auto& draw) {
      for (size_t at = 0; at < bytes; at += step) {
        const auto drawn = draw();
        copy_bytes(bits_ + at, &drawn, sizeof(drawn));
      }
    };
    // Without misses, pieces start where blocks do.
    if (!job_.can_miss() || job_.layout.width >= BLOCK_BITS) {
      repeat(16, [&] { return walk.next_block(); });
    } else if (job_.layout.width >= 32) {
      repeat(4, [&] { return walk.template bits<32>(); });
    } else {
      repeat(job_.layout.width / 8,
             [&] { return job_.layout.width == 8 ? walk.template bits<8>() : walk.template bits<16>(); });
    }
    walk_ = walk;
  }

  alignas(64) unsigned char bits_[SHORT_ROW_BYTES + OVERREAD_BYTES];
  alignas(64) unsigned char values_[SHORT_ROW_BYTES];
  const Kernels& kernels_;
  const RowsJob& job_;
  Walk<Engine> walk_;
  uint64_t row_;
};

void store_walk(const Kernels& kernels, const RowsJob& job, uint64_t row,
                const std::function<void(uint64_t, const unsigned char*, size_t)>& put) {
  job.engine.visit(
      [&]<class Engine>(const Engine& /*walks*/) { LoneWalk<Engine>(kernels, job, row).run(put); });
}

// Copies at least `bytes`, and up to 15 more. For so few, that is much quicker than an exact copy.
TANDEM_INLINE void copy_roughly(unsigned char* to, const unsigned char* from, size_t from_step,
                                size_t bytes) {
  for (size_t at = 0; at < bytes; at += 16, from += from_step) copy_bytes(to + at, from, 16);
}

// Up to `MOST_LANES` long walks of a sampler that cannot miss, a piece of each at a time.
void store_walks_in_lanes(const Kernels& kernels, const RowsJob& job, uint64_t first, size_t rows,
                          const Output& output) {
  alignas(64) Block addresses[MOST_LANES];
  gather_addresses(*job.chain, first, rows, addresses);
  WalkStates states;
  Buffer blocks;
  alignas(64) unsigned char bits[SHORT_ROW_BYTES + OVERREAD_BYTES];
  alignas(64) unsigned char values[SHORT_ROW_BYTES];
  const size_t piece = piece_units(job) * job.layout.values;
  for (uint64_t column = 0; column < job.columns; column += piece) {
    const size_t count = least<uint64_t>(piece, job.columns - column);
    const size_t units = divide_up<size_t>(count, job.layout.values);
    const RowBlocks wanted = {rows, column * job.layout.width / BLOCK_BITS,
                              divide_up<size_t>(units * job.unit_bits(), BLOCK_BITS),
                              reinterpret_cast<Block*>(blocks.bytes), MOST_LANES};
    kernels.rows_of(job.engine).write_walks(job.engine.key, addresses, wanted, &states);
    for (size_t i = 0; i < rows; ++i) {
      const uint64_t index = ((first + i) * job.columns) + column;
      unsigned char* const direct = count % job.layout.values == 0 ? output.packed_at(index) : nullptr;
      copy_roughly(bits, blocks.bytes + (i * sizeof(Block)), MOST_LANES * sizeof(Block),
                   wanted.count * sizeof(Block));
      map(kernels, job, {bits, 0, units, direct != nullptr ? direct : values, nullptr}, {index});
      if (direct == nullptr) output.put(index, values, count);
    }
  }
}

// The sizes of a short row. It is mapped in whole bytes and whole pairs, so it may have spare elements.
struct ShortRow {
  explicit ShortRow(const RowsJob& job)
      : first_byte(job.start % BLOCK_BITS / 8),
        spare_before(job.start % 8),
        bytes(
            divide_up<size_t>(spare_before + (align(job.columns, job.layout.values) * job.layout.width), 8)),
        blocks(divide_up(first_byte + bytes, sizeof(Block))),
        elements(8 * bytes / job.layout.width) {}

  static bool suits(const RowsJob& job) {
    if (job.columns > SHORT_ROW_BYTES) return false;
    const ShortRow row(job);
    return row.blocks * sizeof(Block) <= SHORT_ROW_BYTES &&
           row.elements * job.element_bytes <= SHORT_ROW_BYTES;
  }

  size_t first_byte;  // in its first block
  size_t spare_before, bytes, blocks, elements;
};

class ShortRows {
 public:
  ShortRows(const Kernels& kernels, const RowsJob& job, const Output& output)
      : kernels_(kernels), job_(job), output_(output), row_(job) {
    // Half the room, so that a pass stays in the first cache.
    const size_t widest = greatest(row_.blocks * sizeof(Block), row_.elements * job.element_bytes);
    pass_rows_ = std::clamp(PASS_BYTES / 2 / widest / MOST_LANES * MOST_LANES, MOST_LANES, PASS_ROWS);
  }

  void store(uint64_t first, uint64_t end) {
    // With an odd length, each row's pairs start afresh, so arrays of parameters must be told where they are.
    const size_t units = row_.elements / job_.layout.values;
    const bool are_listed = job_.per_element && row_.elements != job_.columns;
    for (size_t i = 0; are_listed && i < least<uint64_t>(pass_rows_, end - first) * units; ++i)
      listed_[i] = static_cast<uint16_t>((i / units * job_.columns) + (i % units * job_.layout.values));
    for (; first < end; first += pass_rows_)
      pass(first, least<uint64_t>(pass_rows_, end - first), are_listed ? listed_ : nullptr);
  }

 private:
  void pass(uint64_t first, size_t rows, const uint16_t* listed) {
    const uint64_t index = first * job_.columns;
    const size_t row_bytes = job_.columns * job_.element_bytes;
    const size_t units = row_.elements / job_.layout.values;
    const bool has_spares = row_.elements != job_.columns;
    unsigned char* const direct = has_spares ? nullptr : output_.packed_at(index);

    // Each stage reads one buffer, and writes the other.
    unsigned char* from = buffers_[0].bytes;
    unsigned char* to = buffers_[1].bytes;
    make_blocks(first, rows, reinterpret_cast<Block*>(from));
    if (row_.blocks != 1 || row_.bytes != sizeof(Block)) {
      join_blocks(rows, from, to);
      std::swap(from, to);
    }
    unsigned char* values = direct != nullptr ? direct : to;
    const Units all = {from, 0, rows * units, values, misses_};
    map(kernels_, job_, all, {index, listed});
    if (has_spares) {
      for (size_t i = 0; i < rows; ++i)
        copy_roughly(from + (i * row_bytes),
                     to + (((i * row_.elements) + row_.spare_before) * job_.element_bytes), 16, row_bytes);
      values = from;
    }
    if (job_.can_miss()) redo_missed(first, all);
    if (direct == nullptr) output_.put(index, values, rows * job_.columns);
  }

  void make_blocks(uint64_t first, size_t rows, Block* out) {
    const RowBlocks wanted = {rows, job_.start / BLOCK_BITS, row_.blocks, out, pass_rows_};
    const RowKernels& own = kernels_.rows_of(job_.engine);
    if (job_.are_walks) {
      gather_addresses(*job_.chain, first, rows, keys_);
      own.write_walks(job_.engine.key, keys_, wanted, nullptr);
    } else {
      derive(kernels_, job_.engine, *job_.chain, first, rows, keys_);
      own.write_streams(job_.engine.log_chunk_length, keys_, wanted);
    }
  }

  // From the kernels' order to each row's bits in turn, without gaps.
  void join_blocks(size_t rows, const unsigned char* blocks, unsigned char* to) const {
    const size_t step = pass_rows_ * sizeof(Block);
    const size_t skipped = row_.first_byte;
    const size_t bytes = row_.bytes;
    const size_t rest = greatest(skipped + bytes, sizeof(Block)) - sizeof(Block);
    for (size_t i = 0; i < rows; ++i, blocks += sizeof(Block), to += bytes) {
      copy_bytes(to, blocks + skipped, sizeof(Block));
      copy_roughly(to + sizeof(Block) - skipped, blocks + step, step, rest);
    }
  }

  // A sampler that can miss has no spare elements.
  void redo_missed(uint64_t first, const Units& units) const {
    size_t next = 0;  // the first unit of a row that has not been redone
    for_each_miss(units, [&](size_t unit) {
      if (unit < next) return;
      const size_t row = unit / job_.columns;
      next = (row + 1) * job_.columns;
      redo(first + row, keys_[row], units.out + (row * job_.columns * job_.element_bytes));
    });
  }

  void redo(uint64_t row, const Key& key, unsigned char* out) const {
    if (!job_.are_walks) {
      store_child(kernels_, job_, job_.engine.with_key(key), row, 0, job_.columns, {out, 1, false});
      return;
    }
    store_walk(kernels_, job_, row, [this, out](uint64_t column, const unsigned char* values, size_t count) {
      copy_bytes(out + (column * job_.element_bytes), values, count * job_.element_bytes);
    });
  }

  Buffer buffers_[2];
  alignas(64) Key keys_[PASS_ROWS];  // or the walks' addresses
  uint64_t misses_[PASS_BYTES / 64];
  uint16_t listed_[PASS_BYTES / 4];
  const Kernels& kernels_;
  const RowsJob& job_;
  const Output& output_;
  ShortRow row_;
  size_t pass_rows_;
};

}  // namespace

void store_rows(const Cpu& where, const RowsJob& job, const Region& region, void* out, int64_t stride) {
  StreamShape shape = {ROW_BITS / job.layout.width, chunk_length_of(job.engine)};
  const bool are_short = ShortRow::suits(job) && region.size() == job.chain->arrays.count * job.columns;
  if (!are_short && !job.are_walks) {
    run_store(where, {&job, shape, job.element_bytes, store_children}, region, out, stride);
    return;
  }

  const Kernels& kernels = kernels_for(where.instructions);
  const Output output = {region, static_cast<unsigned char*>(out), stride, job.element_bytes};
  const bool in_lanes = !job.can_miss();
  const auto work = [&](const Share& share) {
    if (are_short) {
      ShortRows(kernels, job, output).store(share.first_run, share.end_run);
      return;
    }
    uint64_t row = share.first_run;
    for (; in_lanes && share.end_run - row >= 4; row += least<uint64_t>(MOST_LANES, share.end_run - row))
      store_walks_in_lanes(kernels, job, row, least<uint64_t>(MOST_LANES, share.end_run - row), output);
    for (; row < share.end_run; ++row) {
      store_walk(kernels, job, row, [&](uint64_t column, const unsigned char* values, size_t count) {
        output.put((row * job.columns) + column, values, count);
      });
    }
  };
  // A task takes whole rows, since a walk cannot start in its middle, and enough of them to fill the lanes.
  shape.per_row =
      greatest(shape.per_row, divide_up(job.columns, TASK_ROWS / ((in_lanes ? MOST_LANES : 1) + 1)));
  share_out(where, {{0, 0}, job.columns, job.chain->arrays.count, 0, {}}, shape, std::cref(work));
}

void store_keys(const Cpu& where, const AnyEngine& parent, const KeyChain& chain, Key* out) {
  alignas(64) Key keys[PASS_ROWS];
  for (uint64_t first = 0; first < chain.arrays.count; first += PASS_ROWS) {
    const size_t rows = least<uint64_t>(PASS_ROWS, chain.arrays.count - first);
    derive(kernels_for(where.instructions), parent, chain, first, rows, keys);
    std::copy_n(keys, rows, out + first);
  }
}

}  // namespace tandem::detail::cpu
