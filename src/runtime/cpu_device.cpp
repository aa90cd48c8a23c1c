#include "runtime/calls.hpp"
#include "tandem/cpu.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

class CpuDevice : public InHostMemory {
 public:
  explicit CpuDevice(const Cpu& where) : where_(where), kernels_(cpu::kernels_for(where.instructions)) {}

  std::string name() const override { return std::string("cpu_") + tandem::name_of(where_.instructions); }
  const std::function<void()>* poll() const override { return where_.poll; }

  void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) override {
    sample_on(where_, out, type, k, n, rng);
  }

  void fill_places(int64_t* out, uint64_t count, const Permutation& order, const Places& places) override {
    places_on(where_, out, count, order, places);
  }

  void draw_tokens(const detail::categorical::Job& job, Type logits) override {
    with_float_type(logits, [&]<class T>(T /*value*/) { run_categorical<T>(where_, job, {}); });
  }

  exact::Sum sum_array(const void* array, Type type, uint64_t n) override {
    exact::Sum result;
    type == Type::f32 ? tandem::sum_array(where_, &result, static_cast<const float*>(array), n)
                      : tandem::sum_array(where_, &result, static_cast<const double*>(array), n);
    return result;
  }

  void each(uint64_t count, const ItemKernel& kernel) override {
    Backend<Cpu>::in_pieces(where_, count, [&](uint64_t first, uint64_t end) {
      kernel.run_on_host(kernel.function, first, end);
    });
  }

 protected:
  void store(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const Region& region,
             void* out, int64_t stride) override {
    d.kind->store(where_, d.sampler, engine, start, region, out, stride);
  }

  void store_rows(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const RowStreams& rows,
                  const Region& region, void* out, int64_t stride) override {
    cpu::store_rows(where_,
                    {d.kind->for_rows(), d.sampler, engine, start, rows.columns, &rows.chain, rows.are_walks},
                    region, out, stride);
  }

  bool store_at_once(const AnyDistribution& d, AnyGenerator& rng, Span span, void* out, uint64_t n) override {
    return d.per_element == nullptr &&
           std::visit(
               [&](auto& g) {
                 if (!cpu::ShortFill::serves(g, d.kind->layout.width, n)) return false;
                 d.kind->store_short(cpu::ShortFill(g, span), kernels_, d.sampler, out, n);
                 return true;
               },
               rng);
  }

 private:
  Cpu where_;
  const cpu::Kernels& kernels_;
};

}  // namespace

std::shared_ptr<Device> cpu_device(const Cpu& where) { return std::make_shared<CpuDevice>(where); }

std::shared_ptr<Device> cpu_device(unsigned threads, const std::function<void()>* poll) {
  return cpu_device(Cpu{threads, InstructionSet::best, poll});
}

Devices cpu_devices() {
  Devices devices;
  for (const auto each :
       {InstructionSet::baseline, InstructionSet::neon, InstructionSet::avx2, InstructionSet::avx512}) {
    if (is_supported(each)) devices.push_back(cpu_device(Cpu{0, each}));
  }
  return devices;
}

}  // namespace tandem::runtime
