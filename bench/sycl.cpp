// SYCL fills on the default device, beside a kernel that only stores and oneMKL's Philox, in GB/s.
#include "tandem/sycl.hpp"

#ifdef TANDEM_WITH_MKL
#include <oneapi/mkl/rng.hpp>
#endif

#include "timing.hpp"

namespace tandem::bench {
namespace {

class SyclBench {
 public:
  SyclBench(int argc, char** argv)
      : bench_(argc, argv, [this](const auto& run, size_t calls) {
          // Several calls on a GPU, so that the wait is a small part of the time.
          const size_t repeats = gpu_ ? 8 : 1;
          const auto batch = [&] {
            for (size_t i = 0; i < calls * repeats; ++i) run();
            queue_.wait_and_throw();
          };
          return host_clock(batch, 1) / static_cast<double>(repeats);
        }) {}

  template <class D>
  void compare(const char* name, const D& d,
               const std::function<void(typename D::value_type*, size_t)>& peer = nullptr) {
    auto* out = static_cast<typename D::value_type*>(memory_.get());
    const size_t n = bytes_ / sizeof(*out);
    Rng rng(1);
    Rng ragged = Rng::from_key(rng.key(), 12345);
    std::vector<Side> sides = {{"tandem", [&] { fill(queue_, out, n, rng, d); }},
                               {"tandem_ragged", [&] { fill(queue_, out + 3, n - 3, ragged, d); }},
                               {"limit", [&] { only_store(); }}};
    if (peer) sides.push_back({"mkl_philox", [&] { peer(out, n); }});
    bench_.compare(gpu_ ? "sycl gpu 2 GiB" : "sycl cpu 16 MiB", name, static_cast<double>(bytes_), sides);
  }

#ifdef TANDEM_WITH_MKL
  template <class Law>
  auto mkl(Law law) {
    auto engine = std::make_shared<oneapi::mkl::rng::philox4x32x10>(queue_, 1);
    return
        [=](auto* out, size_t n) { oneapi::mkl::rng::generate(law, *engine, static_cast<int64_t>(n), out); };
  }
#endif

 private:
  void only_store() {
    auto* out = static_cast<sycl::uint4*>(memory_.get());
    queue_.parallel_for(sycl::nd_range<1>(bytes_ / 16, 256), [=](sycl::nd_item<1> item) {
      const auto x = static_cast<uint32_t>(item.get_global_id(0)) * 0x9e3779b9U;
      out[item.get_global_id(0)] = {x, x * 0x85ebca6bU, x * 0xc2b2ae35U, ~x};
    });
  }

  sycl::queue queue_{sycl::property::queue::in_order()};
  bool gpu_ = queue_.get_device().is_gpu();
  size_t bytes_ = size_t{1} << (gpu_ ? 31 : 24);
  std::shared_ptr<void> memory_ = detail::sycl_allocate(queue_, bytes_);
  Bench bench_;
};

}  // namespace
}  // namespace tandem::bench

#ifdef TANDEM_WITH_MKL
#define PEER(...) bench.mkl(oneapi::mkl::rng::__VA_ARGS__)
#else
#define PEER(...) nullptr
#endif

int main(int argc, char** argv) {
  using namespace tandem;
  bench::SyclBench bench(argc, argv);
  bench.compare("standard bool", Standard<bool>{});
  bench.compare("standard u32", Standard<uint32_t>{}, PEER(bits<uint32_t>()));
  bench.compare("standard f32", Standard<float>{}, PEER(uniform<float>()));
  bench.compare("standard f64", Standard<double>{}, PEER(uniform<double>()));
  bench.compare("below u32 1000", Below<uint32_t>(1000), PEER(uniform<uint32_t>(0, 1000)));
  bench.compare("standard_normal f32", StandardNormal<float>{}, PEER(gaussian<float>()));
  bench.compare("standard_normal f64", StandardNormal<double>{}, PEER(gaussian<double>()));
  bench.compare("standard_exponential f32", StandardExponential<float>{}, PEER(exponential<float>()));
  bench.compare("standard_exponential f64", StandardExponential<double>{}, PEER(exponential<double>()));
}
