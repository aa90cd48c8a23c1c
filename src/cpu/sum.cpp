#include "tandem/cpu/sum.hpp"

#include "loop_table.hpp"

namespace tandem::detail::cpu {

void add_terms(InstructionSet instructions, exact::Sum& sum, const float* terms, size_t count) {
  loops_for(instructions).add_floats(sum, terms, count);
}

void add_terms(InstructionSet instructions, exact::Sum& sum, const double* terms, size_t count) {
  loops_for(instructions).add_doubles(sum, terms, count);
}

}  // namespace tandem::detail::cpu
