// A device of the run-time layer whose kernels are compiled ahead of time, by kernels.cpp: SYCL's or HIP's.
// `Where` is the first argument of that back end's calls.
#pragma once

#include <typeindex>
#include <unordered_map>

#include "runtime/calls.hpp"
#include "tandem/fill/categorical.hpp"
#include "tandem/fill/sum.hpp"

namespace tandem::runtime {

// `typical` is one sampler for each mix of the traits that shape a kernel. `shared` leaves out arrays of
// parameters. Only `all` has rows for more than a few samplers.
enum class Samplers : uint8_t { typical, shared, all };

template <class Where>
struct PrecompiledKernels {
  using Store = void (*)(const Where& where, const void* sampler, const detail::AnyEngine& engine,
                         uint64_t start, const RowStreams* rows, const detail::Region& region, void* out,
                         int64_t stride);

  // For each type of sampler, with Tandem8x32 and with Philox4x32, and then the same for rows. One that this
  // build leaves out is null.
  using Stores = std::unordered_map<std::type_index, std::array<Store, 4>>;

  // Adds the samplers that part `Part` of the build has compiled.
  template <size_t Part>
  static void add_part(Stores& stores);
};

template <class Where, Samplers Chosen, size_t Parts>
class PrecompiledDevice : public Device {
  using Kernels = PrecompiledKernels<Where>;
  using Store = typename Kernels::Store;
  using Backend = detail::BackendOf<Where>;

 public:
  explicit PrecompiledDevice(Where where) : where_(std::move(where)) {}

  const Where& where() const { return where_; }

  bool has(const AnyDistribution& d, const AnyGenerator& rng, bool for_rows) const override {
    return store_for(d, engine_of(rng), for_rows) != nullptr;
  }

  void copy(void* to, const void* from, size_t bytes) override { Backend::download(where_, to, from, bytes); }
  bool reaches(const void* pointer) override { return Backend::reaches(where_, pointer); }

  void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) override {
    sample_on(where_, out, type, k, n, rng);
  }

  void run(uint64_t* out, const AnyGenerator& rng, const Script& script) override {
    run_on(where_, out, rng, script);
  }

  void draw_tokens(const detail::categorical::Job& job, Type logits) override {
    if constexpr (Chosen != Samplers::typical) {
      if (logits == Type::f32) {
        detail::run_categorical<float>(where_, job, {});
        return;
      }
    }
    refuse();
  }

  exact::Sum sum_array(const void* array, Type type, uint64_t n) override {
    if constexpr (Chosen != Samplers::typical) {
      if (type == Type::f64) {
        const std::shared_ptr<void> memory = allocate(sizeof(exact::Sum));
        tandem::sum_array(where_, static_cast<exact::Sum*>(memory.get()), static_cast<const double*>(array),
                          n);
        exact::Sum result;
        copy(&result, memory.get(), sizeof(result));
        return result;
      }
    }
    refuse();
  }

  void each(uint64_t /*count*/, const ItemKernel& /*kernel*/) override { refuse(); }

 protected:
  void store(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
             const detail::Region& region, void* out, int64_t stride) override {
    kernel_for(d, engine, false)(where_, d.sampler, engine, start, nullptr, region, out, stride);
  }

  void store_rows(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
                  const RowStreams& rows, const detail::Region& region, void* out, int64_t stride) override {
    kernel_for(d, engine, true)(where_, d.sampler, engine, start, &rows, region, out, stride);
  }

 private:
  static Store store_for(const AnyDistribution& d, const detail::AnyEngine& engine, bool for_rows) {
    static const auto stores = []<size_t... Part>(std::index_sequence<Part...>) {
      typename Kernels::Stores all;
      (Kernels::template add_part<Part>(all), ...);
      return all;
    }(std::make_index_sequence<Parts>());
    const auto found = stores.find(d.kind->type);
    return found == stores.end() ? nullptr : found->second[(for_rows ? 2 : 0) + (engine.is_philox ? 1 : 0)];
  }

  Store kernel_for(const AnyDistribution& d, const detail::AnyEngine& engine, bool for_rows) const {
    const auto function = store_for(d, engine, for_rows);
    if (function == nullptr) refuse();
    return function;
  }

  [[noreturn]] void refuse() const {
    throw Unavailable("tandem: this build has no such kernel for " + name() + "; see TANDEM_SAMPLERS");
  }

  Where where_;
};

}  // namespace tandem::runtime
