//===-- asan_signal_handlers.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Wraps the program's signal handlers, so that a signal can be deferred while
// its thread holds one of our locks (see sanitizer_signal_deferral.h). signal
// and sigaction still return the program's own handlers.
//
//===----------------------------------------------------------------------===//

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "asan/core/asan_device_hooks.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

using Handler = void (*)(int, siginfo_t *, void *);

static atomic_uintptr_t handlers[NSIG];

// Blocks the signal and sends it to this thread again, so that it stays
// pending. `info` is null if the program's handler does not ask for it.
static void Defer(int signal, siginfo_t *info, void *context) {
  const int saved_errno = errno;
  __sanitizer_sigset_t only = {};
  only.val[0] = uptr{1} << (signal - 1);
  internal_sigprocmask(SIG_BLOCK, &only, nullptr);
  // The kernel restores this mask when the handler returns.
  static_cast<ucontext_t *>(context)->uc_sigmask.__val[0] |= only.val[0];
  SignalDeferral::NoteDeferred(signal);
  if (info)
    syscall(SYS_rt_tgsigqueueinfo, internal_getpid(), GetTid(), signal, info);
  else
    TgKill(internal_getpid(), GetTid(), signal);
  errno = saved_errno;
}

// On x86-64 every handler gets the context, whatever its flags.
template <bool kHasInfo>
static void Relay(int signal, siginfo_t *info, void *context) {
  if (UNLIKELY(SignalDeferral::IsActive()))
    return Defer(signal, kHasInfo ? info : nullptr, context);
  const auto handler =
      reinterpret_cast<Handler>(atomic_load_relaxed(&handlers[signal]));
  [[clang::musttail]] return handler(signal, info, context);
}

static bool IsRelay(uptr handler) {
  return handler == reinterpret_cast<uptr>(Relay<true>) ||
         handler == reinterpret_cast<uptr>(Relay<false>);
}

// A fault cannot wait, since the instruction would only fault again.
static bool CanWait(int signal) {
  return signal != SIGSEGV && signal != SIGBUS && signal != SIGFPE &&
         signal != SIGILL && signal != SIGTRAP && signal != SIGSYS &&
         signal != SIGABRT;
}

uptr ReplaceSignalHandler(int signal, uptr handler, int flags, uptr *replaced) {
  if (signal <= 0 || signal >= NSIG)
    return handler;
  // A handler with SA_RESETHAND would be gone when the deferred signal arrives.
  const bool is_relayed = CanWait(signal) && !(flags & SA_RESETHAND) &&
                          !IsRelay(handler) &&
                          handler != reinterpret_cast<uptr>(SIG_DFL) &&
                          handler != reinterpret_cast<uptr>(SIG_IGN) &&
                          handler != reinterpret_cast<uptr>(SIG_ERR);
  if (!is_relayed) {
    *replaced = atomic_load_relaxed(&handlers[signal]);
    return handler;
  }
  *replaced = atomic_exchange(&handlers[signal], handler, memory_order_relaxed);
  return reinterpret_cast<uptr>(flags & SA_SIGINFO ? Relay<true>
                                                   : Relay<false>);
}

uptr AsProgramsHandler(uptr installed, uptr replaced) {
  return IsRelay(installed) ? replaced : installed;
}

}  // namespace __asan
