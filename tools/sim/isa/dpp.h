// The lane patterns of DPP instructions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_DPP_H
#define AMDGPU_SIM_ISA_DPP_H

#include "instruction.h"

#include <string_view>

namespace sim::isa {

/// Applies a modifier such as row_shr:1. False if it is not one of DPP's.
bool applyDppModifier(std::string_view name, unsigned argument, Dpp &dpp);

} // namespace sim::isa

#endif
