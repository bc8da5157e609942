//===-- sanitizer_hsa_types.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parts of the HSA ABI that the runtime needs, so that it builds without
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
constexpr u32 kHsaSystemVersionMajor = 0;         // u16
constexpr u32 kHsaSystemVersionMinor = 1;         // u16
constexpr u32 kHsaSystemExtensionMajor = 0x207;   // u16, from ROCm 6.1
constexpr u32 kHsaSystemExtensionMinor = 0x208;   // u16, from ROCm 6.1
constexpr u32 kHsaAgentDeviceType = 17;           // u32
constexpr u32 kHsaAgentMemoryAvailable = 0xA015;  // u64
constexpr u32 kHsaPoolSize = 2;                   // uptr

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

using HsaVisitor = HsaStatus (*)(HsaHandle item, void *data);
using HsaEventHandler = HsaStatus (*)(const HsaEvent *event, void *data);
using HsaListAllocator = void *(*)(uptr size);
using HsaDeallocationCallback = void (*)(void *ptr, void *data);

}  // namespace __sanitizer

#endif  // SANITIZER_HSA_TYPES_H
