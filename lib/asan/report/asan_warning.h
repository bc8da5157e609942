//===-- asan_warning.h ------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Warnings that show stacks. Each is printed once for each place in the
// program.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_WARNING_H
#define ASAN_WARNING_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

struct Warning {
  static constexpr uptr kMaxEvents = 2;

  struct Event {
    const char *verb;  // Such as "freed". Null if the entry is unused.
    ThreadAndStack where;
  };

  // Distinguishes this warning from others about the same places. May be null.
  const void *subject;
  Event events[kMaxEvents];
};

// Whether no warning has had the same subject and the same places. A place is
// the line that called the interceptor. Call it with no lock held.
bool IsNewWarning(const Warning &warning);

// Takes none of the report locks, so it is safe to reach from the program's
// error callback.
void PrintWarning(const Warning &warning, const InternalScopedString &headline);

}  // namespace __asan

#endif  // ASAN_WARNING_H
