// Shuffles each slice of a NumPy array along one axis, in place, as successive permutations would.
#pragma once

#include "python.hpp"

namespace tandem::python {

// The array must be writable, and `axis` must be one of its own, counted from the first.
void shuffle_slices(nb::handle array, int axis, Device& host, AnyGenerator& rng, Unlock unlock);

}  // namespace tandem::python
