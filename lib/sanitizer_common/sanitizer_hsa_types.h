//===-- sanitizer_hsa_types.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parts of the HSA ABI that the sanitizer needs, so that it builds without
// ROCm's headers. Agents, pools, signals and the like are 64-bit handles.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_HSA_TYPES_H
#define SANITIZER_HSA_TYPES_H

#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __sanitizer {

using HsaHandle = u64;

enum HsaStatus : u32 {
  kHsaSuccess = 0,
  kHsaError = 0x1000,
  kHsaInvalidArgument = 0x1001,
  kHsaInvalidAllocation = 0x1003,
  kHsaOutOfResources = 0x1008,
  kHsaNotInitialized = 0x100B,
  kHsaIncompatibleArguments = 0x100D,
};

// Attributes, with the types of their values.
constexpr u32 kHsaSystemVersionMajor = 0;                // u16
constexpr u32 kHsaSystemVersionMinor = 1;                // u16
constexpr u32 kHsaSystemSvmAccessibleByDefault = 0x202;  // bool
constexpr u32 kHsaSystemExtensionMajor = 0x207;          // u16, from ROCm 6.1
constexpr u32 kHsaSystemExtensionMinor = 0x208;          // u16, from ROCm 6.1
constexpr u32 kHsaAgentName = 0;                         // char[64]
constexpr u32 kHsaAgentQueueMinSize = 13;                // u32
constexpr u32 kHsaAgentDeviceType = 17;                  // u32
constexpr u32 kHsaAgentComputeUnits = 0xA002;            // u32
constexpr u32 kHsaAgentMemoryAvailable = 0xA015;         // u64
constexpr u32 kHsaPoolSegment = 0;                       // u32
constexpr u32 kHsaPoolGlobalFlags = 1;                   // u32
constexpr u32 kHsaPoolSize = 2;                          // uptr
constexpr u32 kHsaSymbolVariableSize = 9;                // u32
constexpr u32 kHsaSymbolVariableAddress = 21;            // u64
constexpr u32 kHsaSymbolKernelObject = 22;               // u64

constexpr u32 kHsaPoolIsFineGrained = 2;
constexpr u32 kHsaPoolIsCoarseGrained = 4;
constexpr u32 kHsaAllocateExecutable = 4;  // From ROCm 6.3.
constexpr u32 kHsaSegmentGroup = 3;
constexpr u32 kHsaConditionEqual = 0;
constexpr u32 kHsaConditionNotEqual = 1;
constexpr u32 kHsaWaitBlocked = 0;
constexpr u32 kHsaQueueTypeMulti = 0;
constexpr u32 kHsaProfileFull = 1;
constexpr u32 kHsaRoundingDefault = 0;
constexpr uptr kHsaPacketSize = 64;

// The flag HSA_AMD_VMEM_ADDRESS_NO_REGISTER.
constexpr u64 kHsaReservationIsPlainMemory = 1;

constexpr u32 kHsaDeviceTypeCpu = 0;
constexpr u32 kHsaDeviceTypeGpu = 1;

// ROCr carves small VRAM allocations out of blocks of this size, and aligns
// large ones to it.
constexpr uptr kHsaVramBlockSize = 2 << 20;

struct HsaEvent {
  static constexpr u32 kMemoryFault = 0;
  static constexpr u32 kSystemShutdown = 3;

  enum Reason : u32 {
    kNotPresent = 1U << 0,
    kReadOnly = 1U << 1,
    kNoExecute = 1U << 2,
    kHostOnly = 1U << 3,
    kDramEcc = 1U << 4,
    kImprecise = 1U << 5,
    kSramEcc = 1U << 6,
    kHang = 1U << 31,
  };

  u32 type;
  // The rest is for a memory fault.
  HsaHandle agent;
  uptr address;
  u32 reasons;
};

// The fields that every version has. The caller's `size` may cover fewer.
struct HsaPointerInfo {
  u32 size;
  u32 type;
  uptr agent_base;
  uptr host_base;
  uptr size_in_bytes;
};

// HsaPointerInfo with the next two fields, which every version that we know
// has.
struct HsaPointerOwner {
  HsaPointerInfo info;
  void *user_data;
  HsaHandle agent;
};

struct HsaIpcHandle {
  u32 words[8];
};

struct HsaPitchedPointer {
  uptr base;
  uptr pitch;
  uptr slice;
};

struct HsaDim3 {
  u32 x, y, z;
};

// The start of hsa_queue_t.
struct HsaQueue {
  u32 type, features;
  uptr ring;
  HsaHandle doorbell;
  u32 packet_count;
};

struct HsaDispatchPacket {
  // A dispatch in one dimension, with fences of system scope at both ends.
  static constexpr u32 kFencedHeader = 2 | 2 << 9 | 2 << 11 | 1 << 16;

  u32 header;  // Includes the field `setup`.
  u16 group_size[3];
  u16 reserved;
  u32 grid_size[3];
  u32 private_bytes, group_bytes;
  u64 kernel_object;
  const void *arguments;
  u64 reserved2;
  HsaHandle completion;
};

// The start of hsa_ven_amd_loader_1_01_pfn_t.
struct HsaLoader {
  static constexpr u16 kExtension = 0x201;

  using Visitor = HsaStatus (*)(HsaHandle executable, HsaHandle object, void *);

  enum Info : u32 {
    kAgent = 3,
    kImage = 5,
    kImageSize = 6,
    kLoadBias = 8,
    kLoadBase = 9,
    kLoadSize = 10,
    kUriLength = 11,
    kUri = 12,
  };

  void *unused[3];
  HsaStatus (*iterate)(HsaHandle executable, Visitor, void *);
  HsaStatus (*get_info)(HsaHandle object, Info, void *value);
};

using HsaVisitor = HsaStatus (*)(HsaHandle item, void *data);
using HsaEventHandler = HsaStatus (*)(const HsaEvent *event, void *data);
using HsaQueueCallback = void (*)(HsaStatus status, HsaQueue *queue,
                                  void *data);
using HsaListAllocator = void *(*)(uptr size);
using HsaDeallocationCallback = void (*)(void *ptr, void *data);

}  // namespace __sanitizer

#endif  // SANITIZER_HSA_TYPES_H
