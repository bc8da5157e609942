//===-- asan_hip_library.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the HIP runtime and its real functions.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_library.h"

namespace __asan {

// The soname changes with each major release, so we use the unversioned link.
static LazyLibrary library("libamdhip64", "libamdhip64.so", "hip_library");

LazyLibrary &HipLibrary() { return library; }

}  // namespace __asan
