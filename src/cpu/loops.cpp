// Compiled once for each instruction set, with its flags and with TANDEM_LOOPS set. As in vector.cpp, the
// linker must see nothing but the table.
#include "sum_loops.hpp"
#include "token_loops.hpp"

namespace tandem::detail::cpu {

constexpr Loops TANDEM_LOOPS = {
    {kernel_for<half>, kernel_for<bfloat16>, kernel_for<float>, kernel_for<double>},
    add_terms<float>,
    add_terms<double>};

}  // namespace tandem::detail::cpu
