//===-- asan_kernel_launches.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The log of the application's latest kernel launches.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_LAUNCHES_H
#define ASAN_KERNEL_LAUNCHES_H

#include "asan/core/asan_hip_types.h"
#include "asan/report/asan_finding.h"

namespace __asan {

constexpr uptr kKernelLaunchLogSize = 1024;

// All that is known of a launch before it is made.
struct KernelLaunch {
  u64 sequence;  // Counts from 1. The log sets it.
  const char
      *kernel;  // Interned. Null for a graph, and for what HIP does not know.
  HipStream stream;
  int device;        // The thread's current device, in HIP's numbering.
  bool captured;     // It goes into a graph, and does not run now.
  bool is_left_out;  // By a suppression, check_kernels or skip_launches.
};

// Call these around the real launch. `pc` and `bp` are the interceptor's.
void LogLaunch(KernelLaunch *launch, uptr pc, uptr bp);
void LogEndOfLaunch(const KernelLaunch &launch, bool failed);

// Call this when the thread has reserved packets in a queue. If it is making a
// launch, the packets are recorded as that launch's.
void NoteQueuePacket(uptr ring_beg, uptr ring_end, u64 index, u64 count);

// The sequence number of the latest launch, or 0. Lock-free.
u64 LastKernelLaunch();

// Lists at most `limit` of the launches after `sequence`.
void ListLaunchesSince(u64 sequence, uptr limit, LaunchList *list);

// Lists the last few launches, for an error whose kernel is unknown.
inline void ListLastLaunches(LaunchList *list) {
  constexpr uptr kShown = 4;
  ListLaunchesSince(0, kShown, list);
}

// Lists the launch that made the given packet, or else the latest one of
// `kernel`, if the log has either.
void FindLaunchOfDispatch(const char *kernel, uptr packet, u64 packet_index,
                          LaunchList *list);

// The distinct kernels of the launches after `sequence`.
struct LaunchedKernels {
  explicit LaunchedKernels(u64 sequence);

  const char *SoleKernel() const {
    return complete && names.size() == 1 ? names[0] : nullptr;
  }

  bool AreAllLeftOut() const { return has_left_out && !has_others; }

  InternalMmapVector<const char *> names;
  // False if a launch has no kernel name, as for a graph, or has left the log.
  bool complete = true;
  bool has_left_out = false, has_others = false;
};

}  // namespace __asan

#endif  // ASAN_KERNEL_LAUNCHES_H
