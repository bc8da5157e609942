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

#include "asan/core/asan_hip_calls.h"

namespace __asan {

constexpr uptr kKernelLaunchLogSize = 1024;

// What the _spt functions mean by the null stream.
inline HipStream PerThreadStream(HipStream stream) {
  return stream ? stream : reinterpret_cast<HipStream>(kHipPerThreadStream);
}

// What a launch call names.
struct Launchable {
  enum Kind : u8 { kHostStub, kModuleFunction, kGraph };

  Kind kind;
  const void *handle;
};

struct KernelLaunch {
  u64 sequence;  // Counts from 1.
  HipStream stream;
  int device;     // The thread's current device, in HIP's numbering.
  bool checked;   // The kernel is instrumented.
  bool captured;  // It went into a graph, and does not run now.
};

// Call these around the real launch, with no lock held.
KernelLaunch BeginKernelLaunch(const ScopedHipCall &call, Launchable what,
                               HipStream stream);
void EndKernelLaunch(const KernelLaunch &launch, HipError error);

template <class RealCall>
HipError LogKernelLaunch(const ScopedHipCall &call, Launchable what,
                         HipStream stream, RealCall real_launch) {
  const KernelLaunch launch = BeginKernelLaunch(call, what, stream);
  const HipError error = real_launch();
  EndKernelLaunch(launch, error);
  return error;
}

// A kernel goes into a graph without a launch. Call it before HIP.
void NoteGraphKernel(const void *host_stub);

// The thread has claimed packet `index` of `queue`, perhaps for its launch.
void NoteQueuePacket(uptr ring_beg, uptr ring_end, u64 index, u64 count);

// The sequence number of the latest launch, or 0. Lock-free.
u64 LastKernelLaunch();

// Prints the launches after `sequence`, newest first and at most `limit`, each
// with its host stack, and says how many more there were. Returns how many it
// printed.
uptr PrintKernelLaunchesSince(u64 sequence, uptr limit);
inline uptr PrintLastKernelLaunches(uptr limit) {
  return PrintKernelLaunchesSince(0, limit);
}

// The different kernels of the launches after `sequence`.
struct LaunchedKernels {
  explicit LaunchedKernels(u64 sequence);
  ~LaunchedKernels();
  LaunchedKernels(const LaunchedKernels &) = delete;
  LaunchedKernels &operator=(const LaunchedKernels &) = delete;

  const char *SoleKernel() const {
    return complete && names.size() == 1 ? names[0] : nullptr;
  }

  InternalMmapVector<char *> names;
  // False if one was a graph, or has left the log.
  bool complete = true;
};

// Prints the launch that made the given packet, or else the latest one of
// `kernel`. Returns its thread, or kInvalidTid if the log has neither.
u32 PrintLaunchOfDispatch(const char *kernel, uptr packet, u64 packet_index);

// The handles of kernels may be about to get new meanings.
void ForgetKernelHandles();

}  // namespace __asan

#endif  // ASAN_KERNEL_LAUNCHES_H
