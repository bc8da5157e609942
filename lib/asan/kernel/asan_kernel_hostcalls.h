//===-- asan_kernel_hostcalls.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps printf and malloc working in instrumented kernels on HIP before 5.3.
//
// There, each queue that first runs a kernel with a hostcall argument makes a
// new doorbell, and the host stops listening to the other queues' doorbells.
// Clang gives that argument to every instrumented kernel. So one on a second
// stream would leave a printf on the first waiting for ever.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_HOSTCALLS_H
#define ASAN_KERNEL_HOSTCALLS_H

#include "asan/asan_internal.h"

namespace __asan {

// Before HIP launches an instrumented kernel.
void CheckHostcallListener();

// Whether a wait for a signal to change, which has timed out, should look as if
// it had changed. HIP's listener then serves all queues.
bool ShouldWakeHostcallListener(uptr caller_pc);

}  // namespace __asan

#endif  // ASAN_KERNEL_HOSTCALLS_H
