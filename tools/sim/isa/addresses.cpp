// Forms vector memory addresses, and routes them to their memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "addresses.h"

#include <algorithm>

namespace sim::isa {

Addresses::Addresses(Wave &wave, const Instruction &inst, Addressing addressing,
                     unsigned first, unsigned last)
    : wave_(wave) {
  const Operand &perLane = inst.operands[first];
  const Operand &scalar = inst.operands[last];
  switch (addressing) {
  case Addressing::Flat:
    space_ = Space::ByAperture;
    set(inst.offset, perLane, true);
    break;
  case Addressing::Global:
    set(wave.scalar64(scalar) + inst.offset, perLane,
        scalar.kind == Operand::Kind::Off);
    break;
  case Addressing::Scratch:
    space_ = Space::Scratch;
    set(wave.scalar32(scalar) + inst.offset, perLane, false);
    break;
  case Addressing::Buffer:
    setBuffer(inst, first, last);
    break;
  }
}

void Addresses::set(uint64_t base, const Operand &perLane, bool is64Bit) {
  if (!perLane.isVector()) {
    isUniform_ = true;
    lanes_.fill(base);
    return;
  }
  const Lanes<uint32_t> &low = wave_.vector(perLane);
  const Lanes<uint32_t> &high = wave_.vector(perLane, is64Bit ? 1 : 0);
  const unsigned count = wave_.size();
  for (unsigned lane = 0; lane < count; ++lane)
    lanes_[lane] = base + joinDwords(low[lane], is64Bit ? high[lane] : 0);
}

void Addresses::setBuffer(const Instruction &inst, unsigned first,
                          unsigned last) {
  const uint64_t low = wave_.pair(inst.operands[last].index);
  const uint64_t high = wave_.pair(inst.operands[last].index + 2);
  const uint32_t scalarOffset = wave_.scalar32(inst.operands[last + 1]);
  const uint64_t base = buffer::base.of(low) + scalarOffset;
  const bool swizzled = buffer::swizzle.of(low) != 0;
  const bool addsLaneId = buffer::addLaneId.of(high) != 0;
  const bool rangeInBytes = !wave_.kernel.target.isRadeon() ||
                            buffer::rangeCheck.of(high) == buffer::rangeInBytes;
  if (swizzled && addsLaneId) {
    // The stack pointer counts the bytes of all lanes together.
    space_ = Space::Scratch;
    set(base / wave_.size() + inst.offset, inst.operands[first], false);
  } else if (!swizzled && !addsLaneId && buffer::stride.of(low) == 0 &&
             rangeInBytes) {
    end_ = buffer::base.of(low) + buffer::records.of(high);
    set(base + inst.offset, inst.operands[first], false);
  } else {
    throw Unsupported("only raw and scratch buffers are implemented");
  }
}

Lanes<uint32_t> *Addresses::commonScratchRow(bool write) const {
  if (space_ != Space::Scratch || !isUniform_ || lanes_[0] % dwordBytes != 0 ||
      wave_.exec() == 0)
    return nullptr;
  return &wave_.scratch.row(lanes_[0], write);
}

inline Addresses::Space Addresses::spaceOf(uint64_t address, unsigned size,
                                           Access access) const {
  if (space_ != Space::ByAperture)
    return space_;
  const Launch &launch = wave_.kernel.launch;
  if (highDword(address) == highDword(launch.scratchAperture))
    return Space::Scratch;
  if (highDword(address) != highDword(launch.ldsAperture))
    return Space::Global;
  if (!wave_.lds.holds(address, size))
    throw MemoryFault(address, access);
  return Space::Lds;
}

/// A buffer is checked dword by dword.
inline unsigned Addresses::sizeInRange(uint64_t address, unsigned size) const {
  if (!end_ || address + size <= *end_)
    return size;
  return address < *end_ ? (*end_ - address) / dwordBytes * dwordBytes : 0;
}

bool Addresses::translateAll(unsigned size, unsigned unit, Access access,
                             Lanes<std::byte *> &host) const {
  const LaneMask exec = wave_.exec();
  if (exec == 0 || end_ || space_ == Space::Scratch)
    return false;
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  uint64_t anyBits = 0;
  forEachLane(exec, [&](unsigned lane) {
    lowest = std::min(lowest, lanes_[lane]);
    highest = std::max(highest, lanes_[lane]);
    anyBits |= lanes_[lane];
  });
  if (anyBits % unit != 0 || spaceOf(lowest, size, access) != Space::Global)
    return false;
  const std::span<std::byte> span =
      wave_.kernel.memory.translate(lowest, access);
  if (span.size() < size || highest - lowest > span.size() - size)
    return false;
  forEachLane(
      exec, [&](unsigned lane) { host[lane] = &span[lanes_[lane] - lowest]; });
  return true;
}

void Addresses::load(unsigned lane, unsigned size, uint32_t *data) const {
  const uint64_t address = lanes_[lane];
  const Space space = spaceOf(address, size, Access::Read);
  if (space == Space::Scratch)
    wave_.scratch.load(lane, address, size, data);
  else if (space == Space::Lds)
    wave_.lds.load(address, size, data);
  else if (const unsigned inRange = sizeInRange(address, size); inRange != 0)
    wave_.kernel.memory.load(address, inRange, data);
}

void Addresses::store(unsigned lane, unsigned size,
                      const uint32_t *data) const {
  const uint64_t address = lanes_[lane];
  const Space space = spaceOf(address, size, Access::Write);
  if (space == Space::Scratch)
    wave_.scratch.store(lane, address, size, data);
  else if (space == Space::Lds)
    wave_.lds.store(address, size, data);
  else if (const unsigned inRange = sizeInRange(address, size); inRange != 0)
    wave_.kernel.memory.store(address, inRange, data);
}

std::byte *Addresses::atomicTarget(unsigned lane, unsigned size) const {
  const uint64_t address = lanes_[lane];
  const Space space = spaceOf(address, size, Access::Write);
  if (space == Space::Global)
    return sizeInRange(address, size) == size
               ? wave_.kernel.memory.atomicTarget(address, size)
               : nullptr;
  if (address % size != 0)
    throw MemoryFault(address, Access::Write);
  if (space == Space::Lds)
    return wave_.lds.at(address);
  if (size != dwordBytes)
    throw Unsupported("a 64-bit atomic cannot reach scratch");
  return reinterpret_cast<std::byte *>(&wave_.scratch.row(address, true)[lane]);
}

} // namespace sim::isa
