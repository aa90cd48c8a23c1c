// Everything that takes a back end as its first argument.
#pragma once

#include "tandem/distributions.hpp"
#include "tandem/fill/categorical.hpp"
#include "tandem/fill/fill.hpp"
#include "tandem/fill/fused.hpp"
#include "tandem/fill/permutation.hpp"
#include "tandem/fill/rows.hpp"
#include "tandem/fill/slice.hpp"
#include "tandem/fill/sum.hpp"
#include "tandem/fill/tables.hpp"
#include "tandem/philox.hpp"
