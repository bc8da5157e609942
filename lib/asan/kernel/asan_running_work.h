//===-- asan_running_work.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks whether the program's kernels and copies may still be running, from
// its launches and its waits. It never asks a runtime, so work that has
// finished may still count as running.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_RUNNING_WORK_H
#define ASAN_RUNNING_WORK_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// Covers all GPUs together, since a kernel can reach the memory of any of them.
struct RunningWork {
  u64 epoch;  // Changes before any kernel starts. Never 0.
  bool has_kernels;
  bool has_copies;
};

// Lock-free, and sequentially consistent with the start of a launch.
RunningWork GetRunningWork();

// Call these around the real launch. `runs` is false if the launch has failed.
void NoteLaunchBegins();
void NoteLaunchEnds(HipStream stream, bool runs);

// Call this after a copy or a memset. Even the blocking calls may return before
// their work is done.
void NoteCopyQueued(HipStream stream);

// For work whose start and end we cannot see. From now on, kernels always count
// as running.
void NoteUnseenWork();

// A mark stands for all the work that was queued before it was taken. Take one
// before a wait, and pass it to one of the functions below afterwards.
enum class WorkMark : u64 { kNone };
WorkMark MarkQueuedWork();

void NoteStreamIsDone(HipStream stream, WorkMark mark);
void NoteDeviceIsDone(int hip_device, WorkMark mark);

}  // namespace __asan

#endif  // ASAN_RUNNING_WORK_H
