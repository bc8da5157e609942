//===-- asan_kernel_exit.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waits at exit for kernels that still run.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_EXIT_H
#define ASAN_KERNEL_EXIT_H

#include "asan/asan_internal.h"

namespace __asan {

// Arranges a wait for the kernels of a HIP device at exit, so that they can
// report before the process ends.
void AwaitKernelsAtExit(int hip_device);

// Waits for those devices now, for at most kernel_exit_timeout seconds.
void AwaitRunningKernels();

}  // namespace __asan

#endif  // ASAN_KERNEL_EXIT_H
