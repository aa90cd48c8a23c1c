// The part of the run-time layer that draws a token from each row of logits.
#pragma once

#include "runtime/request.hpp"

namespace tandem::runtime {

// The request's `parameters` are the logits, whose last axis has the categories, and then the temperature,
// `top_k`, `top_p` and `min_p`. Its `shape` is that of the tokens, and its `distribution` is not used.
void draw_tokens(const Request& request, AnyGenerator& rng, Unlock unlock = nullptr);

// Throws unless option `k`, counted from the temperature, may have this value.
void check_sampling_option(unsigned k, const Number& value);

}  // namespace tandem::runtime
