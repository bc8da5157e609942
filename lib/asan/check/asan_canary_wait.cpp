//===-- asan_canary_wait.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A futex wait with a deadline, which sanitizer_common lacks.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_wait.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "asan/asan_flags.h"
#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_errno.h"

namespace __asan {

bool WaitForChange(atomic_uint32_t *word, u32 value) {
  constexpr u64 kSecond = 1000000000;
  const u64 deadline =
      MonotonicNanoTime() + flags()->device_canary_timeout * kSecond;
  while (atomic_load(word, memory_order_acquire) == value) {
    const u64 now = MonotonicNanoTime();
    if (now >= deadline)
      return false;
    const timespec left = {static_cast<time_t>((deadline - now) / kSecond),
                           static_cast<long>((deadline - now) % kSecond)};
    const int saved_errno = errno;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &left, nullptr, 0);
    errno = saved_errno;
  }
  return true;
}

}  // namespace __asan
