//===-- asan_canary_launch.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the canaries do around the launch of a kernel or a graph.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_LAUNCH_H
#define ASAN_CANARY_LAUNCH_H

#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

// Serves device_canaries_after_kernel. Call it after every launch, with no lock
// held. One that has failed or was captured does not run.
void VerifyCanariesAfterLaunch(const KernelLaunch &launch, bool runs);

}  // namespace __asan

#endif  // ASAN_CANARY_LAUNCH_H
