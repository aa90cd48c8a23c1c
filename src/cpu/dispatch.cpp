// Chooses among the instruction sets.
#include <string>

#include "kernel_table.hpp"
#include "loop_table.hpp"

namespace tandem {
namespace {

using detail::cpu::Kernels;

// Null where the processor or the build lacks it.
const Kernels* find_kernels(InstructionSet instructions) {
#if defined(TANDEM_X86_KERNELS)
  __builtin_cpu_init();  // a fill may run in a constructor, before the runtime's own
  const bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd");
  if (instructions == InstructionSet::avx2 && avx2) return &detail::cpu::avx2_kernels;
  if (instructions == InstructionSet::avx512 && avx512) return &detail::cpu::avx512_kernels;
#elif defined(TANDEM_ARM_KERNELS)
  if (instructions == InstructionSet::neon) return &detail::cpu::neon_kernels;
#endif
  return instructions == InstructionSet::baseline ? &detail::cpu::baseline_kernels : nullptr;
}

InstructionSet resolve(InstructionSet instructions) {
  if (instructions != InstructionSet::best) return instructions;
  for (const InstructionSet each : {InstructionSet::avx512, InstructionSet::avx2, InstructionSet::neon}) {
    if (find_kernels(each) != nullptr) return each;
  }
  return InstructionSet::baseline;
}

}  // namespace

bool is_supported(InstructionSet instructions) { return find_kernels(resolve(instructions)) != nullptr; }

const char* name_of(InstructionSet instructions) {
  switch (resolve(instructions)) {
    case InstructionSet::baseline:
      return "baseline";
    case InstructionSet::avx2:
      return "avx2";
    case InstructionSet::avx512:
      return "avx512";
    case InstructionSet::neon:
      return "neon";
    default:
      return "unknown";
  }
}

const Kernels& detail::cpu::kernels_for(InstructionSet instructions) {
  static const Kernels* const best = find_kernels(resolve(InstructionSet::best));
  if (instructions == InstructionSet::best) return *best;
  const Kernels* kernels = find_kernels(instructions);
  if (kernels == nullptr)
    throw std::invalid_argument(std::string("tandem: this processor has no ") + name_of(instructions));
  return *kernels;
}

const detail::cpu::Loops& detail::cpu::loops_for(InstructionSet instructions) {
  [[maybe_unused]] const Kernels* kernels = &kernels_for(instructions);
#if defined(TANDEM_X86_KERNELS)
  if (kernels == &avx512_kernels) return avx512_loops;
  if (kernels == &avx2_kernels) return avx2_loops;
#elif defined(TANDEM_ARM_KERNELS)
  if (kernels == &neon_kernels) return neon_loops;
#endif
  return baseline_loops;
}

}  // namespace tandem
