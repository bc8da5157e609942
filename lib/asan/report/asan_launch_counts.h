//===-- asan_launch_counts.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells `amdgpu-asan run` the outcome of the program's launches, for its report
// files and for --require-checks. These functions do nothing unless the program
// runs under that command.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_LAUNCH_COUNTS_H
#define ASAN_LAUNCH_COUNTS_H

#include "asan/asan_internal.h"
#include "asan/report/asan_run_protocol.h"

namespace __asan {

// Call these with no lock held.

bool LaunchesAreCounted();

// `change` is negative to take back what was counted in advance.
void CountLaunches(LaunchOutcome outcome, sptr change);

// Lets the command say which kernels were unchecked or have failed. `kernel` is
// mangled and interned, or null.
void NameLaunchedKernel(LaunchOutcome outcome, const char *kernel);

}  // namespace __asan

#endif  // ASAN_LAUNCH_COUNTS_H
