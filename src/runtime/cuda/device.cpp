// CUDA through its driver, with kernels that NVRTC compiles at their first use.
#include <map>
#include <mutex>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/fill_launch.hpp"
#include "runtime/cuda/token_launch.hpp"
#include "tandem/gpu/sum_kernel.hpp"

namespace tandem::runtime {
namespace cuda {

const Driver& driver() {
  static const Driver functions = [] {
    void* library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (library == nullptr)
      throw Unavailable(
          "tandem: CUDA fills need NVIDIA's driver (libcuda.so.1); install one for CUDA 12 or later");
    const Driver loaded{library};
    try {
      loaded.check(loaded.init(0), "starting NVIDIA's driver");
    } catch (const std::runtime_error& error) {
      throw Unavailable(error.what());
    }
    return loaded;
  }();
  return functions;
}

namespace {

using namespace detail;

// Makes a context current for its lifetime. Popping restores the thread's own, or none, and never creates
// one.
class InContext {
 public:
  explicit InContext(Handle context) {
    Handle current = nullptr;
    driver().current_context(&current);
    pushed_ = current != context;
    if (pushed_) driver().check(driver().push_context(context), "a choice of card");
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    Handle popped = nullptr;
    if (pushed_) driver().pop_context(&popped);
  }

 private:
  bool pushed_;
};

// A card, and the kernels that have been loaded for it. It lasts as long as the process.
class Card {
 public:
  static Card& numbered(int ordinal) {
    static std::mutex mutex;
    static auto* const cards = new std::map<int, Card>();
    const std::scoped_lock lock(mutex);
    return cards->try_emplace(ordinal, ordinal).first->second;
  }

  explicit Card(int ordinal) {
    driver().check(driver().device(&device_, ordinal), "a choice of card");
    driver().check(driver().retain_context(&context_, device_), "making a context");
  }

  Handle context() const { return context_; }

  int attribute(int which) const {
    int value = 0;
    driver().check(driver().device_attribute(&value, which, device_), "a query of the card");
    return value;
  }

  // `name()` is called only at the first use.
  template <class Name>
  Handle kernel(const void* type, unsigned flavour, const Name& name) {
    std::unique_lock lock(mutex_);
    if (const auto known = kernels_.find({type, flavour}); known != kernels_.end()) return known->second;
    lock.unlock();  // other threads' fills go on during the compilation
    Handle loaded = load(name());
    lock.lock();
    return kernels_.try_emplace({type, flavour}, loaded).first->second;
  }

 private:
  Handle load(const KernelName& name) const {
    int version = 0;
    driver().version(&version);
    const Binary binary = build_kernel(
        name, (10 * attribute(COMPUTE_CAPABILITY_MAJOR)) + attribute(COMPUTE_CAPABILITY_MINOR), version);
    Handle library = nullptr;
    Handle kernel = nullptr;
    driver().check(driver().load(&library, binary.image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                   "loading a kernel");
    driver().check(driver().find_kernel(&kernel, library, binary.symbol.c_str()), "loading a kernel");
    return kernel;
  }

  int device_ = 0;
  Handle context_ = nullptr;
  std::mutex mutex_;
  std::map<std::pair<const void*, unsigned>, Handle> kernels_;
};

class CudaDevice : public Device {
 public:
  CudaDevice(int ordinal, Handle stream, bool trusts_pointers)
      : ordinal_(ordinal), stream_(stream), trusts_pointers_(trusts_pointers) {}

  std::string name() const override { return "cuda_" + std::to_string(ordinal_); }

  std::shared_ptr<void> allocate(size_t bytes) override {
    const InContext entered(card().context());
    void* memory = nullptr;
    driver().check(driver().allocate(&memory, greatest<size_t>(bytes, 1)), "an allocation");
    return {memory, [context = card().context(), stream = stream_](void* pointer) mutable {
              if (driver().push_context(context) != 0)
                return;                      // the context has ended, and its memory with it
              driver().synchronize(stream);  // `cuMemFree` only "may" wait
              driver().free(pointer);
              driver().pop_context(&context);
            }};
  }

  void copy(void* to, const void* from, size_t bytes) override {
    const InContext entered(card().context());
    if (bytes != 0) driver().check(driver().copy(to, from, bytes, stream_), "a copy");
    wait();
  }

  void wait() override {
    const InContext entered(card().context());
    driver().check(driver().synchronize(stream_), "a wait for the stream");
  }

  bool reaches(const void* pointer) override {
    if (trusts_pointers_) return true;
    const InContext entered(card().context());
    constexpr int wanted[] = {POINTER_DEVICE_POINTER, POINTER_MEMORY_TYPE};
    void* alias = nullptr;  // stays null for another card's memory until peer access has been enabled
    unsigned type = 0;
    void* answers[] = {static_cast<void*>(&alias), &type};
    driver().check(driver().pointer_attributes(2, wanted, answers, pointer), "a query of the pointer");
    return alias == pointer || (type != MEMORY_TYPE_DEVICE && card().attribute(PAGEABLE_MEMORY_ACCESS) != 0);
  }

  void check() override {
    const InContext entered(card().context());
    int status = 0;
    driver().check(driver().is_capturing(stream_, &status), "a query of the stream");
    require(status == 0,
            "tandem: the stream is capturing a graph, and each replay would repeat this fill's numbers; draw "
            "beforehand, "
            "into the array that the graph reads");
  }

  void each(uint64_t count, const ItemKernel& kernel) override {
    const InContext entered(card().context());
    const void* arguments[] = {kernel.function, &count};
    launch(card().kernel(&kernel.type, 0, [&] { return item_kernel_name(kernel.type, kernel.bytes); }),
           divide_up<uint64_t>(count, gpu::EACH_THREADS), gpu::EACH_THREADS, arguments);
  }

  void draw_tokens(const detail::categorical::Job& job, Type logits) override {
    const InContext entered(card().context());
    const TokenLaunch tokens(job, logits);
    const uint64_t count = job.region.size();
    const void* arguments[] = {&job, &count};
    launch(card().kernel(tokens.type, 0, [&] { return tokens.name(); }), tokens.groups, tokens.threads,
           arguments);
  }

  exact::Sum sum_array(const void* array, Type type, uint64_t n) override {
    check_pointer(static_cast<Device*>(this), array, size_of(type), n);
    exact::Sum sum;
    if (n == 0) return sum;
    sum::Access::use_up_room(sum);
    const std::shared_ptr<void> result = upload(&sum, sizeof(sum));
    const auto run = [&]<class T>(const T* terms) {
      const gpu::ArraySumKernel<T> kernel = {static_cast<exact::Sum*>(result.get()), n, {terms}};
      const void* arguments[] = {&kernel};
      const InContext entered(card().context());
      launch(card().kernel(&typeid(kernel), 0,
                           [&] { return group_kernel_name(typeid(kernel), sizeof(kernel)); }),
             kernel.groups(), gpu::SUM_THREADS, arguments);
    };
    type == Type::f32 ? run(static_cast<const float*>(array)) : run(static_cast<const double*>(array));
    copy(&sum, result.get(), sizeof(sum));
    return sum;
  }

  void consume(const AnyDistribution& d, const AnyEngine& engine, const RowStreams* rows, const Slice& slice,
               const AnySink& sink) override {
    launch_fill({d, engine, 0, rows, slice.region(), nullptr, slice.run_stride(), &sink});
  }

 protected:
  void store(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const Region& region,
             void* out, int64_t stride) override {
    launch_fill({d, engine, start, nullptr, region, out, stride});
  }

  void store_rows(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const RowStreams& rows,
                  const Region& region, void* out, int64_t stride) override {
    launch_fill({d, engine, start, &rows, region, out, stride});
  }

 private:
  // Not before a call needs it, since it makes a context.
  Card& card() {
    if (card_ == nullptr) card_ = &Card::numbered(ordinal_);
    return *card_;
  }

  void launch_fill(const FillLaunch& fill) {
    const InContext entered(card().context());
    launch(card().kernel(fill.identity(), fill.flavour().number(), [&] { return fill.name(); }),
           fill.groups(), fill.threads(), fill.arguments().data());
  }

  void launch(Handle kernel, uint64_t groups, unsigned threads, const void** arguments) {
    driver().check(driver().launch(kernel, gpu::checked_groups(groups), 1, 1, threads, 1, 1, 0, stream_,
                                   const_cast<void**>(arguments), nullptr),
                   "a kernel launch");
  }

  int ordinal_;
  Handle stream_;
  bool trusts_pointers_;
  Card* card_ = nullptr;
};

// As for CUDA's runtime, a thread that has not chosen a card has card 0.
int ordinal_of(Handle stream) {
  Handle context = nullptr;
  if (driver().stream_context(stream, &context) != 0) return 0;
  const InContext entered(context);
  int ordinal = 0;
  driver().check(driver().context_device(&ordinal), "a query of the stream");
  return ordinal;
}

}  // namespace
}  // namespace cuda

std::shared_ptr<Device> cuda_device(std::optional<int> ordinal, void* stream, bool trusts_pointers) {
  return std::make_shared<cuda::CudaDevice>(ordinal ? *ordinal : cuda::ordinal_of(stream), stream,
                                            trusts_pointers);
}

Devices cuda_devices() {
  int count = 0;
  try {
    cuda::driver().device_count(&count);
  } catch (const Unavailable&) {
    return {};
  }
  Devices devices;
  for (int i = 0; i < count; ++i) devices.push_back(cuda_device(i, nullptr));
  return devices;
}

}  // namespace tandem::runtime
