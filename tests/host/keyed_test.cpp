// The kernels of keyed calls, as far as a machine without a card can check them. python/tests has the rest.
#include "runtime/keyed/keyed.hpp"

#include "runtime/keyed/elementwise.hpp"
#include "support/devices.hpp"
#include "support/emulated_card.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

// It stands in for a card, for dropout of bfloat16 and for rounding floats to half.
class KeyedCard : public InHostMemory {
 public:
  using Dropping = detail::Combine<bfloat16, bool, Dropout<bfloat16>>;
  using Rounding = detail::Combine<half, uint32_t, RoundStochastic<half>, float>;

  std::string name() const override { return "emulated"; }
  bool is_host() const override { return false; }

  void each(uint64_t count, const ItemKernel& kernel) override {
    names.push_back(cuda::item_kernel_name(kernel.type, kernel.bytes));
    kernel.run_on_host(kernel.function, 0, count);
  }

  void consume(const AnyDistribution& d, const detail::AnyEngine& engine, const RowStreams* rows,
               const Slice& slice, const AnySink& sink) override {
    const cuda::FillLaunch launch(d, engine, 0, rows, slice.region(), nullptr, slice.run_stride(), &sink);
    names.push_back(launch.name());
    if (sink.kind.type == typeid(Dropping))
      launch_as<detail::BernoulliSampler<detail::Rounded<double>>, Dropping>(launch);
    if (sink.kind.type == typeid(Rounding)) launch_as<Standard<uint32_t>, Rounding>(launch);
  }

  std::vector<cuda::KernelName> names;

 protected:
  void store(const AnyDistribution& /*d*/, const detail::AnyEngine& /*engine*/, uint64_t /*start*/,
             const detail::Region& /*region*/, void* /*out*/, int64_t /*stride*/) override {
    FAIL() << "these calls fill no array";
  }

  void store_rows(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
                  const RowStreams& /*rows*/, const detail::Region& region, void* out,
                  int64_t stride) override {
    store(d, engine, start, region, out, stride);
  }

 private:
  template <class S, class Sink>
  static void launch_as(const cuda::FillLaunch& launch) {
    using Plan = detail::RowsPlan<Tandem8x32, S>;
    launch.flavour().shape == cuda::FillFlavour::tiles ? emulate<detail::gpu::TileKernel<Plan, Sink>>(launch)
                                                       : emulate<detail::gpu::FillKernel<Plan, Sink>>(launch);
  }
};

struct KeyedCase {
  std::string name;
  Type from, to;
  Shape keys, shape;
  Slice::Steps strides;
  Shape whole, start;
  size_t offset = 0;  // of `x`, in entries
};

// With `card`, the keys and the arrays count as being there.
std::vector<uint64_t> result_of(const KeyedCase& each, KeyedCard* card) {
  std::vector<uint64_t> bits(product_of(each.shape) + 64);
  std::ranges::generate(bits, [rng = Philox(3)]() mutable { return rng.urand64(); });
  const auto* entries = reinterpret_cast<const char*>(bits.data()) + (each.offset * size_of(each.from));
  std::vector<Argument> arguments = {Number(300)};
  if (is_float(each.from))
    arguments = {ArrayView{entries, each.from, each.shape, each.strides, card != nullptr}, Number(0.1)};
  std::vector<uint64_t> out(bits.size());
  run_keyed({each.name,
             {bits.data(), Type::u32, each.keys, packed_strides(each.keys), card != nullptr},
             arguments,
             {out.data(), each.to, each.shape, each.strides},
             each.whole,
             each.start,
             card,
             {}});
  return out;
}

std::vector<KeyedCase> keyed_cases() {
  std::vector<KeyedCase> cases = {
      {"split", Type::u32, Type::u32, {3, 4}, {3, 4}, {4, 1}, {}, {}},
      {"sample", Type::u32, Type::i32, {3, 4}, {3, 2, 200}, {400, 200, 1}, {}, {}}};
  for (const auto& [name, from, to] : {std::tuple("dropout", Type::bf16, Type::bf16),
                                       std::tuple("round_stochastic", Type::f32, Type::f16)}) {
    cases.push_back({name, from, to, {4}, {from == to ? 200003U : 20003U}, {1}, {}, {}});
    cases.push_back({name, from, to, {4}, {5000}, {1}, {}, {}, 3});
    cases.push_back({name, from, to, {4}, {37, 41}, {1, 37}, {}, {}});
    cases.push_back({name, from, to, {9, 4}, {5, 777}, {777, 1}, {9, 2000}, {3, 1001}});
    cases.push_back({name, from, to, {9, 4}, {9, 3}, {3, 1}, {}, {}});
  }
  return cases;
}

TEST(KeyedKernels, GiveTheValuesOfTheCpu) {
  KeyedCard card;
  for (const KeyedCase& each : keyed_cases())
    EXPECT_TRUE(result_of(each, &card) == result_of(each, nullptr)) << each.name << text_of(each.shape);
}

TEST(KeyedKernels, CompileForACard) {
  KeyedCard card;
  for (const KeyedCase& each :
       {keyed_cases()[0], keyed_cases()[1], KeyedCase{"dropout", Type::f16, Type::f16, {4}, {9}, {1}, {}, {}},
        KeyedCase{"round_stochastic", Type::f64, Type::bf16, {4}, {3, 3}, {1, 3}, {}, {}}})
    result_of(each, &card);
  ASSERT_EQ(card.names.size(), 4U);
  try {
    for (const cuda::KernelName& name : card.names)
      EXPECT_TRUE(cuda::build_kernel(name, 90, 13000).image.starts_with("\177ELF"));
  } catch (const Unavailable& cause) {
    GTEST_SKIP() << cause.what();
  }
}

}  // namespace
}  // namespace tandem::test
