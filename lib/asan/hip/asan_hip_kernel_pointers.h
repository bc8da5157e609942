//===-- asan_hip_kernel_pointers.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the pointers to host memory that kernels are given. A kernel may use
// that memory in stream order, or write a value there that the host polls, and
// detect_stream_races must report neither as a race. Call these only if
// detect_stream_races is on.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_KERNEL_POINTERS_H
#define ASAN_HIP_KERNEL_POINTERS_H

#include "asan/check/asan_device_range.h"
#include "asan/hip/asan_hip_launch_arguments.h"
#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

// Call these before the real HIP call. `name` may be null.
void FollowKernelLaunch(const KernelLaunch &launch,
                        const LaunchArguments &arguments);
void FollowGraphKernel(const char *name, const LaunchArguments &arguments);
// Host memory is about to be copied to where kernels can read it.
void FollowUpload(const DeviceBox &source);
// Records that any kernel may have a pointer to host memory, even without an
// argument that holds one.
void NoteHiddenFlag();

// Whether a kernel in some graph may signal its progress through memory that
// the host can poll.
bool GraphKernelsMayRaiseFlag();

// Whether both the host and kernels can use the memory.
bool IsSharedWithHost(uptr addr);

}  // namespace __asan

#endif  // ASAN_HIP_KERNEL_POINTERS_H
