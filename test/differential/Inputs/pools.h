// The pools of stream-ordered memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "streams.h"

inline bool canUsePools(const Worker &w, const Stream &stream) {
  if (quirks.hasNoPools)
    return false;
  // After hipStreamWaitEvent, HIP reuses all that the event's stream has freed,
  // even behind the event. In a shared stream, another thread may have done so.
  return stream.handle || (w.role.ownsGpus && !quirks.poolsNeedCreatedStream);
}

inline hipMemPool_t ownPool(Worker &w, int gpu) {
  hipMemPool_t &pool = w.ownPools[gpu];
  if (!pool) {
    hipMemPoolProps properties{};
    properties.allocType = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, gpu};
    MUST(w, hipMemPoolCreate(&pool, &properties));
    uint64_t kept = w.random.oneIn(2) ? UINT64_MAX : 0;
    MUST(w,
         hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &kept));
  }
  return pool;
}

inline void trimPool(Worker &w) {
  const int gpu = anyStream(w).gpu;
  hipMemPool_t pool = w.ownPools[gpu];
  if (!pool)
    MUST(w, hipDeviceGetDefaultMemPool(&pool, gpu));
  MUST(w, hipMemPoolTrimTo(pool, 0));
}

// HIP crashes if another thread uses the same GPU meanwhile.
inline void destroyPools(Worker &w) {
  const auto turn = takePoolTurn();
  for (hipMemPool_t &pool : w.ownPools) {
    if (pool && quirks.cannotDestroyPools)
      MUST(w, hipMemPoolTrimTo(pool, 0));
    else if (pool)
      MUST(w, hipMemPoolDestroy(pool));
    pool = nullptr;
  }
}
