//===-- asan_hip_types.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The structures of HIP's interface that the interceptors read. They are
// declared here so that the runtime builds without ROCm's headers.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_TYPES_H
#define ASAN_HIP_TYPES_H

#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __asan {

using HipError = int;
constexpr HipError kHipSuccess = 0;
constexpr HipError kHipInvalidValue = 1;
constexpr HipError kHipOutOfMemory = 2;
constexpr HipError kHipInvalidDeviceFunction = 98;
constexpr HipError kHipInvalidImage = 200;
constexpr HipError kHipNoBinaryForGpu = 209;
constexpr HipError kHipInvalidKernelFile = 218;
constexpr HipError kHipNotReady = 600;
constexpr HipError kHipNotSupported = 801;

using HipStream = struct OpaqueHipStream *;
using HipEvent = struct OpaqueHipEvent *;
using HipArray = struct OpaqueHipArray *;
// Identifies a stream. For a stream that the program has created, this is its
// handle. Each device has a null stream and each thread a per-thread stream, so
// those get values that no handle has.
enum class StreamId : u64 { kNone };
using HipPool = struct OpaqueHipPool *;
using HipGraph = struct OpaqueHipGraph *;
using HipGraphNode = struct OpaqueHipGraphNode *;
using HipGraphExec = struct OpaqueHipGraphExec *;

// hipStreamLegacy and hipStreamPerThread.
constexpr uptr kHipLegacyStream = 1;
constexpr uptr kHipPerThreadStream = 2;

// In HIP's _spt functions, a null stream means the per-thread stream.
inline HipStream PerThreadStream(HipStream stream) {
  return stream ? stream : reinterpret_cast<HipStream>(kHipPerThreadStream);
}

constexpr u32 kHipMemAttachGlobal = 1;
constexpr u32 kHipCaptureModeRelaxed = 2;
constexpr u32 kHipCaptureStatusActive = 1;
constexpr u32 kHipLimitStackSize = 0;
constexpr u32 kHipHostRegisterPortable = 1;
constexpr u32 kHipWaitUntilAtLeast = 0;
constexpr u32 kHipStreamNonBlocking = 1;

// The key of the arguments in the `extra` list of a launch.
constexpr uptr kHipLaunchBuffer = 1;

// hipPointer_attribute.
constexpr u32 kHipPointerRangeStart = 11;
constexpr u32 kHipPointerRangeSize = 12;

// hipMemPoolAttr.
constexpr u32 kHipPoolReleaseThreshold = 4;
constexpr u32 kHipPoolReservedBytes = 5;
constexpr u32 kHipPoolPeakReservedBytes = 6;
constexpr u32 kHipPoolUsedBytes = 7;
constexpr u32 kHipPoolPeakUsedBytes = 8;

// The start of hipMemPoolProps.
struct HipPoolProperties {
  u32 allocation_type, handle_types;
  u32 location_type;
  int device;
  void *security;
  uptr max_size;  // Reserved, and so zero, before HIP 6.2.
};

// Room for a hipFuncAttributes.
struct HipFunctionAttributes {
  u64 words[32];
};

struct HipDim3 {
  u32 x, y, z;
};

// hipLaunchParams.
struct HipStubLaunch {
  const void *function;
  HipDim3 grid, block;
  void **args;
  uptr shared;
  HipStream stream;
};

// hipFunctionLaunchParams.
struct HipModuleLaunch {
  const void *function;
  HipDim3 grid, block;
  u32 shared;
  HipStream stream;
  void **args;
};

// The start of hipLaunchConfig_t or, with a 32-bit SharedSize, of
// HIP_LAUNCH_CONFIG.
template <class SharedSize>
struct HipLaunchConfig {
  HipDim3 grid, block;
  SharedSize shared;
  HipStream stream;
};

struct HipExtent {
  uptr width, height, depth;
};

struct HipPosition {
  uptr x, y, z;
};

struct HipPitchedPointer {
  void *ptr;
  uptr pitch, width, height;
};

// hipMemcpy3DParms.
struct HipCopy3D {
  struct Side {
    HipArray array;
    HipPosition position;
    HipPitchedPointer memory;
  } src, dst;
  HipExtent extent;
  u32 kind;
};

// hipMemcpy3DPeerParms.
struct HipPeerCopy3D {
  struct Side {
    HipArray array;
    HipPosition position;
    HipPitchedPointer memory;
    int device;
  } src, dst;
  HipExtent extent;
};

// hipMemLocation.
struct HipLocation {
  u32 type;
  int id;
};

// hipMemcpy3DBatchOp.
struct HipBatchedCopy3D {
  struct Side {
    static constexpr u32 kPointer = 1;

    u32 type;
    // An array has other members in the place of these.
    void *ptr;
    uptr row_length, layer_height;
    HipLocation hint;
  } src, dst;
  HipExtent extent;
  u32 access_order, flags;
};

// hipStreamBatchMemOpParams.
struct HipValueOperation {
  enum Type : u32 { kWait32 = 1, kWrite32 = 2, kWait64 = 4, kWrite64 = 5 };

  Type type;
  void *address;
  u64 rest[4];
};

// hipBatchMemOpNodeParams.
struct HipValueOperations {
  void *context;
  u32 count;
  const HipValueOperation *operations;
  u32 flags;
};

// hipMemoryType, which HIP 6 renumbered.
struct HipMemoryTypes {
  u32 host, device, unified;
};
constexpr HipMemoryTypes kHip5MemoryTypes = {0, 1, 3};
constexpr HipMemoryTypes kHip6MemoryTypes = {1, 2, 11};

// hip_Memcpy2D.
struct HipDriverCopy2D {
  struct Side {
    uptr x, y;
    u32 memory_type;
    uptr host, device;
    HipArray array;
    uptr pitch;
  } src, dst;
  uptr width, height;
};

// HIP_MEMCPY3D. Its numbers were 32 bits wide before HIP 6.
template <class Number>
struct HipDriverCopy3D {
  struct Side {
    Number x, y, z, level;
    u32 memory_type;
    uptr host, device;
    HipArray array;
    Number pitch, height;
  } src, dst;
  Number width, height, depth;
};

// hipMemsetParams.
struct HipSetParams {
  void *dst;
  u32 element_size;
  uptr height, pitch;
  u32 value;
  uptr width;  // In elements.
};

// HIP_MEMSET_NODE_PARAMS, which only HIP 6 has.
struct HipDriverSetParams {
  void *dst;
  uptr pitch;
  u32 value, element_size;
  uptr width, height;
};

// hipMemAllocNodeParams.
struct HipAllocationParams {
  u64 pool_properties[11];
  const void *accesses;
  uptr access_count;
  uptr size;
  void *ptr;
};

// hipKernelNodeParams.
struct HipKernelParams {
  HipDim3 block;
  void **extra;
  const void *host_stub;
  HipDim3 grid;
  void **args;
  u32 shared;
};

// hipGraphNodeParams.
struct HipNodeParams {
  enum Type : u32 {
    kKernel = 0,
    kCopy = 1,
    kSet = 2,
    kHostFunction = 3,
    kChildGraph = 4,
    kEventWait = 6,
    kEventRecord = 7,
    kSemaphoreSignal = 8,
    kSemaphoreWait = 9,
    kAllocation = 10,
    kFree = 11,
    kValueBatch = 14,
  };
  struct Copy {
    u32 flags, reserved[3];
    HipCopy3D params;
  };

  Type type;
  u32 reserved[3];
  union {
    HipKernelParams kernel;
    Copy copy;
    HipSetParams set;
    HipGraph child;
    HipAllocationParams allocation;
    void *freed;
  };
};

struct HipIpcHandle {
  u8 bytes[64];
};

}  // namespace __asan

#endif  // ASAN_HIP_TYPES_H
