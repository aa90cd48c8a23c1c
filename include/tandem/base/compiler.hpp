// What differs between compilers, and between the host and device passes of one compiler.
//
// Define TANDEM_PORTABLE, in every translation unit, to use standard C++ in place of `asm` and `__int128`
// on the host. Compilers without them get it by default. The values are the same.
//
// Define TANDEM_OPENMP_OFFLOAD, likewise, to draw inside `#pragma omp target` under g++. That compiler has no
// pass of its own for the card, so the host's code must suit both.
#pragma once

#include "tandem/base/standard.hpp"

#if (!defined(__GNUC__) || defined(TANDEM_OPENMP_OFFLOAD)) && !defined(TANDEM_PORTABLE)
#define TANDEM_PORTABLE
#endif

#if defined(__CUDA_ARCH__) || defined(__SYCL_DEVICE_ONLY__) || defined(__HIP_DEVICE_COMPILE__)
#define TANDEM_ON_DEVICE
#endif

#if defined(__CUDA_ARCH__) || (defined(TANDEM_ON_DEVICE) && defined(__NVPTX__))
#define TANDEM_ON_PTX
#endif

#ifdef __CUDACC__
#define TANDEM_HOST_DEVICE __host__ __device__
#elif defined(__HIP__)
#define TANDEM_HOST_DEVICE __attribute__((host, device))
#else
#define TANDEM_HOST_DEVICE
#endif

// Host code that is not optimised for speed (-O0 or -Os) compiles several times as fast without forced
// inlining and unrolling.
#if defined(TANDEM_ON_DEVICE) || (defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__))
#define TANDEM_FOR_SPEED
#endif

#if defined(__GNUC__) && defined(TANDEM_FOR_SPEED)
#define TANDEM_INLINE __attribute__((always_inline)) inline
#else
#define TANDEM_INLINE inline
#endif

#ifdef __GNUC__
#define TANDEM_NOINLINE __attribute__((noinline))
#define TANDEM_RARELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#else
#ifdef __CUDACC__
#define TANDEM_NOINLINE __noinline__
#else
#define TANDEM_NOINLINE
#endif
#define TANDEM_RARELY(condition) (condition)
#endif

// A function for the host and for kernels. The CPU back end needs it inlined, and so is always optimised:
// it reads these headers once for each instruction set, and the linker must never see an AVX-512 copy that it
// could hand to other callers.
#ifdef __CUDACC_DEBUG__
// Inlined and not optimised, kernels would take minutes to compile.
#define TANDEM_FN TANDEM_HOST_DEVICE inline
#else
#define TANDEM_FN TANDEM_HOST_DEVICE TANDEM_INLINE
#endif

// A rare path. It is called, which saves much compile time, except under CUDA and HIP, where that needs a
// stack frame.
#if defined(TANDEM_ON_PTX) || defined(__HIP_DEVICE_COMPILE__)
#define TANDEM_COLD_FN TANDEM_FN
#else
#define TANDEM_COLD_FN TANDEM_HOST_DEVICE TANDEM_NOINLINE
#endif

#if defined(__CUDA_ARCH__) || (defined(TANDEM_FOR_SPEED) && defined(__clang__) && !defined(__NVCC__))
#define TANDEM_UNROLL _Pragma("unroll")
#define TANDEM_ROLLED _Pragma("unroll 1")
#elif defined(TANDEM_FOR_SPEED) && defined(__GNUC__) && !defined(__NVCC__)
#define TANDEM_UNROLL _Pragma("GCC unroll 16")
#define TANDEM_ROLLED _Pragma("GCC unroll 1")
#else
#define TANDEM_UNROLL
#define TANDEM_ROLLED
#endif

// Before a host-and-device template whose arguments may be for one side only.
#ifdef __NVCC__
#define TANDEM_ANY_CALLER _Pragma("nv_exec_check_disable")
#else
#define TANDEM_ANY_CALLER
#endif
