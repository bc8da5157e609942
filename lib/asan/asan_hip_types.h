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

#include "asan/asan_internal.h"

namespace __asan {

using HipError = int;
constexpr HipError kHipSuccess = 0;
constexpr HipError kHipInvalidValue = 1;
constexpr HipError kHipOutOfMemory = 2;
constexpr HipError kHipNotSupported = 801;

using HipStream = struct OpaqueHipStream *;
using HipArray = struct OpaqueHipArray *;
using HipGraph = struct OpaqueHipGraph *;
using HipGraphNode = struct OpaqueHipGraphNode *;
using HipGraphExec = struct OpaqueHipGraphExec *;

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

// HIP_MEMSET_NODE_PARAMS.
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

// The start of hipKernelNodeParams.
struct HipKernelParams {
  u32 block[3];
  void **extra;
  const void *host_stub;
};

// hipGraphNodeParams.
struct HipNodeParams {
  enum Type : u32 {
    kKernel = 0,
    kCopy = 1,
    kSet = 2,
    kHostFunction = 3,
    kChildGraph = 4,
    kAllocation = 10,
    kFree = 11,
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
