// Where each lane of a flat, global, scratch or buffer instruction points.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_ADDRESSES_H
#define AMDGPU_SIM_ISA_ADDRESSES_H

#include "wave.h"

#include <optional>

namespace sim::isa {

/// The instruction formats, which differ only in how they form an address.
enum class Addressing : uint8_t { Flat, Global, Scratch, Buffer };

class Addresses {
public:
  /// `first` is the place of the address among the operands, and `last` that of
  /// the scalar operands which follow the data.
  Addresses(Wave &wave, const Instruction &inst, Addressing addressing,
            unsigned first, unsigned last);

  /// The row that all lanes address, as they do for spills and most locals.
  Lanes<uint32_t> *commonScratchRow(bool write) const;

  /// Fills `host` if the active lanes are all aligned to `unit` and within one
  /// translation of global memory, as they nearly always are.
  bool translateAll(unsigned size, unsigned unit, Access access,
                    Lanes<std::byte *> &host) const;

  /// These take their data as GlobalMemory's do.
  void load(unsigned lane, unsigned size, uint32_t *data) const;
  void store(unsigned lane, unsigned size, const uint32_t *data) const;
  /// Null beyond the end of a buffer.
  std::byte *atomicTarget(unsigned lane, unsigned size) const;

private:
  enum class Space : uint8_t { Global, Lds, Scratch, ByAperture };

  void set(uint64_t base, const Operand &perLane, bool is64Bit);
  void setBuffer(const Instruction &inst, unsigned first, unsigned last);
  Space spaceOf(uint64_t address, unsigned size, Access access) const;
  unsigned sizeInRange(uint64_t address, unsigned size) const;

  Wave &wave_;
  Space space_ = Space::Global;
  bool isUniform_ = false;
  /// A buffer's end. Beyond it, loads give zero and stores are dropped.
  std::optional<uint64_t> end_;
  Lanes<uint64_t> lanes_;
};

} // namespace sim::isa

#endif
