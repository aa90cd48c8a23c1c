// A back end chosen at run time. Pointers are to its own memory.
#pragma once

#include "runtime/argument.hpp"
#include "runtime/script.hpp"
#include "tandem/categorical/job.hpp"
#include "tandem/distribution/permutation.hpp"
#include "tandem/fill/backend.hpp"
#include "tandem/stream/slice.hpp"
#include "tandem/sum/sum.hpp"

namespace tandem {

enum class InstructionSet : uint8_t;

namespace runtime {

// Something that this machine or build lacks. The message says what to install.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A function object that is called once for each item.
struct ItemKernel {
  const std::type_info& type;
  const void* function;
  size_t bytes;
  void (*run_on_host)(const void* function, uint64_t first, uint64_t end);
};

// Places of a permutation: evenly spaced, or those in an array without gaps, which on the host holds int64.
using Places = std::variant<detail::PlacesFrom, ArrayView>;

// From the lowest element of an output to its highest.
detail::ByteRange extent_of(void* out, const Slice& slice, Type type);

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual std::string name() const = 0;

  // Whether it runs in the host's memory, and is done when a call returns.
  virtual bool is_host() const { return false; }

  // Whether this build has the kernel.
  virtual bool has(const AnyDistribution& /*distribution*/, const AnyGenerator& /*rng*/,
                   bool /*for_rows*/) const {
    return true;
  }

  // See `Cpu::poll`.
  virtual const std::function<void()>* poll() const { return nullptr; }

  // Freeing it waits for the work that may use it.
  virtual std::shared_ptr<void> allocate(size_t bytes) = 0;

  // To or from the host. It comes after earlier work, and waits.
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void wait() = 0;

  std::shared_ptr<void> upload(const void* data, size_t bytes);

  // As the C++ library's calls of these names.
  void fill(void* out, uint64_t n, AnyGenerator& rng, const AnyDistribution& distribution);
  void fill_slice(void* out, const Slice& slice, AnyGenerator& rng, const AnyDistribution& distribution);
  virtual void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng);

  // The host refuses a place that does not exist, and a device gives -1 for it.
  virtual void fill_places(int64_t* out, uint64_t count, const Permutation& order, const Places& places);

  // `fill_split`, into a block without steps; or `fill_walks`, into a whole array. `rng` is the parent, and
  // its position is that of all the rows, which moves. Walks start at 0, and cannot go on.
  void fill_rows(void* out, const Slice& slice, const RowStreams& rows, AnyGenerator& rng,
                 const AnyDistribution& distribution);

  // A card's fill from position 0, into a sink that is not an array. `rows` is null for one stream.
  virtual void consume(const AnyDistribution& distribution, const detail::AnyEngine& engine,
                       const RowStreams* rows, const Slice& slice, const AnySink& sink);

  // The job has some tokens, and its logits are floats of this type.
  virtual void draw_tokens(const detail::categorical::Job& job, Type logits);

  // Of floats or doubles without gaps. It waits for the result.
  virtual exact::Sum sum_array(const void* array, Type type, uint64_t n);

  // Writes 16 bytes for each child, or 8 for each draw, and then the position. `fork` needs room for the
  // children after.
  virtual void run(uint64_t* out, const AnyGenerator& rng, const Script& script);

  // What a back end supplies for those; see fill/backend.hpp.
  virtual bool reaches(const void* /*pointer*/) { return true; }
  virtual void check() {}
  virtual void each(uint64_t count, const ItemKernel& kernel) = 0;

 protected:
  virtual void store(const AnyDistribution& distribution, const detail::AnyEngine& engine, uint64_t start,
                     const detail::Region& region, void* out, int64_t stride) = 0;

  virtual void store_rows(const AnyDistribution& distribution, const detail::AnyEngine& engine,
                          uint64_t start, const RowStreams& rows, const detail::Region& region, void* out,
                          int64_t stride) = 0;

  // Serves a short fill without a plan, and moves the generator. It returns whether it did.
  virtual bool store_at_once(const AnyDistribution& /*distribution*/, AnyGenerator& /*rng*/,
                             detail::Span /*span*/, void* /*out*/, uint64_t /*n*/) {
    return false;
  }

  // For arrays of parameters that mix two forms.
  virtual void store_mixed(const AnyDistribution& distribution, AnyGenerator rng,
                           const detail::Region& region, void* out, int64_t stride);

 private:
  // Checks a fill of `n` elements that writes within `output`, and returns the bits that it takes.
  detail::Span check_fill(const AnyDistribution& distribution, uint64_t position, uint64_t n,
                          detail::ByteRange output);
  void check_memory(const AnyDistribution& distribution, uint64_t n, detail::ByteRange output);
  void run_fill(const AnyDistribution& distribution, AnyGenerator& rng, detail::Span span,
                const detail::Region& region, void* out, int64_t stride);
};

// The base of the devices that run in the host's memory.
class InHostMemory : public Device {
 public:
  bool is_host() const override { return true; }
  std::shared_ptr<void> allocate(size_t bytes) override;
  void copy(void* to, const void* from, size_t bytes) override { detail::copy_bytes(to, from, bytes); }
  void wait() override {}
};

using Devices = std::vector<std::shared_ptr<Device>>;

// Computes each element alone on the host: the definition that the others must equal.
std::shared_ptr<Device> host_device();

// Writes nothing. A call on it only moves the generator.
Device& dry_run();

// Only in a build with the CPU back end.
std::shared_ptr<Device> cpu_device(const Cpu& where);
std::shared_ptr<Device> cpu_device(unsigned threads, const std::function<void()>* poll = nullptr);

// `stream` is a `cudaStream_t`. Without an ordinal it is the stream's card, or for the default stream the
// current one. A caller who knows that its arrays are on that card saves a query of the driver for each with
// `trusts_pointers`.
std::shared_ptr<Device> cuda_device(std::optional<int> ordinal, void* stream, bool trusts_pointers = false);

// Every device of a back end on this machine: one for each instruction set or card. A `sub_group_size` gives
// a CPU the GPU's work shape.
Devices cpu_devices();
Devices cuda_devices();
Devices hip_devices();
Devices sycl_devices(unsigned sub_group_size = 0);

// Of all the back ends in this build.
Devices all_devices();

}  // namespace runtime

// So that the library's own templates run on any device.
template <>
struct detail::Backend<runtime::Device*> {
  using Wait = NoWait;
  using Done = void;

  static bool is_host(runtime::Device* device) { return device->is_host(); }
  static bool reaches(runtime::Device* device, const void* pointer) { return device->reaches(pointer); }
  static void check(runtime::Device* device) { device->check(); }
  static void nothing(runtime::Device* /*device*/, NoWait /*wait*/) {}

  static std::shared_ptr<const void> upload(runtime::Device* device, const void* data, size_t bytes) {
    return device->upload(data, bytes);
  }

  template <class Function>
  static void each(runtime::Device* device, uint64_t count, const Function& function, NoWait /*wait*/) {
    device->each(count, {typeid(Function), &function, sizeof(Function),
                         [](const void* erased, uint64_t first, uint64_t end) {
                           for (uint64_t i = first; i < end; ++i) (*static_cast<const Function*>(erased))(i);
                         }});
  }
};

}  // namespace tandem
