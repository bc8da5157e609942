//===-- asan_canary.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Canaries find the stray writes of kernels that are not instrumented. Redzones
// and freed blocks are filled with a pattern, which is verified later.
//
// Call these with no lock held. They reach memory through HSA alone, which a
// stream capture does not notice.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_H
#define ASAN_CANARY_H

#include "asan/kernel/asan_running_work.h"
#include "asan/report/asan_finding.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

void InitializeCanaries();

// Whether every block of the application gets them, HIP's or not.
bool CanariesAreForced();

// Marks the application's new block as watched, if it is to have canaries. Its
// redzones are filled now, or else by PlantDueCanaries.
void PlantCanaries(const void *ptr);

// From now on blocks get canaries, and so do those that exist already.
void PlantCanariesForUncheckedKernel();

// Plants what was put off because nothing could write there. Call it after
// NoteLaunchBegins, and before another process gets to see a block.
void PlantDueCanaries();

// For a writer whose beginning and end we cannot see. From now on nothing is
// put off.
void ExposeCanariesFromNowOn();

// HIP's free of this block will wait for the work of its device up to `mark`.
void SetWorkAwaitedByFree(uptr beg, WorkMark mark);

// For a watched block that no kernel may use any more, before the quarantine.
void CheckCanariesAtFree(const DeviceBlock &block);

// The same for a block that one of HIP's pools keeps, unless it has a new use.
void CheckCanariesOfCachedBlock(uptr beg);

// For a block that stays allocated. After a successful hipFree, for one, HIP
// may hold on to the block, and give it back later on a thread of its own.
void CheckCanariesIfStillHeld(uptr beg, CanaryOccasion occasion);

// Verifies a watched block's canaries for the last time, before its memory gets
// another use. Returns false if a job of ours may still write to it.
bool RetireCanaries(const DeviceBlock &block);

// The launches up to `finished_launch` are known to be over.
void VerifyCanariesAfterKernel(u64 finished_launch);

// Verifies all canaries before the runtime's last shutdown, and ends their use.
void FinishCanaries();
// After a fault, the GPU may never run another job.
void StopCanaries();
// At the end of a lifetime of the runtime.
void ForgetCanaries();
// In a forked child.
void ForgetCanaryThreads();

}  // namespace __asan

#endif  // ASAN_CANARY_H
