// Descriptors that stand for /dev/kfd and the render nodes. Each is an empty
// file whose size says which it is, so dup, close and fork need no hooks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_DEVICE_FILE_H
#define AMDGPU_SIM_DRIVER_DEVICE_FILE_H

#include "driver/system.h"
#include "driver/topology.h"

#include <optional>

namespace sim {

/// Far from the size of any real file.
inline constexpr uint64_t kfdFileSize = 0x6b66'6473'696d'00;

inline Fd openKfd() { return createMemoryFile("amdgpu-sim-kfd", kfdFileSize); }

inline Fd openRenderNode(unsigned gpu) {
  return createMemoryFile("amdgpu-sim-render", kfdFileSize + 1 + gpu);
}

inline bool isKfd(int fd) { return memoryFileSize(fd) == kfdFileSize; }

inline bool isDeviceFile(int fd) {
  return memoryFileSize(fd) - kfdFileSize <= MaxGpus;
}

inline std::optional<unsigned> gpuOfRenderNode(int fd) {
  const uint64_t gpu = memoryFileSize(fd) - kfdFileSize - 1;
  return gpu < MaxGpus ? std::optional<unsigned>(gpu) : std::nullopt;
}

} // namespace sim

#endif
