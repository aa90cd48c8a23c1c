// Launches the shared kernel bodies on a stream of CUDA or HIP.
#pragma once

#ifdef __HIP__
#include "tandem/hip/runtime.hpp"
#else
#include "tandem/cuda/runtime.hpp"
#endif

#include "tandem/cuda/kernels.hpp"

namespace tandem::detail {

template <class... Parameters>
void cuda_launch(vendor::Stream stream, uint64_t groups, unsigned threads, void (*kernel)(Parameters...),
                 type_identity_t<Parameters>... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  vendor::launch(stream, reinterpret_cast<const void*>(kernel), gpu::checked_groups(groups), threads,
                 pointers);
}

// A literal 0 names the default stream, but arrives here as an integer.
template <class Where>
  requires std::is_convertible_v<Where, vendor::Stream> || std::is_integral_v<Where>
struct Backend<Where> {
  using Wait = NoWait;
  using Done = void;
  static constexpr bool has_tiles = true;

  static vendor::Stream stream_of(const Where& where) {
    if constexpr (std::is_integral_v<Where>) {
      require(where == 0, "tandem: the first argument must be a stream");
      return nullptr;
    } else {
      return where;
    }
  }

  static bool is_host(const Where& /*where*/) { return false; }
  static bool reaches(const Where& /*where*/, const void* pointer) { return vendor::reaches(pointer); }
  static bool is_capturing(const Where& where) { return vendor::is_capturing(stream_of(where)); }

  static void check(const Where& where) {
    require(!is_capturing(where),
            "tandem: the stream is capturing a graph, and each replay would repeat this fill's numbers; "
            "use a tandem::DeviceGenerator, which advances on the device");
  }

  static std::shared_ptr<const void> upload(const Where& where, const void* data, size_t bytes) {
    require(!is_capturing(where),
            "tandem: the stream is capturing a graph, which a copy that waits would destroy; build tables "
            "beforehand, and "
            "draw beforehand where the parameters decide an element's bits");
    const std::shared_ptr<void> memory = vendor::allocate(bytes);
    download(where, memory.get(), data, bytes);
    return memory;
  }

  // It copies in either direction.
  static void download(const Where& where, void* to, const void* from, size_t bytes) {
    vendor::copy(stream_of(where), to, from, bytes);
  }

  static void nothing(const Where& /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Sink>
  static void run(const Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                  NoWait /*wait*/) {
    in_groups(where, gpu::FillKernel<PlanType, Sink>(plan, region, sink));
  }

  template <class PlanType, class Sink>
  static void run_tiles(const Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                        NoWait /*wait*/) {
    in_groups(where, gpu::TileKernel<PlanType, Sink>(plan, region, sink));
  }

  template <class Function>
  static void each(const Where& where, uint64_t count, const Function& function, NoWait /*wait*/) {
    cuda_launch(stream_of(where), divide_up<uint64_t>(count, gpu::EACH_THREADS), gpu::EACH_THREADS,
                cuda_each<Function>, function, count);
  }

  template <class Kernel>
  static void in_groups(const Where& where, const Kernel& kernel, NoWait /*wait*/ = {}) {
    cuda_launch(stream_of(where), kernel.groups(), Kernel::THREADS, cuda_fill<Kernel>, kernel);
  }
};

}  // namespace tandem::detail
