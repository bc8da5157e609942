//===-- asan_hip_stack_limit.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks make a kernel's frames larger, so a recursion that fits the device's
// stack without them would overflow it. HIP therefore gets a larger limit than
// the program asks for and is told of. Only kernels with a dynamic stack use
// it.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_STACK_LIMIT_H
#define ASAN_HIP_STACK_LIMIT_H

#include "asan/asan_internal.h"

namespace __asan {

// Before a checked kernel first runs on the current device.
void WidenStackLimit();

}  // namespace __asan

#endif  // ASAN_HIP_STACK_LIMIT_H
