// What tandem_random.torch and tandem_random.jax call.
#pragma once

#include "python.hpp"

namespace tandem::python {

void bind_keyed(nb::module_& module);

// XLA's handler of `run_keyed`, on the CPU or on a card.
void* xla_handler(bool on_card);

}  // namespace tandem::python
