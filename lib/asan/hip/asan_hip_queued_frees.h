//===-- asan_hip_queued_frees.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lets a free take effect once its stream is known to have reached it. We learn
// that from one of the program's waits, from a marker (an event of ours that
// later calls query), or from a gate in front of a checked kernel.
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

// Runs `free.finish` once `stream` has reached this point. Call PollStream()
// next, with no lock held.
void FinishInStreamOrder(HipStream stream, QueuedFree free);

// Lets the frees take effect whose markers have completed. It never waits, and
// costs one load while there is no marker. If many markers are still pending,
// it leaves some to the next call.
void PollStreamMarkers();
// Calls PollStreamMarkers(). Then it finishes the frees of `stream` if that is
// idle, or else records a marker behind them. `follows_own_work` says that the
// program's current call queues work in the stream.
void PollStream(HipStream stream, bool follows_own_work);

// Whether any free has yet to take effect. This needs no lock.
bool HasFreesInStreamOrder();

// Call it after a launch has succeeded.
void NoteLaunchForFrees(HipStream stream, int device);

// Call it before a launch, or before an event that other streams may wait for.
// The frees that are queued so far take effect before the stream goes on.
void FinishFreesBeforeNextWork(HipStream stream);

// Records a last marker, since the stream cannot be queried afterwards.
void BeforeStreamIsDestroyed(HipStream stream);
// Call it before the device is reset.
void ForgetStreamMarkers(int device);

// The count rises with each free in stream order and each launch in a null
// stream. Read it before a wait, and pass it to one of the next two functions
// after the wait has succeeded.
u64 StreamOrderClock();
void FinishFreesOfStream(HipStream stream, u64 count);
void FinishFreesOfDevice(int device, u64 count);

}  // namespace __asan

#endif  // ASAN_HIP_QUEUED_FREES_H
