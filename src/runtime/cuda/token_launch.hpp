// The kernel and the grid of a `categorical`. The kernel's argument is the job.
#pragma once

#include "runtime/cuda/compiler.hpp"
#include "tandem/gpu/categorical_kernel.hpp"

namespace tandem::runtime::cuda {

struct TokenLaunch {
  TokenLaunch(const detail::categorical::Job& job, Type logits) : groups(job.region.size()) {
    const auto each = [&]<class Kernel>(const Kernel& /*kernel*/) {
      type = &typeid(Kernel);
      groups = detail::divide_up<uint64_t>(groups, threads);
    };
    const auto in_groups = [&]<class Kernel>(const Kernel& /*kernel*/) {
      type = &typeid(Kernel);
      threads = Kernel::THREADS;
      make_name = group_kernel_name;
    };
    with_float_type(
        logits, [&]<class T>(T /*value*/) { detail::gpu::with_categorical_kernel<T>(job, each, in_groups); });
  }

  KernelName name() const { return make_name(*type, sizeof(detail::categorical::Job)); }

  const std::type_info* type = nullptr;
  decltype(&item_kernel_name) make_name = item_kernel_name;
  uint64_t groups;
  unsigned threads = detail::gpu::EACH_THREADS;
};

}  // namespace tandem::runtime::cuda
