// The second step of a fill of vectors, on the host. The library holds one copy of its loops, for all laws.
#pragma once

#include "tandem/cpu/rows.hpp"
#include "tandem/fill/vectors.hpp"

namespace tandem {
namespace detail::cpu {

void finish_vectors(const Cpu& where, const FinishKernels& kernels, const VectorArray& array);

}  // namespace detail::cpu

namespace detail {

template <class Law>
void finish_vectors(const Cpu& where, Law /*law*/, const VectorArray& array, NoWait /*wait*/) {
  cpu::finish_vectors(
      where, static_cast<const cpu::LawKernels<Law>&>(cpu::kernels_for(where.instructions)).of_law, array);
}

}  // namespace detail
}  // namespace tandem
