//===-- asan_turn.cpp -----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waits for a turn, for a limited time.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_turn.h"

namespace __asan {

bool Turn::Take(const char *what) {
  constexpr u64 kTimeoutSeconds = 300;
  const u64 deadline = MonotonicNanoTime() + kTimeoutSeconds * 1000000000;
  const u64 self = GetTid();
  for (;;) {
    u64 holder = 0;
    if (atomic_compare_exchange_strong(&holder_, &holder, self,
                                       memory_order_acquire))
      return true;
    if (holder == self)
      return false;
    if (MonotonicNanoTime() > deadline) {
      Report(
          "WARNING: %s: gave up waiting for another thread's %s after %llu "
          "seconds\n",
          SanitizerToolName, what, kTimeoutSeconds);
      return false;
    }
    internal_usleep(1000);
  }
}

}  // namespace __asan
