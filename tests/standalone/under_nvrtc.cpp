// Compiles the kernel-side headers with NVRTC, as CuPy does. The arguments are NVRTC's options.
#include <nvrtc.h>

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  const char* source = R"(
    #include <tandem/core.hpp>
    #include <tandem/philox.hpp>
    #if __cplusplus >= 202002L
    #include <tandem/distributions.hpp>
    #endif
    __global__ void draw(double* out) {
      auto walk = tandem::Rng(1).walks()(2, threadIdx.x);
      *out = tandem::Philox(1).normal() + walk.urand(threadIdx.x + 1) + tandem::UniformInt<int>(1, 6)(walk);
    #if __cplusplus >= 202002L
      *out = tandem::Gamma<float>(2)(walk) + tandem::Poisson<int>(*out)(walk) +
             tandem::Rng(1).at(1, tandem::PerElement<tandem::Normal<double>>(2, out, 1));
    #endif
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
