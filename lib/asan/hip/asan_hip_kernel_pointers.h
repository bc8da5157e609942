//===-- asan_hip_kernel_pointers.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the pointers to host memory that kernels are given. A kernel may use
// such memory in stream order, or raise a flag in it that the host polls, and
// detect_stream_races must take neither for a race. Call these with the flag
// on.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_KERNEL_POINTERS_H
#define ASAN_HIP_KERNEL_POINTERS_H

#include "asan/check/asan_device_range.h"
#include "asan/core/asan_hip_types.h"
#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

// What a launch call is given, as far as it is known.
struct LaunchArguments {
  void **args = nullptr;
  void **extra = nullptr;
  const void *start_event = nullptr;
  const void *stop_event = nullptr;
};

// Call these before HIP. `name` may be null.
void FollowKernelLaunch(const KernelLaunch &launch,
                        const LaunchArguments &arguments);
void FollowGraphKernel(const char *name, const LaunchArguments &arguments);
// Host memory is about to be copied to where kernels can read it.
void FollowUpload(const DeviceBox &source);
// Any kernel may now have a pointer to host memory.
void NoteHiddenFlag();

// Whether a kernel in some graph may tell the host how far it has come.
bool GraphKernelsMayRaiseFlag();

// Whether both the host and kernels can use the memory.
bool IsSharedWithHost(uptr addr);

}  // namespace __asan

#endif  // ASAN_HIP_KERNEL_POINTERS_H
