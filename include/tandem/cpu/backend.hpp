// The CPU as a back end of the public fills.
#pragma once

#include <vector>

#include "tandem/cpu/driver.hpp"
#include "tandem/fill/entries.hpp"
#include "tandem/fill/fill.hpp"

namespace tandem::detail {
namespace cpu {

template <class E, class S>
E erase(const S& sampler) {
  return {{}, &sampler, &functions_of<S>};
}

// A region of a fill into an array, with parameters that are known to be valid.
template <class S>
void store(const Cpu& where, const S& sampler, const AnyEngine& engine, const AnyEngine& fallback,
           uint64_t start, const Region& region, void* out, int64_t stride) {
  const AnyPlan plan = {&sampler, &functions_of<S>, engine, fallback, start, 0};
  run_store(where,
            {&plan,
             {ROW_BITS / S::width, chunk_length_of(engine)},
             sizeof(typename S::value_type),
             driver_for<ShapeOf<S>>().store_share},
            region, out, stride);
}

// The bits of a short fill. It takes its blocks as scalar draws do, since seeking a row would cost more than
// the fill.
class ShortFill {
 public:
  template <class G>
  static bool serves(const G& /*rng*/, unsigned width, uint64_t n) {
    return n != 0 && n <= (G::Engine::seeks_by_stepping ? MOST_BLOCKS : 4) * BLOCK_BITS >> lowest_bit(width);
  }

  // Moves the generator to the end of `span`.
  template <class G>
  ShortFill(G& rng, Span span) : engine_(rng.engine()), start_(span.start) {
    const uint64_t first = span.start - (span.start % BLOCK_BITS);
    // A copy stays in registers. Reading back a block that was stored word by word would stall.
    G own = rng;
    for (size_t i = 0; i < divide_up<size_t>(span.end - first, BLOCK_BITS); ++i) {
      const Block block = Access::block_holding(own, first + (i * BLOCK_BITS));
      TANDEM_UNROLL
      for (size_t k = 0; k < 4; ++k) copy_bytes(blocks_ + (i * sizeof(Block)) + (4 * k), &block.w[k], 4);
    }
    Access::move_to(own, span.end);
    rng = own;
  }

  template <class S>
  void store(const Kernels& kernels, const S& sampler, void* out, size_t n) const {
    driver_for<ShapeOf<S>>().store_blocks(kernels, erase<ShapeOf<S>>(sampler), engine_, blocks_, start_, out,
                                          n);
  }

 private:
  static constexpr size_t MOST_BLOCKS = 32;

  alignas(64) unsigned char blocks_[((MOST_BLOCKS + 2) * sizeof(Block)) + OVERREAD_BYTES];
  AnyEngine engine_;
  uint64_t start_;
};

template <class D, class T, unsigned Form>
void validate(const Cpu& where, const ElementSampler<D, T, Form>& sampler, const Region& region) {
  validate_entries(entry_rules<D, T>, sampler.parameters(), region, where.poll);
}

}  // namespace cpu

template <>
struct Backend<Cpu> {
  using Wait = NoWait;
  using Done = void;
  static constexpr bool has_tiles = false;

  static bool is_host(const Cpu& /*where*/) { return true; }
  static bool reaches(const Cpu& /*where*/, const void* /*pointer*/) { return true; }

  static void check(const Cpu& where) { cpu::kernels_for(where.instructions); }

  static std::shared_ptr<const void> upload(const Cpu& /*where*/, const void* data, size_t bytes) {
    const auto copy = std::make_shared<std::vector<uint64_t>>(divide_up<size_t>(bytes, sizeof(uint64_t)));
    copy_bytes(copy->data(), data, bytes);
    return {copy, copy->data()};
  }

  static void nothing(const Cpu& /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Sink>
  static void run(const Cpu& where, const PlanType& plan, const Region& region, const Sink& sink,
                  NoWait /*wait*/) {
    using S = typename PlanType::Sampler;
    if constexpr (S::per_element) cpu::validate(where, plan.sampler, region);
    if constexpr (is_store<Sink>) {
      cpu::store(where, plan.sampler, plan.engine, plan.fallback, plan.start, region, sink.out, sink.stride);
    } else {
      using E = cpu::Erased<S>;
      cpu::run_plan(where,
                    cpu::ErasedPlan<E>{cpu::erase<E>(plan.sampler), plan.engine, plan.fallback, plan.start},
                    region, sink);
    }
  }

  // Calls `work(first, end)` for pieces of `[0, count)`.
  template <class Work>
  static void in_pieces(const Cpu& where, uint64_t count, const Work& work) {
    constexpr uint64_t piece = 16384;
    const uint64_t tasks = divide_up(count, piece);
    if (tasks < cpu::THREADED_TASKS || cpu::runs_undivided(where)) return work(uint64_t{0}, count);
    cpu::run_tasks(where, tasks,
                   [&](uint64_t task) { work(task * piece, least(count, (task + 1) * piece)); });
  }

  template <class Function>
  static void each(const Cpu& where, uint64_t count, const Function& function, NoWait /*wait*/) {
    in_pieces(where, count, [&](uint64_t first, uint64_t end) {
      for (uint64_t i = first; i < end; ++i) function(i);
    });
  }
};

template <class D, class T>
unsigned forms_in(const Cpu& where, const TwoForms<D, T>& distinct, NoWait /*wait*/) {
  return validate_entries(entry_rules<D, T>, distinct.parameters, Region::whole(distinct.parameters.count),
                          where.poll);
}

// A short fill needs no plan.
template <class T, class G, class S>
bool fill_at_once(const Cpu& where, T* out, uint64_t n, G& rng, const S& sampler) {
  if constexpr (S::per_element) {
    return false;
  } else {
    if (!cpu::ShortFill::serves(rng, S::width, n)) return false;
    const Span span = check_fill(where, sampler, rng.position(), n);
    check_output(where, sampler, out, n);
    const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);
    cpu::ShortFill(rng, span).store(kernels, sampler, out, n);
    return true;
  }
}

// Arrays that mix two forms are drawn one element after another, as scalar draws.
template <class Out, class G, class D, class T>
bool fill_mixed_forms(const Cpu& where, Out* out, uint64_t n, G& rng, const TwoForms<D, T>* distribution) {
  const ParameterArrays& arrays = distribution->parameters;
  const ElementSampler<D, T, 1> wider(arrays);
  check_fill(where, wider, rng.position(), n);
  if (validate_entries(entry_rules<D, T>, arrays, Region::whole(n), where.poll) != BOTH_FORMS &&
      n == arrays.count)
    return false;
  check_output(where, wider, out, n);
  for (uint64_t i = 0; i < n; ++i) {
    const T value = with_entries<D, T>(arrays, i, Described<D, T>::make_trusted)(rng);
    copy_bytes(out + i, &value, sizeof(T));
  }
  return true;
}

}  // namespace tandem::detail
