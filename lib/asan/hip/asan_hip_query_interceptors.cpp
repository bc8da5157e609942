//===-- asan_hip_query_interceptors.cpp -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls that return or depend on a block's extent.
// HIP's own extent of a padded block includes the redzones, and that of a
// reused pool block is its first size, so both need correcting.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_managed.h"
#include "asan/hip/asan_hip_waits.h"

using namespace __asan;

static bool FindResizedBlock(const void *ptr, DeviceBlock *block) {
  return GetDeviceAllocator().Find(reinterpret_cast<uptr>(ptr), block) &&
         block->IsAllocated() && (IsPaddedThroughHip(*block) || block->slack);
}

static HipError FixExtent(HipError error, const void *ptr, void **base,
                          uptr *size) {
  DeviceBlock block;
  if (error != kHipSuccess || !FindResizedBlock(ptr, &block))
    return error;
  if (base)
    *base = reinterpret_cast<void *>(block.beg);
  if (size)
    *size = block.size;
  return error;
}

static HipError FixAttribute(HipError error, const void *ptr, u32 attribute,
                             void *value) {
  DeviceBlock block;
  if (error != kHipSuccess || !FindResizedBlock(ptr, &block))
    return error;
  if (attribute == kHipPointerRangeStart) {
    *static_cast<uptr *>(value) = block.beg;
  } else if (attribute == kHipPointerRangeSize) {
    // HIP writes only 32 bits, and the caller may have room for no more.
    *static_cast<u32 *>(value) = block.size;
  }
  return error;
}

HIP_INTERCEPTOR(hipMemGetAddressRange, void **base, uptr *size, void *ptr) {
  HIP_INTERCEPTOR_ENTER(hipMemGetAddressRange, base, size, ptr);
  return FixExtent(REAL_HIP(hipMemGetAddressRange)(base, size, ptr), ptr, base,
                   size);
}

HIP_INTERCEPTOR(hipMemPtrGetInfo, void *ptr, uptr *size) {
  HIP_INTERCEPTOR_ENTER(hipMemPtrGetInfo, ptr, size);
  return FixExtent(REAL_HIP(hipMemPtrGetInfo)(ptr, size), ptr, nullptr, size);
}

HIP_INTERCEPTOR(hipPointerGetAttribute, void *value, u32 attribute, void *ptr) {
  HIP_INTERCEPTOR_ENTER(hipPointerGetAttribute, value, attribute, ptr);
  return FixAttribute(REAL_HIP(hipPointerGetAttribute)(value, attribute, ptr),
                      ptr, attribute, value);
}

HIP_INTERCEPTOR(hipDrvPointerGetAttributes, u32 count, const u32 *attributes,
                void **values, void *ptr) {
  HIP_INTERCEPTOR_ENTER(hipDrvPointerGetAttributes, count, attributes, values,
                        ptr);
  const HipError error =
      REAL_HIP(hipDrvPointerGetAttributes)(count, attributes, values, ptr);
  for (u32 i = 0; error == kHipSuccess && i < count; i++)
    FixAttribute(error, ptr, attributes[i], values[i]);
  return error;
}

static bool LeavesPaddedBlock(const void *ptr, uptr size) {
  DeviceBlock block;
  return FindResizedBlock(ptr, &block) &&
         LeavesPaddedBlock(block, reinterpret_cast<uptr>(ptr), size);
}

#define ON_MANAGED_RANGE(name, ...)                     \
  HIP_INTERCEPTOR_ENTER(name, ptr, size, __VA_ARGS__);  \
  return LeavesPaddedBlock(ptr, size) ? RefuseHipCall() \
                                      : REAL_HIP(name)(ptr, size, __VA_ARGS__)

HIP_INTERCEPTOR(hipMemPrefetchAsync, const void *ptr, uptr size, int device,
                HipStream stream) {
  NoteStreamWork(stream);
  ON_MANAGED_RANGE(hipMemPrefetchAsync, device, stream);
}

HIP_INTERCEPTOR(hipMemPrefetchAsync_v2, const void *ptr, uptr size,
                HipLocation location, u32 flags, HipStream stream) {
  NoteStreamWork(stream);
  ON_MANAGED_RANGE(hipMemPrefetchAsync_v2, location, flags, stream);
}

HIP_INTERCEPTOR(hipMemAdvise, const void *ptr, uptr size, u32 advice,
                int device) {
  ON_MANAGED_RANGE(hipMemAdvise, advice, device);
}

HIP_INTERCEPTOR(hipMemAdvise_v2, const void *ptr, uptr size, u32 advice,
                HipLocation location) {
  ON_MANAGED_RANGE(hipMemAdvise_v2, advice, location);
}

// HIP accepts only 0 or the whole block's size, which includes our padding.
HIP_INTERCEPTOR(hipStreamAttachMemAsync, HipStream stream, void *ptr, uptr size,
                u32 flags) {
  HIP_INTERCEPTOR_ENTER(hipStreamAttachMemAsync, stream, ptr, size, flags);
  DeviceBlock block;
  if (size && FindResizedBlock(ptr, &block) && IsPaddedManagedBlock(block))
    size += block.Padding();
  return REAL_HIP(hipStreamAttachMemAsync)(stream, ptr, size, flags);
}
