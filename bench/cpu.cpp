// The CPU back end beside oneMKL, the standard library and Random123. Fills count GB/s, and the rest values a
// nanosecond. To compare AVX2 with AVX2, set MKL_ENABLE_INSTRUCTIONS=AVX2: it narrows both sides.
#include "tandem/cpu.hpp"

#include <Random123/philox.h>

#include <cstdlib>
#include <format>
#include <numeric>
#include <random>

#include "runtime/request.hpp"
#include "tandem/exact.hpp"
#include "timing.hpp"

#ifdef TANDEM_WITH_MKL
#include "mkl_peer.hpp"

// Without this, oneMKL runs generic code on AMD processors.
extern "C" int mkl_serv_intel_cpu_true() { return 1; }
#else
inline void add_mkl(std::vector<tandem::bench::Side>& /*sides*/, const std::string& /*words*/, void* /*out*/,
                    size_t /*n*/, bool /*all*/) {}
#endif

namespace tandem::bench {
namespace {

using namespace runtime;

constexpr size_t CACHED = 256 << 10;
constexpr size_t LARGE = 512 << 20;

class CpuBench : Bench {
 public:
  CpuBench(int argc, char** argv) : Bench(argc, argv) {}

  void run() {
    for (const std::string& words : examples()) in_cache(words);
    for (const char* words : {"standard u32", "standard f32", "standard f64", "standard_normal f32"})
      beyond_cache(words);
    for (const char* words : {"standard_normal f32", "standard_normal f64", "gamma f32 2.5 1"})
      threads(words);
    random123();
    loop_over_ids();
    scalars();
    exact_functions<float>("float");
    exact_functions<double>("double");
    small_fills();
    slices();
    layouts();
    rows();
    orders();
  }

 private:
  std::string group(const char* what) const {
    return std::string("cpu ") + tandem::name_of(cpu_.instructions) + " " + what;
  }

  Side ours(const char* name, const AnyDistribution& d, size_t n, AnyGenerator rng, size_t off = 0) {
    return {name, [=, this]() mutable {
              device_->fill(static_cast<char*>(out_) + (off * size_of(d.type)), n - off, rng, d);
            }};
  }

  void in_cache(const std::string& words) {
    const AnyDistribution d = parse_distribution(*device_, words);
    const size_t n = CACHED / size_of(d.type);
    std::vector<Side> sides = {ours("tandem", d, n, Rng(1)),
                               ours("tandem_ragged", d, n, Rng::from_key(Rng(1).key(), 12345), 3),
                               ours("tandem_philox", d, n, Philox(1))};
    add_mkl(sides, words, out_, n, words.starts_with("standard") || words.starts_with("below"));
    compare(group("in cache"), words, CACHED, sides);
  }

  void beyond_cache(const std::string& words) {
    const AnyDistribution d = parse_distribution(*device_, words);
    const auto only_stores = [this] {
      alignas(64) static const unsigned char piece[4096] = {1};
      const auto& kernels = detail::cpu::kernels_for(cpu_.instructions);
      for (size_t at = 0; at < LARGE; at += sizeof(piece)) {
        detail::cpu::PendingStores lines = {static_cast<unsigned char*>(out_) + at, piece,
                                            sizeof(piece) / 64};
        kernels.flush_stores(lines);
      }
      kernels.end_streaming();
    };
    std::vector<Side> sides = {ours("tandem", d, LARGE / size_of(d.type), Rng(1)), {"limit", only_stores}};
    add_mkl(sides, words, out_, LARGE / size_of(d.type), false);
    compare(group("512 MiB"), words, LARGE, sides);
  }

  void threads(const std::string& words) {
    const AnyDistribution d = parse_distribution(*device_, words);
    const size_t n = LARGE / 4 / size_of(d.type);
    AnyGenerator rng = Rng(1);
    const auto two = cpu_device(Cpu{2, cpu_.instructions});
    compare(group("two threads"), words, LARGE / 4.0,
            {{"tandem", [&] { two->fill(out_, n, rng, d); }}, ours("one_thread", d, n, rng)});
  }

  void random123() {
    philox4x32_ctr_t counter{};
    const auto peer = [&] {
      for (size_t i = 0; i < CACHED / 16; ++i, ++counter.v[0])
        static_cast<philox4x32_ctr_t*>(out_)[i] = philox4x32_R(10, counter, {{1, 0}});
    };
    compare(group("philox"), "standard u32", CACHED,
            {ours("tandem", parse_distribution(*device_, "standard u32"), CACHED / 4, Philox(1)),
             {"random123", peer}});
  }

  // Three uniforms for each id, in a loop that the compiler may vectorise.
  void loop_over_ids() {
    constexpr uint32_t n = 4096;
    auto* out = static_cast<float*>(out_);
    const auto with_walks = [out, walks = Philox(1).walks()] {
      for (uint32_t id = 0; id < n; ++id) {
        auto walk = walks(7, id);
        const float a = walk.frand();
        const float b = walk.frand();
        out[id] = a + b + walk.frand();
      }
    };
    const auto peer = [out, key = Philox(1).key()] {
      const auto uniform = [](uint32_t word) { return static_cast<float>(word >> 8) * 0x1p-24F; };
      for (uint32_t id = 0; id < n; ++id) {
        const philox4x32_ctr_t block = philox4x32_R(10, {{id, 0, 7, 0}}, {{key.w[0], key.w[1]}});
        out[id] = uniform(block.v[0]) + uniform(block.v[1]) + uniform(block.v[2]);
      }
    };
    compare("cpu scalar", "a Philox walk for each id", n, {{"tandem", with_walks}, {"random123", peer}});
  }

  template <class Draw>
  Side loop(const char* name, size_t n, Draw draw) {
    return {name, [=, out = static_cast<double*>(out_)]() mutable {
              for (size_t i = 0; i < n; ++i) out[i] = draw(i);
            }};
  }

  void scalars() {
    constexpr size_t n = 4096;
    const auto standard = [&](auto law) {
      return loop("mt19937_64", n,
                  [law, twister = std::mt19937_64()](size_t) mutable { return law(twister); });
    };
    const Side uniform = standard(std::uniform_real_distribution<>());
    compare("cpu scalar", "drand", n,
            {loop("tandem", n, [rng = Rng(1)](size_t) mutable { return rng.drand(); }), uniform});
    compare("cpu scalar", "normal", n,
            {loop("tandem", n, [rng = Rng(1)](size_t) mutable { return rng.normal(); }),
             standard(std::normal_distribution<>())});
    compare(
        "cpu scalar", "walk drand", n,
        {loop("tandem", n, [walk = Rng(1).walks()(0, 0)](size_t) mutable { return walk.drand(); }), uniform});

    using Uncached = detail::Stream<Tandem8x32, detail::Direct>;
    const auto in_turn = [](auto a, auto b) {
      return [=](size_t i) mutable {
        return detail::to_uniform01(i % 2 == 0 ? a.template bits<64>() : b.template bits<64>()).raw;
      };
    };
    compare("cpu scalar", "two in turn", n,
            {loop("tandem", n, in_turn(Rng(1), Rng(2))),
             loop("uncached", n, in_turn(Uncached(Rng(1).engine(), 0), Uncached(Rng(2).engine(), 0)))});
    const auto few = [](auto rng) {
      uint64_t sum = 0;
      for (int i = 0; i < 6; ++i) sum += rng.template bits<64>();
      return static_cast<double>(sum);
    };
    const Rng parent(1);
    compare("cpu scalar", "6 draws of a child", n,
            {loop("tandem", n, [&](size_t i) { return few(parent.split(i)); }),
             loop("uncached", n, [&](size_t i) { return few(Uncached(parent.split(i).engine(), 0)); })});
  }

  template <class T>
  void exact_functions(const std::string& type) {
    constexpr size_t n = 4096;
    std::vector<T> x(n);
    Rng rng(1);
    fill(cpu_, x.data(), n, rng, Uniform<T>(0, 10));
    const auto both = [&](const char* name, auto ours, auto theirs) {
      compare("cpu exact", type + " " + name, n,
              {loop("tandem", n, [&, ours](size_t i) { return ours(x[i]); }),
               loop("libm", n, [&, theirs](size_t i) { return theirs(x[i]); })});
    };
    both("exp", [](T a) { return exact::exp(a); }, [](T a) { return std::exp(a); });
    both("log", [](T a) { return exact::log(a); }, [](T a) { return std::log(a); });
    both("sin", [](T a) { return exact::sin(a); }, [](T a) { return std::sin(a); });
  }

  void small_fills() {
    auto* out = static_cast<double*>(out_);
    Rng rng(1);
    for (const size_t n : {16, 100, 1000}) {
      compare("cpu small", std::to_string(n) + " doubles", static_cast<double>(n),
              {{"tandem", [&] { fill(cpu_, out, n, rng); }},
               loop("scalar_draws", n, [rng](size_t) mutable { return rng.drand(); })});
      compare("cpu small", std::to_string(n) + " normals", static_cast<double>(n),
              {{"tandem", [&] { fill_normal(cpu_, out, n, rng); }},
               loop("scalar_draws", n, [rng](size_t) mutable { return rng.normal(); })});
    }
  }

  void slices() {
    struct Columns {
      uint64_t count, first, of;
    };
    const Columns cases[] = {{1, 1, 5},        {16, 32, 768},     {128, 1, 513},     {128, 256, 768},
                             {128, 0, 4096},   {128, 1408, 4096}, {128, 3968, 4096}, {512, 1536, 4096},
                             {4096, 1, 16385}, {16384, 1, 65537}};
    AnyGenerator rng = Rng(1);
    for (const std::string words : {"standard f32", "standard_normal f32", "standard_normal f64"}) {
      const AnyDistribution d = parse_distribution(*device_, words);
      for (const auto& [count, first, of] : cases) {
        const Slice slice({65536 / count, of}, {0, first}, {65536 / count, count});
        compare(group("slice"), std::format("{} {} from {} of {}", words, count, first, of),
                65536.0 * static_cast<double>(size_of(d.type)),
                {{"tandem", [&] { device_->fill_slice(out_, slice, rng, d); }},
                 ours("plain_fill", d, 65536, rng)});
      }
    }
  }

  void layouts() {
    struct Layout {
      const char* name;
      Slice::Sizes shape;
      Slice::Steps strides;
    };
    const Layout cases[] = {{"1500 by 2100 transposed", {1500, 2100}, {1, 1500}},
                            {"2048 by 2048 transposed", {2048, 2048}, {1, 2048}},
                            {"77 by 101 transposed", {77, 101}, {1, 77}},
                            {"images channels_last", {32, 3, 50176}, {150528, 1, 3}},
                            {"3 by 3 filters channels_last", {512, 512, 9}, {4608, 1, 512}}};
    AnyGenerator rng = Rng(1);
    for (const std::string words :
         {"standard f32", "standard_normal bf16", "standard_normal f32", "standard_normal f64"}) {
      const AnyDistribution d = parse_distribution(*device_, words);
      for (const auto& [name, shape, strides] : cases) {
        const Slice slice = Slice(shape, Slice::Sizes(shape.size()), shape).into(strides);
        compare(group("layout"), words + " " + name, static_cast<double>(slice.size() * size_of(d.type)),
                {{"tandem", [&] { device_->fill_slice(out_, slice, rng, d); }},
                 ours("plain_fill", d, slice.size(), rng)});
      }
    }
  }

  void rows() {
    rows_of("uniform f32", Standard<float>{});
    rows_of("normal f32", StandardNormal<float>{});
    rows_of("normal f64", StandardNormal<double>{});
  }

  // Beside a plain fill of as many values, and a user's own loop over walks.
  template <class D>
  void rows_of(const std::string& name, const D& d) {
    auto* out = static_cast<typename D::value_type*>(out_);
    std::vector<uint64_t> ids(1 << 16);
    Rng rng(1);
    fill(cpu_, ids.data(), ids.size(), rng);
    for (const uint64_t columns : {1, 3, 4, 16, 128, 1000, 4096, 1000000}) {
      const uint64_t count = std::max<uint64_t>(ids.size() / columns, 16);
      const auto own_loop = [&, walks = rng.walks()] {
        for (uint64_t row = 0; row < count; ++row) {
          auto walk = walks(7, ids[row]);
          for (uint64_t i = 0; i < columns; i += D::values) {
            const auto unit = detail::next_unit(d, walk, 0);
            std::copy_n(unit.value, D::values, out + (row * columns) + i);
          }
        }
      };
      const auto children = [&](auto parent) {
        return [&, parent] { fill_split(cpu_, out, ids.data(), count, columns, parent, d); };
      };
      const auto walks = [&](auto parent) {
        return [&, parent] { fill_walks(cpu_, out, ids.data(), count, columns, parent.walks(), 7, d); };
      };
      const Side plain = {"plain_fill", [&] { fill(cpu_, out, count * columns, rng, d); }};
      const std::string label = name + " rows of " + std::to_string(columns);
      const auto values = static_cast<double>(count * columns);
      compare(group("children"), label, values,
              {{"tandem", children(rng)}, {"tandem_philox", children(Philox(1))}, plain});
      compare(group("walks"), label, values,
              {{"tandem", walks(rng)}, {"tandem_philox", walks(Philox(1))}, plain, {"own_loop", own_loop}});
    }
  }

  void orders() {
    auto* out = static_cast<uint32_t*>(out_);
    Rng rng(1);
    std::mt19937_64 twister;
    for (const size_t n : {100, 10000, 10000000}) {
      const auto peer = [&] {
        std::iota(out, out + n, 0);
        std::shuffle(out, out + n, twister);
      };
      compare(group("permutation"), std::to_string(n), static_cast<double>(n),
              {{"tandem", [&] { fill_permutation(cpu_, out, n, rng); }}, {"std_shuffle", peer}});
    }
  }

  Cpu cpu_{1,
           std::getenv("MKL_ENABLE_INSTRUCTIONS") != nullptr ? InstructionSet::avx2 : InstructionSet::best};
  std::shared_ptr<Device> device_ = cpu_device(cpu_);
  std::shared_ptr<void> memory_ = device_->allocate(LARGE);
  void* out_ = memory_.get();
};

}  // namespace
}  // namespace tandem::bench

int main(int argc, char** argv) { tandem::bench::CpuBench(argc, argv).run(); }
