#!/usr/bin/env bash
# clang-format, ruff, mypy and clang-tidy, over every file. `make lint` installs them, and builds the generated files.
set -euo pipefail
cd "$(dirname "$0")/.."
files() { git ls-files -co --exclude-standard "$@"; }

files '*.hpp' '*.cpp' '*.cu' '*.cuh' '*.hip' '*.h' '*.c' | xargs clang-format --dry-run --Werror
ruff check --no-cache
ruff format --check --no-cache --exclude '*.md'
mypy --cache-dir build/mypy

# The directory `$2` inside the installed Python package `$1`.
in_package() { python -c 'import importlib.util as u, sys; print(u.find_spec(sys.argv[1]).submodule_search_locations[0] + "/" + sys.argv[2])' "$1" "$2" 2>/dev/null; }

# clang-tidy takes flags of its own, since it can read neither nvcc's nor icpx's. The standard library is that of g++.
tidy() {
  local file=$1 icpx nvcc torch options=()
  local flags=(-std=c++23 -Iinclude -Isrc -Itests -isystem build/host/src/c/include -DTANDEM_WITH_CPU '-DTANDEM_VERSION=""')
  local library=("--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")")
  icpx=$(PATH=$PWD/build/dpcpp/bin:$PATH command -v icpx || true)
  nvcc=$(command -v nvcc || true)
  case $file in
    *.c) flags+=(-std=c23) ;;
    */hip.cpp)
      flags+=(-std=c++20 -xhip --cuda-host-only --rocm-path=/usr -nogpulib -DTANDEM_PARTS=1 -DTANDEM_SAMPLERS=shared)
      # Debian's headers expect names that later compilers have dropped. `threadIdx.x` is a static member there.
      flags+=(-D__AMDGCN_WAVEFRONT_SIZE=64 -D__ocml_{floor_f64=__builtin_floor,rint_f64=__builtin_rint,ceil_f64=__builtin_ceil})
      options=(--checks=-readability-static-accessed-through-instance) ;;
    *sycl* | */precompiled/* | *without_double* | *exact_on_a_gpu*)
      [[ $icpx ]] || { echo "SKIPPED: clang-tidy on $file, without SYCL's headers"; return; }
      flags+=(-std=c++20 -isystem "${icpx%/bin/*}/include" -DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING -Wno-unknown-attributes)
      flags+=(-DTANDEM_PARTS=1 -DTANDEM_PART=0 -DTANDEM_SAMPLERS=typical) ;;
    *.cu | *under_nvrtc*)
      [[ $nvcc ]] || { echo "SKIPPED: clang-tidy on $file, without CUDA's headers"; return; }
      flags+=(-std=c++20 -isystem "${nvcc%/bin/*}/include")
      [[ $file != *.cu ]] || flags+=(-xcuda --cuda-host-only "--cuda-path=${nvcc%/bin/*}" -isystem "${nvcc%/bin/*}/include/cccl" -Wno-unknown-cuda-version) ;;
    *pytorch*)
      torch=build/venv/include
      [[ -d $torch/ATen ]] || { echo "SKIPPED: clang-tidy on $file, without PyTorch's header"; return; }
      flags+=(-isystem "$torch") ;;
    *vector.cpp)
      [[ $(uname -m) == x86_64 ]] && flags+=(-march=skylake-avx512 -DTANDEM_VECTOR_BYTES=64) || flags+=(-DTANDEM_VECTOR_BYTES=16)
      flags+=(-DTANDEM_KERNELS=avx512_kernels -DTANDEM_SWEEP_CHUNKS=16) ;;
    */loops.cpp) flags+=(-DTANDEM_LOOPS=baseline_loops) ;;
    *exact_in_lanes*)
      [[ $(uname -m) == x86_64 ]] || { echo "SKIPPED: clang-tidy on $file, which is for x86"; return; }
      flags+=(-march=haswell -maes) ;;
    *with_openmp*) flags+=(-idirafter "$(g++ -print-file-name=include)" '-D__malloc__(deallocator)=__malloc__') ;;
    *tandem_cpu.dir*) flags+=(-DTANDEM_X86_KERNELS) ;;
    *langevin* | *pricer*) flags+=(-isystem "$(mpicxx --showme:incdirs | cut -d' ' -f1)" -DOMPI_SKIP_MPICXX) ;;
    python/* | *_native.dir*)
      flags+=(-isystem "$(in_package nanobind include)" -isystem "$(in_package numpy _core/include)" -isystem "$(in_package tvm_ffi include)")
      flags+=(-isystem "$(in_package jaxlib include)")
      flags+=(-isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')") ;;
  esac
  clang-tidy --quiet "${options[@]}" "$file" -- "${flags[@]}" "${library[@]}" 2> >(grep -v ' generated' >&2)
}
export -f tidy in_package
# Where the build compiles several files as one, so does clang-tidy, which spends most of its time in shared headers.
mapfile -t joined < <(find build/host -path '*/Unity/*.cxx' -not -path '*nanobind*')
mapfile -t alone < <(files '*.cpp' '*.cu' '*.c' | grep -vxFf <(sed -n "s|^#include \"$(pwd -P)/\(.*\)\"|\1|p" "${joined[@]}"))
printf '%s\n' "${joined[@]}" "${alone[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$0"'
