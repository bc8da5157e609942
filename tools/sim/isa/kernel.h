// A kernel's descriptor, and what all waves of its dispatch share.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_KERNEL_H
#define AMDGPU_SIM_ISA_KERNEL_H

#include "dispatch.h"
#include "global_memory.h"

#include <vector>

namespace sim::isa {

using Dim3 = std::array<uint32_t, 3>;

struct Kernel {
  /// Reads the descriptor. Throws std::invalid_argument for a bad packet.
  Kernel(Machine &machine, CodeCache &cache, const Launch &launch);

  unsigned wavesIn(const Dim3 &size) const {
    return (size[0] * size[1] * size[2] + target.waveSize - 1) /
           target.waveSize;
  }

  /// The SGPRs that a wave of this workgroup starts with.
  std::vector<uint32_t> initialSgprs(const Dim3 &group, unsigned wave,
                                     unsigned waveCount) const;

  Machine &machine;
  GlobalMemory memory;
  Launch launch;
  Dim3 gridSize;
  Dim3 groupSize;

  Target target;
  DecodedCode *code;
  uint64_t entry;
  /// VGPRs and AGPRs share one file, in that order.
  unsigned vectorRegisters;
  unsigned firstAgpr;
  /// How many of a work-item's three coordinates it is told.
  unsigned idDimensions;
  uint32_t floatMode;

  /// The grid's barrier: the waves that wait, and how often it has opened.
  uint32_t wavesAtGridBarrier = 0;
  uint64_t gridBarrierRound = 0;

private:
  void checkPacket() const;
  void checkScratch() const;
  void addUserSgprs(uint32_t properties);

  uint32_t rsrc2_;
  std::vector<uint32_t> userSgprs_;
};

/// The fields of a buffer resource's two 64-bit halves.
namespace buffer {
constexpr BitField base{0, 48};
constexpr BitField stride{48, 14};
constexpr BitField swizzle{63, 1};
constexpr BitField records{0, 32};
constexpr BitField addLaneId{55, 1};
/// On gfx1030, how the range is checked.
constexpr BitField rangeCheck{60, 2};
constexpr unsigned rangeInBytes = 3;
} // namespace buffer

} // namespace sim::isa

#endif
