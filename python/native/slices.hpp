// Shuffles each slice of a NumPy array along one axis, in place, as successive permutations would.
#pragma once

#include "python.hpp"

namespace tandem::python {

// `items` is a list or a writable array, and `axis` must be one of its own, counted from the first.
void shuffle_slices(nb::handle items, int axis, Device& host, AnyGenerator& rng, Unlock unlock);

}  // namespace tandem::python
