// The state of one wave, and the loop that runs it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_WAVE_H
#define AMDGPU_SIM_ISA_WAVE_H

#include "instruction.h"
#include "kernel.h"
#include "local_memory.h"

#include <algorithm>
#include <optional>

namespace sim::isa {

/// Fields of the MODE register.
namespace mode {
constexpr BitField rounding{0, 4};
constexpr BitField denormals{4, 4};
constexpr BitField keepFloatDenormalsIn{4, 1};
constexpr BitField keepFloatDenormalsOut{5, 1};
constexpr BitField keepOtherDenormals{6, 2};
constexpr BitField halfOverflowClamps{23, 1};
constexpr BitField indexing{27, 1};
} // namespace mode

/// Fields of M0 while VGPR indexing is on.
namespace indexing {
constexpr BitField index{0, 8};
/// A bit for each of three sources, then one for the destination.
constexpr BitField operands{12, 4};
} // namespace indexing

class Wave {
public:
  enum class State : uint8_t { Ready, Sleeping, AtBarrier, Ended };

  Wave(Kernel &kernel, Lds &lds);

  /// Begins the kernel anew, as wave `index` of a workgroup of that size.
  void start(const Dim3 &group, const Dim3 &size, unsigned index);
  /// Runs while the wave is Ready, for about `budget` instructions at most.
  /// Returns how many there were.
  uint64_t run(uint64_t budget);

  uint64_t pair(unsigned index) const {
    return joinDwords(sgpr[index], sgpr[index + 1]);
  }
  void setPair(unsigned index, uint64_t value) {
    sgpr[index] = value;
    sgpr[index + 1] = highDword(value);
  }

  /// 32 lanes or 64.
  unsigned size() const { return size_; }
  /// A lane mask takes one SGPR for every 32 lanes.
  LaneMask mask(unsigned index) const {
    return size_ == maxLanes ? pair(index) : sgpr[index];
  }
  void setMask(unsigned index, LaneMask value) {
    if (size_ == maxLanes)
      setPair(index, value);
    else
      sgpr[index] = value;
  }
  LaneMask exec() const { return mask(reg::exec); }

  /// An SGPR or a constant.
  uint32_t scalar32(const Operand &operand) const {
    return operand.kind == Operand::Kind::Sgpr ? sgpr[operand.index]
                                               : operand.as32;
  }
  uint64_t scalar64(const Operand &operand, bool isSigned = false) const {
    if (operand.kind == Operand::Kind::Sgpr)
      return pair(operand.index);
    return operand.literal && isSigned ? wholeDword.signedOf(operand.as32)
                                       : operand.as64;
  }

  /// One of the VGPRs or AGPRs of an operand.
  Lanes<uint32_t> &vector(const Operand &operand, unsigned dword = 0) {
    const unsigned index =
        (operand.kind == Operand::Kind::Agpr ? kernel.firstAgpr : 0) +
        operand.index + dword;
    if (index >= vectors_.size())
      throw Unsupported("the kernel's descriptor asks for fewer registers");
    return vectors_[index];
  }

  /// Whether a VGPR that an index has led to is among the kernel's.
  bool hasVgpr(uint64_t index) const {
    return index < std::min(kernel.firstAgpr, kernel.vectorRegisters);
  }

  uint32_t mode() const { return mode_; }
  /// Throws Unsupported for a mode that arithmetic here does not honour.
  void setMode(uint32_t value);

  Kernel &kernel;
  Lds &lds;
  Scratch scratch;
  State state = State::Ended;
  /// While a block runs, the address after it.
  uint64_t pc = 0;
  bool scc = false;
  /// The round of the grid's barrier that the wave waits in.
  std::optional<uint64_t> gridBarrierRound;
  std::array<uint32_t, reg::count> sgpr{};

private:
  void setWorkItemIds(const Dim3 &size, unsigned first);
  void runIndexed(const Instruction &inst);

  unsigned size_;
  uint32_t mode_ = 0;
  std::vector<Lanes<uint32_t>> vectors_;
};

} // namespace sim::isa

#endif
