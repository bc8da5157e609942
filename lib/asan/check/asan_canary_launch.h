//===-- asan_canary_launch.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Verifies the canaries after the launch of a kernel or a graph.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_LAUNCH_H
#define ASAN_CANARY_LAUNCH_H

#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

// Implements device_canaries_after_kernel. Call it after every launch, with no
// lock held. `runs` is false if the launch has failed or was captured.
void VerifyCanariesAfterLaunch(const KernelLaunch &launch, bool runs);

}  // namespace __asan

#endif  // ASAN_CANARY_LAUNCH_H
