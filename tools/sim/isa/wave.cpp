// Starts and runs a wave.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "wave.h"

#include "code_cache.h"

#include <algorithm>

namespace sim::isa {

Wave::Wave(Kernel &kernel, Lds &lds)
    : kernel(kernel), lds(lds),
      scratch(kernel.launch.packet.private_segment_size, kernel.target.waveSize,
              kernel.launch.scratchAperture),
      size_(kernel.target.waveSize), vectors_(kernel.vectorRegisters) {
  setPair(reg::sharedBase, kernel.launch.ldsAperture);
  setPair(reg::privateBase, kernel.launch.scratchAperture);
}

void Wave::start(const Dim3 &group, const Dim3 &size, unsigned index) {
  try {
    setMode(kernel.floatMode);
  } catch (const Unsupported &reason) {
    throw std::invalid_argument(reason.what());
  }
  state = State::Ready;
  pc = kernel.entry;
  std::ranges::copy(kernel.initialSgprs(group, index, kernel.wavesIn(size)),
                    sgpr.begin());

  const unsigned first = index * size_;
  setMask(reg::exec, lowBits(size[0] * size[1] * size[2] - first));
  setWorkItemIds(size, first);
}

/// gfx1030 has a VGPR for each coordinate, and gfx90a packs them into one.
void Wave::setWorkItemIds(const Dim3 &size, unsigned first) {
  constexpr unsigned idBits = 10;
  Dim3 id{first % size[0], first / size[0] % size[1],
          first / size[0] / size[1]};
  for (unsigned lane = 0; lane < size_; ++lane) {
    if (kernel.target.isRadeon())
      for (unsigned axis = 0;
           axis < std::min<size_t>(kernel.idDimensions, id.size()); ++axis)
        vectors_[axis][lane] = id[axis];
    else
      vectors_[0][lane] = (id[0] | id[1] << idBits | id[2] << (2 * idBits)) &
                          lowBits(kernel.idDimensions * idBits);
    for (unsigned axis = 0; axis < id.size() && ++id[axis] == size[axis];
         ++axis)
      id[axis] = 0;
  }
}

void Wave::setMode(uint32_t value) {
  if (mode::rounding.of(value) != 0)
    throw Unsupported("only rounding to nearest is implemented");
  if ((~value & mode::keepOtherDenormals.mask()) != 0)
    throw Unsupported("flushing half and double denormals is not implemented");
  if (mode::halfOverflowClamps.of(value) != 0)
    throw Unsupported("clamping of half overflow is not implemented");
  mode_ = value;
}

uint64_t Wave::run(uint64_t budget) {
  uint64_t executed = 0;
  while (state == State::Ready && executed < budget) {
    const auto &block = kernel.code->at(pc, kernel.memory);
    pc = block.end;
    for (const Instruction &inst : block.instructions) {
      try {
        if (mode::indexing.of(mode_) != 0 && inst.text.starts_with("v_"))
          runIndexed(inst);
        else
          inst.run(*this, inst);
      } catch (const Unsupported &reason) {
        throw UnknownInstruction(inst.text + " (" + reason.what() + ")",
                                 inst.address);
      }
    }
    executed += block.instructions.size();
  }
  return executed;
}

void Wave::runIndexed(const Instruction &inst) {
  constexpr unsigned destinationBit = 3;
  const uint32_t m0 = sgpr[reg::m0];
  Instruction moved = inst;
  // The compiler may index speculatively. Out of range, hardware reads the
  // first VGPR and drops a write.
  const auto moveInRange = [&](Operand &operand, unsigned bit) {
    if (operand.kind != Operand::Kind::Vgpr ||
        !hasBit(indexing::operands.of(m0), bit))
      return true;
    operand.index += indexing::index.of(m0);
    return hasVgpr(operand.index);
  };
  for (unsigned source = 0; source < destinationBit; ++source)
    if (Operand &operand = moved.operands[inst.destinations + source];
        !moveInRange(operand, source))
      operand.index = 0;
  if (moveInRange(moved.operands[0], destinationBit))
    moved.run(*this, moved);
}

} // namespace sim::isa
