// A kernel whose generated code the tests read.
#include <sycl/sycl.hpp>
#include <tandem/core.hpp>

void divide(sycl::queue& queue, double* x) {
  queue.single_task([=] { x[0] = tandem::exact::div(x[1], x[2]); });
}
