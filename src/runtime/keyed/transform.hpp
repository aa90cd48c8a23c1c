// The keyed calls that combine an array with noise, entry by entry.
#pragma once

#include "runtime/keyed/block.hpp"

namespace tandem::runtime {

// Both throw for types, or a `p`, that the call does not take.
void check_dropout(Type type, double p);
void check_rounding(Type to);

void dropout(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x, double p);
void round_stochastic(const KeyedCall& call, const KeyedBlock& block, const ArrayView& x);

}  // namespace tandem::runtime
