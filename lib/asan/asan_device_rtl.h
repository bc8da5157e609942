//===-- asan_device_rtl.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// State that the device checks share.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_DEVICE_RTL_H
#define ASAN_DEVICE_RTL_H

#include "sanitizer_common/sanitizer_mutex.h"

namespace __asan {

// Guards the small tables that are kept beside the allocator's books, and is
// taken around fork. Its holder may take the allocator's locks, but must not
// call a runtime or the program, or report.
extern StaticSpinMutex device_tables_mutex;

// Around fork, before the allocator's own locks.
void LockHostQuarantine();
void UnlockHostQuarantine();

}  // namespace __asan

#endif  // ASAN_DEVICE_RTL_H
