//===-- asan_host_access.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Bad accesses by the host, in a call of a runtime or by a fault of the CPU.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HOST_ACCESS_H
#define ASAN_HOST_ACCESS_H

#include "asan/report/asan_finding.h"

namespace __asan {

// The caller adds the place. `stack` was unwound from `pc` and `bp`.
Finding DescribeHostAccess(uptr addr, uptr size, bool is_write, uptr pc,
                           uptr bp, const StackTrace &stack);

}  // namespace __asan

#endif  // ASAN_HOST_ACCESS_H
