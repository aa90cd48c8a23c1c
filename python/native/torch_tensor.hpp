// What PyTorch knows about a tensor that DLPack does not tell.
#pragma once

#include "python.hpp"
// This needs Python's own header first.
#include <dlpack/dlpack.h>

namespace tandem::python::torch {

bool is_tensor(nb::handle object);

// DLPack's quick way to a tensor's memory and stream, or null in a PyTorch from before it.
const DLPackExchangeAPI* exchange();

// Throws unless the tensor's values are simply what its memory holds, and nothing is tracing or
// differentiating them.
void check_plain(nb::handle tensor, bool writing);

// Throws unless the tensor's storage still has all of this memory.
void check_storage(nb::handle tensor, detail::ByteRange memory);

// Raises the tensor's version, so that autograd refuses to use what it saved before the write.
void mark_written(nb::handle tensor);

}  // namespace tandem::python::torch
