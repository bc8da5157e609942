//===-- asan_hip_launches.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gathers what HIP knows about a launch, and passes that to the lower layers.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LAUNCHES_H
#define ASAN_HIP_LAUNCHES_H

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_kernels.h"
#include "asan/hip/asan_hip_launch_account.h"
#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

struct HipLaunch : KernelLaunch {
  LaunchAccount account;
};

// Call these around the real launch, with no lock held.
HipLaunch BeginKernelLaunch(const ScopedHipCall &call, Launchable what,
                            HipStream stream);
void EndKernelLaunch(const HipLaunch &launch, HipError error);

template <class RealCall>
HipError LogKernelLaunch(const ScopedHipCall &call, Launchable what,
                         HipStream stream, RealCall real_launch) {
  const HipLaunch launch = BeginKernelLaunch(call, what, stream);
  const HipError error = real_launch();
  EndKernelLaunch(launch, error);
  return error;
}

// Call it before the HIP call that puts a kernel into a graph's node.
void NoteGraphKernel(const HipKernelParams &params);

}  // namespace __asan

#endif  // ASAN_HIP_LAUNCHES_H
