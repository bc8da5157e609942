//===-- asan_kernel_names.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps kernels' names, and matches them against the user's patterns.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_NAMES_H
#define ASAN_KERNEL_NAMES_H

#include "asan/report/asan_readable_names.h"

namespace __asan {

// Returns a copy that lasts as long as the process, and so outlives the code
// object. Equal names give the same pointer.
const char *InternName(const char *name);

// Whether a `kernel:` suppression or check_kernels leaves the kernel out. Their
// patterns may match the mangled or the readable name.
bool IsKernelSuppressed(const char *name);
bool KernelsMayBeSuppressed();

}  // namespace __asan

#endif  // ASAN_KERNEL_NAMES_H
