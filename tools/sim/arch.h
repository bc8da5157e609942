// The models of GPU that can be simulated.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_SIM_ARCH_H
#define AMDGPU_SIM_ARCH_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace amdgpu_sim {

enum class Arch : uint8_t { Gfx90a, Gfx1030 };

/// LLVM's names for them, in the same order.
inline constexpr std::array ArchNames{"gfx90a", "gfx1030"};

constexpr const char *nameOf(Arch Model) {
  return ArchNames[static_cast<size_t>(Model)];
}

} // namespace amdgpu_sim

#endif // AMDGPU_SIM_ARCH_H
