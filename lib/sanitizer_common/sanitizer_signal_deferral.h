//===-- sanitizer_signal_deferral.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Defers the program's signal handlers while their thread holds one of our
// locks. A handler may call exit or poison memory, which need the same locks.
// Blocking signals would cost two system calls for each lock, so a signal that
// arrives under a lock is queued again instead, and delivered after the unlock.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_SIGNAL_DEFERRAL_H
#define SANITIZER_SIGNAL_DEFERRAL_H

#include "sanitizer_common/sanitizer_linux.h"
#include "sanitizer_common/sanitizer_mutex.h"
#include "sanitizer_common/sanitizer_platform_limits_posix.h"

namespace __sanitizer {

class SignalDeferral {
 public:
  static void Begin() {
    state_.depth++;
    atomic_signal_fence(memory_order_seq_cst);
  }

  static void End() {
    atomic_signal_fence(memory_order_seq_cst);
    const bool is_outermost = !--state_.depth;
    atomic_signal_fence(memory_order_seq_cst);
    if (is_outermost && UNLIKELY(state_.deferred))
      Deliver();
  }

  static bool IsActive() { return state_.depth; }

  // Called by our wrapper of the handler, which blocks the signal and sends it
  // again. The outermost End() unblocks it.
  static void NoteDeferred(int signal) {
    state_.deferred |= u64{1} << (signal - 1);
  }

 private:
  static void Deliver() {
    constexpr int kUnblock = 1;
    __sanitizer_sigset_t signals = {};
    signals.val[0] = state_.deferred;
    state_.deferred = 0;
    internal_sigprocmask(kUnblock, &signals, nullptr);
  }

  struct State {
    u32 depth;
    u64 deferred;  // A bit for each signal, as in the kernel's masks.
  };
  static inline THREADLOCAL State state_;
};

struct ScopedSignalDeferral {
  ScopedSignalDeferral() { SignalDeferral::Begin(); }
  ~ScopedSignalDeferral() { SignalDeferral::End(); }
  ScopedSignalDeferral(const ScopedSignalDeferral &) = delete;
  ScopedSignalDeferral &operator=(const ScopedSignalDeferral &) = delete;
};

// Usable when zero-initialized.
class SANITIZER_MUTEX DeferringSpinMutex {
 public:
  void Lock() SANITIZER_ACQUIRE() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
    SignalDeferral::Begin();
    mutex_.Lock();
  }

  void Unlock() SANITIZER_RELEASE() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
    mutex_.Unlock();
    SignalDeferral::End();
  }

 private:
  StaticSpinMutex mutex_;
};

using DeferringLock = GenericScopedLock<DeferringSpinMutex>;

}  // namespace __sanitizer

#endif  // SANITIZER_SIGNAL_DEFERRAL_H
