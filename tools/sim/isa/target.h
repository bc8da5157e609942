// What the meaning of machine code depends on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_TARGET_H
#define AMDGPU_SIM_ISA_TARGET_H

#include "arch.h"

#include <compare>

namespace sim::isa {

using amdgpu_sim::Arch;

struct Target {
  Arch arch;
  /// Always 64 on gfx90a. On gfx1030, each kernel chooses 32 or 64.
  unsigned waveSize;

  bool isRadeon() const { return arch == Arch::Gfx1030; }
  auto operator<=>(const Target &) const = default;
};

} // namespace sim::isa

#endif
