//===-- asan_kernel_hostcalls.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps printf and malloc working in instrumented kernels on HIP before 5.3. In
// those versions, each queue that first runs a kernel with a hostcall argument
// makes a new doorbell, and the host stops listening to the other queues'
// doorbells. Clang gives that argument to every instrumented kernel. So such a
// kernel on a second stream would leave a printf on the first stream waiting
// for ever.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_HOSTCALLS_H
#define ASAN_KERNEL_HOSTCALLS_H

#include "asan/asan_internal.h"

namespace __asan {

// Call this before HIP launches an instrumented kernel.
void CheckHostcallListener();

// Call this when a wait for a signal to change has timed out. Returns true if
// the caller is HIP's faulty hostcall listener. The wait should then pretend
// that the signal has changed, which makes the listener serve all queues.
bool ShouldWakeHostcallListener(uptr caller_pc);

}  // namespace __asan

#endif  // ASAN_KERNEL_HOSTCALLS_H
