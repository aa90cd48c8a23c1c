#!/usr/bin/env bash
# clang-format, ruff, mypy and clang-tidy, over every file. `make lint` installs them first.
set -euo pipefail
cd "$(dirname "$0")/.."
files() { git ls-files -co --exclude-standard "$@"; }

files '*.hpp' '*.cpp' '*.cu' '*.cuh' | xargs clang-format --dry-run --Werror
ruff check --no-cache
ruff format --check --no-cache --exclude '*.md'
mypy --cache-dir build/mypy

# clang-tidy takes flags of its own, since it can read neither nvcc's nor icpx's.
tidy() {
  local file=$1 icpx nvcc
  local flags=(-std=c++17 -Iinclude -Isrc -Itests -DTANDEM_WITH_CPU '-DTANDEM_VERSION=""')
  icpx=$(PATH=$PWD/build/dpcpp/bin:$PATH command -v icpx || true)
  nvcc=$(command -v nvcc || true)
  case $file in
    *sycl* | *without_double*)
      [[ $icpx ]] || { echo "SKIPPED: clang-tidy on $file, without SYCL's headers"; return; }
      flags+=(-isystem "${icpx%/bin/*}/include" -DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING -Wno-unknown-attributes) ;;
    *.cu | *nvrtc*)
      [[ $nvcc ]] || { echo "SKIPPED: clang-tidy on $file, without CUDA's headers"; return; }
      flags+=(-isystem "${nvcc%/bin/*}/include")
      [[ $file != *.cu ]] || flags+=(-xcuda --cuda-host-only "--cuda-path=${nvcc%/bin/*}" -isystem "${nvcc%/bin/*}/include/cccl" -Wno-unknown-cuda-version) ;;
    *pytorch*)
      [[ -d build/torch ]] || { echo "SKIPPED: clang-tidy on $file, without PyTorch's header"; return; }
      flags+=(-isystem build/torch/torch/include) ;;
    *vector.cpp)
      [[ $(uname -m) == x86_64 ]] && flags+=(-march=skylake-avx512 -DTANDEM_VECTOR_BYTES=64) || flags+=(-DTANDEM_VECTOR_BYTES=16)
      flags+=(-DTANDEM_KERNELS=avx512_kernels -DTANDEM_SWEEP_CHUNKS=16) ;;
    *dispatch.cpp) flags+=(-DTANDEM_X86_KERNELS) ;;
    *langevin*) flags+=(-isystem "$(mpicxx --showme:incdirs | cut -d' ' -f1)" -DOMPI_SKIP_MPICXX) ;;
    python/*)
      flags+=(-isystem "$(python -m nanobind --include_dir)" -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')") ;;
  esac
  clang-tidy --quiet "$file" -- "${flags[@]}" 2> >(grep -v ' generated' >&2)
}
export -f tidy
files '*.cpp' '*.cu' | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$0"'
