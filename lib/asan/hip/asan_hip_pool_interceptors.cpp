//===-- asan_hip_pool_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls that make, trim and ask about pools.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/hip/asan_hip_pool_quarantine.h"
#include "asan/hip/asan_hip_pool_usage.h"

using namespace __asan;

HIP_INTERCEPTOR(hipMemPoolCreate, HipPool *pool,
                const HipPoolProperties *properties) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolCreate, pool, properties);
  const HipError error = REAL_HIP(hipMemPoolCreate)(pool, properties);
  if (error == kHipSuccess)
    NotePoolCreated(*pool, *properties);
  return error;
}

HIP_INTERCEPTOR(hipMemPoolGetAttribute, HipPool pool, u32 attribute,
                u64 *value) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolGetAttribute, pool, attribute, value);
  const HipError error =
      REAL_HIP(hipMemPoolGetAttribute)(pool, attribute, value);
  if (error == kHipSuccess)
    CorrectPoolAttribute(pool, attribute, value);
  return error;
}

HIP_INTERCEPTOR(hipMemPoolSetAttribute, HipPool pool, u32 attribute,
                void *value) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolSetAttribute, pool, attribute, value);
  const HipError error =
      REAL_HIP(hipMemPoolSetAttribute)(pool, attribute, value);
  if (error == kHipSuccess)
    NotePoolAttributeSet(pool, attribute, value);
  return error;
}

HIP_INTERCEPTOR(hipMemPoolTrimTo, HipPool pool, uptr kept_bytes) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolTrimTo, pool, kept_bytes);
  const HipError error = REAL_HIP(hipMemPoolTrimTo)(pool, kept_bytes);
  if (error == kHipSuccess)
    NotePoolTrimmed(pool, kept_bytes);
  return error;
}

static bool IsDefaultPool(HipPool pool) {
  int count = 0;
  real_hip::hipGetDeviceCount(&count);
  HipPool default_pool = nullptr;
  for (int device = 0; device < count && pool != default_pool; device++)
    real_hip::hipDeviceGetDefaultMemPool(&default_pool, device);
  return pool == default_pool;
}

// Our records are dropped first, since another thread may get the same handle
// right after the real call.
HIP_INTERCEPTOR(hipMemPoolDestroy, HipPool pool) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolDestroy, pool);
  // HIP refuses to destroy a default pool.
  if (!IsDefaultPool(pool)) {
    ReleaseHeldBlocksOf(pool);
    ForgetPoolUsage(pool);
  }
  return REAL_HIP(hipMemPoolDestroy)(pool);
}

// Memory that the pools hold only because of our quarantine or padding is
// counted as free.
HIP_INTERCEPTOR(hipMemGetInfo, uptr *free, uptr *total) {
  HIP_INTERCEPTOR_ENTER(hipMemGetInfo, free, total);
  const HipError error = REAL_HIP(hipMemGetInfo)(free, total);
  if (error != kHipSuccess || !free ||
      (!CountsPoolUsage() && !HoldsPoolBlocks()))
    return error;
  *free += BytesHeldOfDestroyedPools(CurrentHipDevice());
  Vector<HipPool> pools;
  ListPoolsWithKeptBlocks(CurrentHipDevice(), &pools);
  for (uptr i = 0; i < pools.Size(); i++) {
    const HipPool pool = pools[i];
    u64 reserved = 0;
    real_hip::hipMemPoolGetAttribute(pool, kHipPoolReservedBytes, &reserved);
    *free += reserved;
    CorrectPoolAttribute(pool, kHipPoolReservedBytes, &reserved);
    *free -= reserved;
  }
  return error;
}
