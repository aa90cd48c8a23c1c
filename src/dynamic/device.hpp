// A back end chosen at run time. Pointers are to its own memory.
#pragma once

#include "dynamic/any.hpp"
#include "tandem/cpu/dispatch.hpp"
#include "tandem/stream/slice.hpp"
#include "tandem/torch/state.hpp"

namespace tandem::dynamic {

struct TorchCall {
  enum Kind : uint8_t { uniform, randint, bernoulli, dropout };

  Kind kind;
  Type type;       // of the tensor; a dropout mask is of bools
  double a, b;     // the bounds of a uniform, or `p` first
  int64_t lo, hi;  // of integers
};

// Scalar calls that one thread of the device makes, for the known answers.
struct Script {
  enum Kind : uint8_t { below, split, sub, fork, walk };

  Kind kind;
  uint64_t n;
  uint64_t argument;  // the range, or the first index
};

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual std::string name() const = 0;

  virtual std::shared_ptr<void> allocate(size_t bytes) = 0;

  // To or from the host. It comes after earlier work, and waits.
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void wait() = 0;

  virtual void fill(void* out, uint64_t n, AnyGenerator& rng, const AnySampler& sampler) = 0;
  virtual void fill_slice(void* out, const Slice& slice, AnyGenerator& rng, const AnySampler& sampler) = 0;
  virtual void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) = 0;
  virtual void replay(void* out, uint64_t n, TorchReplay& state, const TorchCall& call) = 0;

  // Writes 16 bytes for each child, or 8 for each draw, and then the position. `fork` needs room for the
  // children after.
  virtual void run(uint64_t* out, const AnyGenerator& rng, const Script& script) = 0;

  std::shared_ptr<void> upload(const void* data, size_t bytes) {
    std::shared_ptr<void> memory = allocate(bytes);
    copy(memory.get(), data, bytes);
    return memory;
  }
};

using Devices = std::vector<std::shared_ptr<Device>>;

// Computes each element alone on the host: the definition that the others must equal.
std::shared_ptr<Device> host_device();

// Each of these exists only in a build with its back end.
std::shared_ptr<Device> cpu_device(unsigned threads, InstructionSet instructions = InstructionSet::best);

// Each call runs with card `ordinal` current. `stream` is a `cudaStream_t`.
std::shared_ptr<Device> cuda_device(int ordinal, void* stream);

// Every device of a back end on this machine: one for each instruction set or card. `in_teams` gives a CPU
// the GPU's work shape.
Devices cpu_devices();
Devices cuda_devices();
Devices sycl_devices(bool in_teams = false);

// Of all the back ends in this build.
Devices all_devices();

}  // namespace tandem::dynamic
