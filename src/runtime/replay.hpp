// PyTorch's CUDA tensors on a device that is chosen at run time.
#pragma once

#include "runtime/device.hpp"
#include "tandem/torch_replay.hpp"

namespace tandem::runtime {

struct TorchCall {
  enum Kind : uint8_t { uniform, randint, bernoulli, dropout };

  Kind kind;
  Type type;       // of the tensor; a dropout mask is of bools
  double a, b;     // the bounds of a uniform, or `p` first
  int64_t lo, hi;  // of integers
};

void replay(Device& device, void* out, uint64_t n, TorchReplay& state, const TorchCall& call);

// In a build with SYCL, whose kernels need their types. It returns whether the device is one of SYCL's.
bool replay_with_sycl(Device& device, void* out, uint64_t n, TorchReplay& state, const TorchCall& call);

template <class Where>
void replay_on(const Where& where, void* out, uint64_t n, TorchReplay& state, const TorchCall& call) {
  with_type(call.type, [&]<class T>(T /*value*/) {
    if (call.kind == TorchCall::randint) {
      torch_randint(where, static_cast<T*>(out), n, state, call.lo, call.hi);
    } else if (call.kind == TorchCall::bernoulli) {
      torch_bernoulli(where, static_cast<T*>(out), n, state, call.a);
    } else if constexpr (std::is_integral_v<T>) {
      throw std::invalid_argument("tandem: uniform_ and dropout are for tensors of floats");
    } else if (call.kind == TorchCall::uniform) {
      torch_uniform(where, static_cast<T*>(out), n, state, call.a, call.b);
    } else {
      torch_dropout_mask<T>(where, static_cast<bool*>(out), n, state, call.a);
    }
  });
}

}  // namespace tandem::runtime
