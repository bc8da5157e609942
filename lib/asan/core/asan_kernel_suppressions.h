//===-- asan_kernel_suppressions.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The `kernel:` lines of ASan's suppression file.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_SUPPRESSIONS_H
#define ASAN_KERNEL_SUPPRESSIONS_H

#include "asan/asan_internal.h"

namespace __asan {

// Defined in asan_suppressions.cpp, which owns the file's contents.
bool HaveKernelSuppressions();
bool MatchesKernelSuppression(const char *name);

}  // namespace __asan

#endif  // ASAN_KERNEL_SUPPRESSIONS_H
