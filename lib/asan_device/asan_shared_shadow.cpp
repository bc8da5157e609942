//===-- asan_shared_shadow.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The call for the shadow of shared memory that is the same in all modes.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS
#include "asan_shared_shadow.h"

using namespace __asan;

// The active lanes are about to leave, and then to end their wave. That ends
// its other lanes too, so those that have yet to leave are counted out here.
GPU_INTERFACE void __asan_shared_shadow_end_wave(SharedShadow::Words words) {
  const SharedShadow shadow = SharedShadow::From(words);
  if (!shadow.address)
    return;
  auto *lease = shared_shadow::LeaseOf(shadow);
  const u32 active = __builtin_popcountll(__builtin_amdgcn_read_exec());
  // Only the first lane finds more than that.
  const u32 live = __scoped_atomic_exchange_n(
      &lease->live_in_wave[WaveOf(shadow.work_item)], active, __ATOMIC_RELAXED,
      __MEMORY_SCOPE_WVFRNT);
  __scoped_atomic_fetch_sub(&lease->live_work_items, live - active,
                            __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}
