// Chooses the operations of the target that this pass of the compiler is for. Every target has those of
// namespace `rounded`; see base/exact.hpp. No assembly for a GPU stands outside this folder.
#pragma once

#include "tandem/base/compiler.hpp"

#if defined(TANDEM_ON_PTX)
#include "tandem/base/arch/ptx/instructions.hpp"
#include "tandem/base/arch/ptx/rounded.hpp"
#elif defined(__HIP_DEVICE_COMPILE__)
#include "tandem/base/arch/amdgcn/rounded.hpp"
#elif defined(TANDEM_ON_DEVICE)
#include "tandem/base/arch/spirv/rounded.hpp"
#elif defined(TANDEM_OPENMP_OFFLOAD)
#include "tandem/base/arch/openmp/rounded.hpp"
#else
#include "tandem/base/arch/host/rounded.hpp"
#endif
