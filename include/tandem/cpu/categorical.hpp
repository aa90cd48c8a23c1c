// `categorical` on the host. The library holds its loops, for each type of logit.
#pragma once

#include "tandem/cpu/backend.hpp"
#include "tandem/fill/categorical.hpp"

namespace tandem::detail {
namespace cpu {

// In the order half, bfloat16, float, double.
template <class T>
inline constexpr unsigned logit_type_number = std::is_same_v<T, half> ? 0
                                              : sizeof(T) == 8        ? 3
                                                                      : sizeof(T) / 2;

// It writes nothing if it throws.
void draw_tokens(const Cpu& where, const categorical::Job& job, unsigned logit_type);

}  // namespace cpu

template <class T>
void run_categorical(const Cpu& where, const categorical::Job& job, NoWait /*wait*/) {
  cpu::draw_tokens(where, job, cpu::logit_type_number<T>);
}

}  // namespace tandem::detail
