//===-- asan_hip_stack_limit.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks make a kernel's frames larger, so a recursion that fits the GPU's
// stack without checks could overflow it. HIP therefore gets a larger limit
// than the program sets and reads back. The limit affects only kernels with a
// dynamic stack.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_STACK_LIMIT_H
#define ASAN_HIP_STACK_LIMIT_H

#include "asan/asan_internal.h"

namespace __asan {

// Call it before a checked kernel first runs on the current device.
void WidenStackLimit();

}  // namespace __asan

#endif  // ASAN_HIP_STACK_LIMIT_H
