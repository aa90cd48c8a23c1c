// Fills on the host's cores. Link `tandem::cpu`; no compiler flag is needed.
//
//   tandem::Rng rng(2027);
//   tandem::fill_normal(tandem::Cpu{}, floats, n, rng);
//
// A fill returns when it is done. Its values do not depend on the threads or the instruction set.
#pragma once

#include "tandem/base/cxx20.hpp"

#include "tandem/cpu/backend.hpp"
#include "tandem/cpu/categorical.hpp"
#include "tandem/cpu/rows.hpp"
#include "tandem/cpu/shuffle.hpp"
#include "tandem/cpu/sum.hpp"
#include "tandem/fill/all.hpp"
