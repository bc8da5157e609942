//===-- asan_canary.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Canaries find the stray writes of kernels that are not instrumented. Redzones
// and freed blocks are filled with a pattern, which is verified later.
//
// Call these with no lock held. They reach GPU memory only through HSA, so they
// do not disturb a stream capture in HIP.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_H
#define ASAN_CANARY_H

#include "asan/kernel/asan_running_work.h"
#include "asan/report/asan_finding.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

void InitializeCanaries();

// Whether every block of the application gets canaries, even one that does not
// come from HIP.
bool CanariesAreForced();

// Gives the application's new block canaries, if device_canaries calls for
// them, and marks it kWatched. Its redzones are filled now, or later by
// PlantDueCanaries.
void PlantCanaries(const void *ptr);

// With device_canaries=auto, gives canaries to the application's existing HIP
// blocks and to all later ones.
void PlantCanariesForUncheckedKernel();

// Fills the canaries that are due: those that were put off because nothing
// could write to them yet. Call it after NoteLaunchBegins, and before another
// process gets to see a block.
void PlantDueCanaries();

// Call this if memory may be written by work whose start and end we cannot see.
// From then on, canaries are filled at once.
void ExposeCanariesFromNowOn();

// HIP's free of this block will wait for the work of its device up to `mark`.
void SetWorkAwaitedByFree(uptr beg, WorkMark mark);

// Call this for a block with canaries when no kernel may use it any more,
// before it enters the quarantine.
void CheckCanariesAtFree(const DeviceBlock &block);

// The same for a freed block that one of HIP's pools keeps, or has released
// into the quarantine without that call. Does nothing if the block is already
// in use again.
void CheckCanariesOfCachedBlock(uptr beg);

// Verifies the canaries if the block is still allocated. For example, HIP may
// keep a block after a successful hipFree, and free it later on a thread of its
// own.
void CheckCanariesIfStillHeld(uptr beg, CanaryOccasion occasion);

// Verifies a block's canaries for the last time, before its memory is reused.
// Returns false if one of our GPU jobs has timed out and may still write to the
// block.
bool RetireCanaries(const DeviceBlock &block);

// Verifies all canaries. The launches up to `finished_launch` are known to have
// finished.
void VerifyCanariesAfterKernel(u64 finished_launch);

// Verifies all canaries before the runtime's last shutdown, and ends their use.
void FinishCanaries();
// Call this after a GPU fault, since the GPU may never run another job.
void StopCanaries();
// Call this at the end of a lifetime of the HSA runtime.
void ForgetCanaries();
// Call this in a forked child.
void ForgetCanaryThreads();

}  // namespace __asan

#endif  // ASAN_CANARY_H
