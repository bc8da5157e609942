// A wave's access to GPU virtual addresses.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_GLOBAL_MEMORY_H
#define AMDGPU_SIM_ISA_GLOBAL_MEMORY_H

#include "dispatch.h"
#include "lanes.h"

#include <atomic>

namespace sim::isa {

template <typename T> T hostLoad(std::byte *host) {
  return std::atomic_ref(*reinterpret_cast<T *>(host))
      .load(std::memory_order_acquire);
}

template <typename T> void hostStore(std::byte *host, T value) {
  std::atomic_ref(*reinterpret_cast<T *>(host))
      .store(value, std::memory_order_release);
}

/// Remembers the machine's recent translations. Every access is a host atomic:
/// the CPU may be using the same memory, and a sanitizer in the process must
/// not see the GPU's accesses, as it would through memcpy.
class GlobalMemory {
public:
  explicit GlobalMemory(Machine &machine) : machine_(machine) {}

  void forgetTranslations() { recent_ = {}; }

  std::span<std::byte> translate(uint64_t address, Access access) {
    Ranges &ranges = recent_[static_cast<unsigned>(access)];
    if (!ranges[0].holds(address))
      bringToFront(ranges, address, access);
    return ranges[0].bytes.subspan(address - ranges[0].start);
  }

  /// Moves `size` bytes to or from the start of an array of dwords. A load
  /// zeroes the rest of its last dword.
  void load(uint64_t address, unsigned size, uint32_t *data);
  void store(uint64_t address, unsigned size, const uint32_t *data);

  /// Where an atomic operates. Faults unless the address is aligned.
  std::byte *atomicTarget(uint64_t address, unsigned size);

  uint32_t fetch(uint64_t address);
  bool isExecutable(uint64_t address);

private:
  struct Range {
    uint64_t start = 0;
    std::span<std::byte> bytes;

    bool holds(uint64_t address) const {
      return address - start < bytes.size();
    }
  };
  static constexpr unsigned rangesKept = 16;
  static constexpr unsigned accessKinds = 3;
  /// The one used last comes first.
  using Ranges = std::array<Range, rangesKept>;

  void bringToFront(Ranges &ranges, uint64_t address, Access access);

  Machine &machine_;
  std::array<Ranges, accessKinds> recent_;
};

} // namespace sim::isa

#endif
