// The kernel driver's interface, with what Debian 12's header lacks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_KFD_ABI_H
#define AMDGPU_SIM_DRIVER_KFD_ABI_H

#include <linux/kfd_ioctl.h>

#include <array>
#include <cstdint>

namespace sim::kfd {

inline constexpr uint32_t majorVersion = 1;
inline constexpr uint32_t minorVersion = 16;

// These are in the topology's files.
enum Capability : uint32_t {
  AqlDoorbells = 2U << 12,
  SramEcc = 1U << 26,
  SvmApi = 1U << 27,
  /// Without it, ROCm 6.4 and later fail to close the driver, and then cannot
  /// start again.
  DebugFirmware = 1U << 29,
};
enum HeapType : uint8_t { SystemHeap, VisibleVram, HiddenVram };
enum LinkType : uint8_t { Pcie = 2, Xgmi = 11 };

inline constexpr uint32_t queueTypeSdmaByEngine = 4;

inline constexpr unsigned exportDmabuf = 0x24;
struct ExportDmabufArgs {
  uint64_t handle;
  uint32_t flags;
  uint32_t fd;
};

inline constexpr unsigned runtimeEnable = 0x25;
struct RuntimeEnableArgs {
  static constexpr uint32_t enable = 1;

  uint64_t debuggerData;
  uint32_t mode;
  uint32_t capabilities;
};

/// The start of a compute queue's context save area.
struct SaveAreaHeader {
  std::array<uint32_t, 6> layout;
  /// The word that gets a bit for each of the queue's exceptions.
  uint64_t exceptionsAddress;
  uint32_t exceptionEvent;
  uint32_t reserved;
};

enum class Exception : uint8_t {
  Trap = 2,
  ApertureViolation = 6,
  Dimensions = 16,
  GroupMemory = 17,
  Code = 18,
  PacketFormat = 20,
  WorkgroupSize = 21,
};

constexpr uint64_t maskOf(Exception exception) {
  return uint64_t{1} << (static_cast<unsigned>(exception) - 1);
}

// The two legacy IPC requests exist in AMD's packaged driver only.
using ShareHandle = std::array<uint32_t, 4>;

inline constexpr unsigned ipcImport = 0x80;
struct IpcImportArgs {
  uint64_t handle;
  uint64_t address;
  uint64_t mmapOffset;
  ShareHandle share;
  uint32_t gpuId;
  uint32_t flags;
};

inline constexpr unsigned ipcExport = 0x81;
struct IpcExportArgs {
  uint64_t handle;
  ShareHandle share;
  uint32_t gpuId;
  uint32_t flags;
};

/// kfd_event_data, with the age of version 1.14.
struct EventData {
  union {
    kfd_hsa_memory_exception_data memoryFault;
    uint64_t lastAge;
  };
  uint64_t extension;
  uint32_t id;
  uint32_t padding;
};
static_assert(sizeof(EventData) == sizeof(kfd_event_data));

} // namespace sim::kfd

#endif
