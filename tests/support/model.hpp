// The maps of docs/streams.md, copied out step by step with none of the library's shortcuts. Its one source
// file is compiled with strict arithmetic.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tandem::test::model {

float uniform(uint32_t word);
float exponential(uint32_t word);
double exponential(uint64_t word);
std::pair<float, float> normals(uint32_t a, uint32_t b);
float divide(float a, float b);
float square_root(float x);

// `fallback` has the 64-bit draws that follow a miss. `path` gets the number of each step that ends or
// repeats it.
double normal(uint64_t draw, const uint64_t* fallback, std::vector<int>& path);

}  // namespace tandem::test::model
