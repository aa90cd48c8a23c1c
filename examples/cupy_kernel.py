"""The same values inside a CuPy `RawKernel` as from `Generator` on the host."""

import cupy
import numpy as np
import tandem_random

SOURCE = """
#include <tandem/core.hpp>

extern "C" __global__ void draw(unsigned long long seed, double* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = tandem::Rng(seed).split(i).normal();
}
"""


def main() -> None:
    kernel = cupy.RawKernel(SOURCE, "draw", options=("--std=c++17", f"-I{tandem_random.get_include()}"))
    out = cupy.empty(4096)
    kernel((32,), (128,), (np.uint64(2027), out))
    rng = tandem_random.Generator(2027)
    if out.get().tolist() != [rng.split(i).standard_normal() for i in range(out.size)]:
        raise SystemExit("the kernel's values differ from the host's")
    print("the kernel's values equal the host's")


if __name__ == "__main__":
    main()
