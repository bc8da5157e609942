//===-- asan_canary_wait.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waits for another thread, for device_canary_timeout at most.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_WAIT_H
#define ASAN_CANARY_WAIT_H

#include "sanitizer_common/sanitizer_atomic.h"

namespace __asan {

// Sleeps until `word` no longer holds `value`. Whoever changes it calls
// FutexWake. Returns false if time has run out.
bool WaitForChange(atomic_uint32_t *word, u32 value);

}  // namespace __asan

#endif  // ASAN_CANARY_WAIT_H
