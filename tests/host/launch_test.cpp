// The run-time layer lays out a CUDA kernel's argument by hand. Here the host runs the kernel from those
// bytes.
#include "support/devices.hpp"
#include "support/emulated_card.hpp"
#include "tandem/distributions.hpp"
#include "tandem/gpu/walk_kernel.hpp"

namespace tandem::test {
namespace {

// It stands in for a card, for Tandem8x32's float normals by tiles and by walks.
class EmulatedCard : public InHostMemory {
 public:
  std::string name() const override { return "emulated"; }
  void each(uint64_t /*count*/, const ItemKernel& /*kernel*/) override {
    FAIL() << "a fill needs no such kernel";
  }

 protected:
  void store(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
             const detail::Region& region, void* out, int64_t stride) override {
    run_tiles<detail::Plan<Tandem8x32, S>>({d, engine, start, nullptr, region, out, stride});
  }

  void store_rows(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
                  const RowStreams& rows, const detail::Region& region, void* out, int64_t stride) override {
    using Plan = detail::RowsPlan<Tandem8x32, S>;
    const cuda::FillLaunch launch(d, engine, start, &rows, region, out, stride);
    if (launch.flavour().shape != cuda::FillFlavour::walks) {
      run_tiles<Plan>(launch);
      return;
    }
    const auto kernel = argument_of<detail::gpu::WalkKernel<Plan, detail::Store<float>>>(launch, 0);
    const uint64_t items = std::min(argument_of<uint64_t>(launch, 1), launch.groups() * launch.threads());
    for (uint64_t i = 0; i < items; ++i) kernel(i);
  }

 private:
  using S = detail::NormalSampler<float>;

  template <class Plan>
  static void run_tiles(const cuda::FillLaunch& launch) {
    using Kernel = detail::gpu::TileKernel<Plan, detail::Store<float>>;
    ASSERT_EQ(launch.flavour().shape, cuda::FillFlavour::tiles);
    emulate<Kernel>(launch);
  }
};

TEST(CudaLaunch, ArgumentsAreLaidOutAsTheKernelsReadThem) {
  const AnyDistribution d = parse_distribution(host(), "normal f32 1.5 3");
  const Slice transposed = Slice({40, 37}, {0, 0}, {40, 37}).into({1, 40});
  const uint64_t rows = 40;
  const int64_t stride = 1;
  std::vector<uint64_t> ids(rows);
  std::ranges::iota(ids, 1000);
  const Rows::Link links[] = {{ArrayView{ids.data(), Type::u64, {&rows, 1}, {&stride, 1}}},
                              {uint64_t{9}, true}};
  std::vector<std::shared_ptr<const void>> copies;
  const detail::KeyChain chain = make_chain(host(), {{&rows, 1}, links}, copies);

  const auto all_fills = [&](Device& device) {
    const size_t bytes = 4 * transposed.size();
    return written(device, 3 * bytes, 0, [&](uint8_t* out) {
      AnyGenerator rng = Rng(5);
      device.fill_rows(out, transposed, {chain, 37, true}, rng, d);
      device.fill_rows(out + bytes, transposed, {chain, 37, false}, rng, d);
      device.fill_slice(out + (2 * bytes), transposed, rng, d);
    });
  };
  EmulatedCard card;
  EXPECT_TRUE(same(all_fills(card), all_fills(host())));
}

}  // namespace
}  // namespace tandem::test
