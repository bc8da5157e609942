//===-- asan_running_work.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Knows whether the program's kernels and copies may still be running, from its
// launches and its waits. It never asks a runtime, so work that is over may be
// taken for running.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_RUNNING_WORK_H
#define ASAN_RUNNING_WORK_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// Of all GPUs together, since a kernel can reach the memory of any.
struct RunningWork {
  u64 epoch;  // Changes before any kernel starts. Never 0.
  bool has_kernels;
  bool has_copies;
};

// Lock-free, and sequentially consistent with the start of a launch.
RunningWork GetRunningWork();

// Call these around the real launch. One that has failed does not run.
void NoteLaunchBegins();
void NoteLaunchEnds(HipStream stream, bool runs);

// After a call that copies or sets. Even the blocking ones may return early.
void NoteCopyQueued(HipStream stream);

// From now on kernels may run at any time.
void NoteUnseenWork();

// Stands for all work that has been queued so far. Take it before a wait.
enum class WorkMark : u64 { kNone };
WorkMark MarkQueuedWork();

void NoteStreamIsDone(HipStream stream, WorkMark mark);
void NoteDeviceIsDone(int hip_device, WorkMark mark);

}  // namespace __asan

#endif  // ASAN_RUNNING_WORK_H
