// Kernels that must run on a SYCL device without fp64. With WITH_DOUBLE it has one that needs it, as a
// control.
#include <tandem/sycl.hpp>

void kernels(sycl::queue& queue, float* floats, uint32_t* words, bool* flags,
             const tandem::ChoiceTable& table) {
  using namespace tandem;
  Rng rng;
  fill(queue, words, 1, rng);
  fill_below(queue, words, 1, rng, 7);
  fill_choice(queue, words, 1, rng, table);
  fill_permutation(queue, words, 1, rng);
  fill(queue, flags, 1, rng, Bernoulli(0.3));
  fill(queue, floats, 1, rng, Uniform<float>(1, 2));
  fill_normal(queue, floats, 1, rng);
  fill_exponential(queue, floats, 1, rng);
  fill(queue, floats, 1, rng, Gumbel<float>());
  fill(queue, floats, 1, rng, LogNormal<float>());
  fill(queue, floats, 1, rng, TruncatedNormal<float>(0, 1, 2, 3));
  fill(queue, floats, 1, rng, Beta<float>(1, 2));
  queue.single_task([=] {
    Rng mine = rng.split(1);
    *floats = mine.normalf() + mine.frand(1, 2) + Gamma<float>(*floats)(mine) + philox_engine().randn(10);
#ifdef WITH_DOUBLE
    *flags = mine.drand() < 0.3;
#endif
  });
}
