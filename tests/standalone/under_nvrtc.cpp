// Compiles the kernel-side headers with NVRTC, as CuPy does. The arguments are NVRTC's options.
#include <nvrtc.h>

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  const char* source = R"(
    #include <tandem/distributions.hpp>
    #include <tandem/philox.hpp>
    __global__ void draw(double* out) {
      auto walk = tandem::Rng(1).walks()(2, threadIdx.x);
      *out = tandem::Philox(1).normal() + tandem::Gamma<float>(2)(walk) + tandem::Poisson<int>(*out)(walk);
    })";
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source, "draw.cu", 0, nullptr, nullptr);
  const nvrtcResult result = nvrtcCompileProgram(program, argc - 1, argv + 1);
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, 0);
  nvrtcGetProgramLog(program, log.data());
  std::cerr << log;
  return result;
}
