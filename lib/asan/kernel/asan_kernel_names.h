//===-- asan_kernel_names.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps kernels' names, and matches them against suppressions.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_NAMES_H
#define ASAN_KERNEL_NAMES_H

#include "asan/asan_internal.h"

namespace __asan {

// A copy that lasts as long as the process, and so outlives the code object.
// Equal names give the same pointer.
const char *InternName(const char *name);

// Whether a `kernel:` suppression matches the name, mangled or not.
bool IsKernelSuppressed(const char *name);

u64 HashName(const char *name, uptr length);

}  // namespace __asan

#endif  // ASAN_KERNEL_NAMES_H
