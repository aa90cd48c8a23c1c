// Loading one of NVIDIA's libraries when it is first needed, so that nothing of CUDA's is needed to build or
// to start.
#pragma once

#include <dlfcn.h>

#include <string>

#include "runtime/device.hpp"

namespace tandem::runtime::cuda {

// A function of a library, which looks itself up.
template <class Signature>
class Import;

template <class Result, class... Arguments>
class Import<Result(Arguments...)> {
 public:
  Import(void* library, const char* name)
      : function_(reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))) {
    if (function_ == nullptr)
      throw Unavailable(std::string("tandem: NVIDIA's library has no ") + name +
                        "; install a driver and NVRTC for CUDA 12 or later");
  }

  Result operator()(Arguments... arguments) const { return function_(arguments...); }

 private:
  Result (*function_)(Arguments...);
};

}  // namespace tandem::runtime::cuda
