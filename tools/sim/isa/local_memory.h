// Memory that only a kernel sees: a workgroup's LDS and a wave's scratch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_LOCAL_MEMORY_H
#define AMDGPU_SIM_ISA_LOCAL_MEMORY_H

#include "lanes.h"

#include <cstddef>
#include <vector>

namespace sim::isa {

/// Loads and stores take their data as GlobalMemory's do.
class Lds {
public:
  explicit Lds(uint32_t size);

  bool holds(uint32_t offset, unsigned size) const {
    return uint64_t{offset} + size <= dwords_.size() * dwordBytes;
  }
  std::byte *at(uint32_t offset) {
    return reinterpret_cast<std::byte *>(dwords_.data()) + offset;
  }
  /// As on hardware, what is out of range reads as zero and ignores writes.
  void load(uint32_t offset, unsigned size, uint32_t *data);
  void store(uint32_t offset, unsigned size, const uint32_t *data);

private:
  std::vector<uint32_t> dwords_;
};

/// The lanes' stacks, interleaved by dword. They grow as they are used, since
/// kernels with calls ask for far more than they need. An access beyond what
/// the kernel asked for is a MemoryFault in the scratch aperture.
class Scratch {
public:
  Scratch(uint32_t bytesPerLane, unsigned lanes, uint64_t aperture);

  /// The dword around `offset`, of every lane.
  Lanes<uint32_t> &row(uint32_t offset, bool write) {
    if (offset / dwordBytes >= rows_.size())
      grow(offset, write);
    return rows_[offset / dwordBytes];
  }
  void load(unsigned lane, uint32_t offset, unsigned size, uint32_t *data);
  void store(unsigned lane, uint32_t offset, unsigned size,
             const uint32_t *data);

private:
  void grow(uint32_t offset, bool write);

  uint64_t bytesPerLane_;
  uint64_t aperture_;
  std::vector<Lanes<uint32_t>> rows_;
};

} // namespace sim::isa

#endif
