//===-- asan_hip_launches.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gathers HIP's facts about a launch, and tells the layers below of it.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LAUNCHES_H
#define ASAN_HIP_LAUNCHES_H

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

// What a launch call names.
struct Launchable {
  enum Kind : u8 { kHostStub, kModuleFunction, kGraph };

  Kind kind;
  const void *handle;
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

// The handles of kernels may be about to get new meanings.
void ForgetKernelHandles();

}  // namespace __asan

#endif  // ASAN_HIP_LAUNCHES_H
