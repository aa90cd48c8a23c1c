// Every distribution, for the host and for CUDA and SYCL kernels.
//
//   tandem::Normal<float> noise(0, 0.02F);
//   float one = noise(rng);
//   tandem::fill(where, weights, n, rng, noise);
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/core.hpp"
#include "tandem/distribution/bernoulli.hpp"
#include "tandem/distribution/beta.hpp"
#include "tandem/distribution/binomial.hpp"
#include "tandem/distribution/cauchy.hpp"
#include "tandem/distribution/chi_square.hpp"
#include "tandem/distribution/gamma.hpp"
#include "tandem/distribution/geometric.hpp"
#include "tandem/distribution/gumbel.hpp"
#include "tandem/distribution/laplace.hpp"
#include "tandem/distribution/log_gamma.hpp"
#include "tandem/distribution/log_normal.hpp"
#include "tandem/distribution/logistic.hpp"
#include "tandem/distribution/open_uniform.hpp"
#include "tandem/distribution/pareto.hpp"
#include "tandem/distribution/per_element.hpp"
#include "tandem/distribution/permutation.hpp"
#include "tandem/distribution/poisson.hpp"
#include "tandem/distribution/power.hpp"
#include "tandem/distribution/rayleigh.hpp"
#include "tandem/distribution/triangular.hpp"
#include "tandem/distribution/truncated_normal.hpp"
#include "tandem/distribution/weibull.hpp"
