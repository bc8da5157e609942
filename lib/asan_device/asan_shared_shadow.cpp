//===-- asan_shared_shadow.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The one entry point for the shadow of shared memory that the race and uninit
// checks have in common.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS
#include "asan_shared_shadow.h"

using namespace __asan;

// Called before the active lanes leave the shadow and end their wave. That ends
// the wave's inactive lanes too, which then never leave the shadow themselves,
// so they are subtracted from the live counts here.
GPU_INTERFACE void __asan_shared_shadow_end_wave(SharedShadow::Words words) {
  const SharedShadow shadow = SharedShadow::From(words);
  if (!shadow.address)
    return;
  auto *lease = shared_shadow::LeaseOf(shadow);
  const u32 active = __builtin_popcountll(__builtin_amdgcn_read_exec());
  // Only the first lane reads a count above `active`, so the inactive lanes are
  // subtracted once.
  const u32 live = __scoped_atomic_exchange_n(
      &lease->live_in_wave[WaveOf(shadow.work_item)], active, __ATOMIC_RELAXED,
      __MEMORY_SCOPE_WVFRNT);
  __scoped_atomic_fetch_sub(&lease->live_work_items, live - active,
                            __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}
