//===-- asan_host_copy_races.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports the release of pinned memory that pending copies may still need.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HOST_COPY_RACES_H
#define ASAN_HOST_COPY_RACES_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_stacktrace.h"

namespace __asan {

// Call this before the range is freed or unpinned. It also forgets the pinned
// regions that the range overlaps.
void CheckReleaseAgainstCopies(uptr beg, uptr size, const StackTrace &stack);

}  // namespace __asan

#endif  // ASAN_HOST_COPY_RACES_H
