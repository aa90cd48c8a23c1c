// Lets one example run on every back end, by how it is compiled. A real program picks one, and needs
// none of this.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#ifdef __HIP__
#include <tandem/hip.hpp>

inline hipStream_t where() { return nullptr; }
inline void finish() { static_cast<void>(hipDeviceSynchronize()); }

template <class T>
std::shared_ptr<T> shared_array(size_t n) {
  T* array = nullptr;
  if (hipMallocManaged(&array, (n + 1) * sizeof(T)) != hipSuccess) throw std::bad_alloc();
  return {array, hipFree};
}
#else
#include <tandem/cuda.hpp>

inline cudaStream_t where() { return nullptr; }
inline void finish() { cudaDeviceSynchronize(); }

template <class T>
std::shared_ptr<T> shared_array(size_t n) {
  T* array = nullptr;
  if (cudaMallocManaged(&array, (n + 1) * sizeof(T)) != cudaSuccess) throw std::bad_alloc();
  return {array, cudaFree};
}
#endif

inline constexpr bool HAS_KERNELS = true;

template <class Kernel>
__global__ void run_items(size_t n, Kernel kernel) {
  const size_t i = (size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < n) kernel(i);
}

template <class Kernel>
void parallel_for(size_t n, const Kernel& kernel) {
  run_items<<<(n / 256) + 1, 256>>>(n, kernel);
}

#elif defined(SYCL_LANGUAGE_VERSION)
#include <tandem/sycl.hpp>

inline constexpr bool HAS_KERNELS = true;

inline sycl::queue& where() {
  static sycl::queue queue(sycl::property::queue::in_order{});
  return queue;
}

inline void finish() { where().wait_and_throw(); }

template <class T>
std::shared_ptr<T> shared_array(size_t n) {
  return {sycl::malloc_shared<T>(n + 1, where()), [](T* array) { sycl::free(array, where()); }};
}

template <class Kernel>
void parallel_for(size_t n, const Kernel& kernel) {
  where().parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) { kernel(i); });
}

#else
#include <tandem/cpu.hpp>

inline constexpr bool HAS_KERNELS = false;

inline tandem::Cpu where() { return {}; }
inline void finish() {}

template <class T>
std::shared_ptr<T> shared_array(size_t n) {
  return {new T[n], std::default_delete<T[]>()};
}

template <class Kernel>
void parallel_for(size_t n, const Kernel& kernel) {
  for (size_t i = 0; i < n; ++i) kernel(i);
}
#endif
