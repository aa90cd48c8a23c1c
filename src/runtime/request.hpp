// The one request that every binding makes, and the call that serves it.
#pragma once

#include "runtime/rows.hpp"

namespace tandem::runtime {

struct Request {
  Device& device;
  DistributionId distribution;
  Type type;
  std::span<const Argument> parameters;  // those left out take their defaults
  bool excludes_last = false;            // the last parameter is a bound that the values stay below

  void* out = nullptr;
  // Of the whole array, against which the parameters broadcast.
  std::span<const uint64_t> shape = {};  // NOLINT(readability-redundant-member-init): callers may omit it
  const Slice* slice = nullptr;          // which elements to write, and where; null for all, without gaps
  const Rows* rows = nullptr;            // if each row has a stream of its own; see `Device::fill_rows`
  bool waits = false;                    // for the device to finish, before the call returns

  uint64_t whole_size() const;
  uint64_t size() const { return slice != nullptr ? slice->size() : whole_size(); }
};

// For a caller whose threads share generators under one lock, as Python's do under the GIL. It runs `work`
// without that lock. It is null where there is no such lock.
using Unlock = void (*)(const std::function<void()>& work);

// Work on fewer values than this is not worth letting go of a lock.
inline constexpr uint64_t QUICK_VALUES = 2048;

// How much there is to read before a fill starts, as far as it matters beside `QUICK_VALUES`.
uint64_t entries_in(std::span<const Argument> arguments);

// Throws if it is 2^64 or more.
uint64_t product_of(std::span<const uint64_t> extents);

// Those of C order without gaps.
Slice::Steps packed_strides(std::span<const uint64_t> shape);
bool is_packed(std::span<const uint64_t> shape, std::span<const int64_t> strides);

// A block of an array, for an output with these strides. It joins the axes that continue one another, so
// there may be more of them than a `Slice` takes.
Slice block_of(std::span<const uint64_t> whole, std::span<const uint64_t> start,
               std::span<const uint64_t> count, std::span<const int64_t> strides);

// Runs `work`, without the caller's lock unless it is quick.
void run_blocking(bool quick, Unlock unlock, const std::function<void()>& work);

// Runs `free` so after `work`, even if that throws.
template <class Work>
void run_then_free(bool quick, Unlock unlock, const Work& work, const std::function<void()>& free) {
  try {
    work();
  } catch (...) {
    run_blocking(quick, unlock, free);
    throw;
  }
  run_blocking(quick, unlock, free);
}

// Makes an array on the host a view of a copy on the device, whose owner it returns.
std::shared_ptr<const void> upload(Device& device, ArrayView& array);

// Makes a parameter that is on the device a view of a copy on the host, whose owner it returns.
std::shared_ptr<const void> download(Device& device, const Conversion& convert, ArrayView& array);

// Checks the parameters, wherever the host can see them, and puts them where the device reads them.
AnyDistribution prepare(const Request& request);

// Prepares and fills. A refusal, or an exception from the device's `poll`, leaves `rng` unmoved.
void draw(const Request& request, AnyGenerator& rng, Unlock unlock = nullptr);

// `k` different indices by weight, on the host.
void draw_weighted_sample(Device& host, const ArrayView& weights, int64_t* out, uint64_t k, AnyGenerator& rng,
                          Unlock unlock = nullptr);

// From words such as "gamma f32 2.5 1".
AnyDistribution parse_distribution(Device& device, const std::string& words);

// Throws unless each word is a number.
std::vector<Argument> parse_arguments(std::span<const std::string> words);

// Runs `call(device, state)`, which makes `values` values, without the caller's lock. It first moves the
// shared state past those values, so other threads may draw meanwhile, and no lock of ours exists for a
// fork() to catch held. If the call fails, the state goes back, unless another thread has drawn since.
template <class State, class Call>
void run_unlocked(Device& device, State& state, uint64_t values, Unlock unlock, const Call& call) {
  if (unlock == nullptr || (device.is_host() && values < QUICK_VALUES)) return call(device, state);
  const State start = state;
  call(dry_run(), state);
  const State end = state;
  try {
    unlock([&] {
      State own = start;
      call(device, own);
    });
  } catch (...) {
    if (state == end) state = start;
    throw;
  }
}

}  // namespace tandem::runtime
