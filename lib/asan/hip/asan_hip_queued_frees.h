//===-- asan_hip_queued_frees.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lets a free take effect when its stream is known to have passed it: from a
// wait of the program's, from a marker that later calls look at, or from a gate
// in front of a checked kernel.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_QUEUED_FREES_H
#define ASAN_HIP_QUEUED_FREES_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// `finish` may run on any thread. It may take locks of tables, but must neither
// wait nor call a runtime.
struct QueuedFree {
  void (*finish)(uptr subject, u64 serial);
  uptr subject;
  u64 serial;
};

// Call PollStream() next, with no lock held.
void FinishInStreamOrder(HipStream stream, QueuedFree free);

// Lets the frees take effect whose markers their streams have passed. It never
// waits, and costs one load while there is no marker. If many have not been
// passed, it leaves some to the next call.
void PollStreamMarkers();
// The same, and for those of `stream` if that is idle. `follows_own_work` tells
// that the program's call queues something in the stream.
void PollStream(HipStream stream, bool follows_own_work);

// After a launch that has succeeded.
void NoteLaunchForFrees(HipStream stream, int device);

// Call it before a launch, or before an event that others may wait for. The
// frees that are queued by now take effect before the stream goes on.
void FinishFreesBeforeNextWork(HipStream stream);

// Nothing could tell of the stream's progress after these.
void BeforeStreamIsDestroyed(HipStream stream);
void ForgetStreamMarkers(int device);

// Take the count before a wait, and pass it on after the wait's success.
u64 StreamOrderedFreeCount();
void FinishFreesOfStream(HipStream stream, u64 count);
void FinishFreesOfDevice(int device, u64 count);

}  // namespace __asan

#endif  // ASAN_HIP_QUEUED_FREES_H
