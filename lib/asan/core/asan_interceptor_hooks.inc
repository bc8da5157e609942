//===-- asan_interceptor_hooks.inc ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Part of asan_interceptors.cpp: the bodies that it gives to the interceptors
// of sanitizer_common.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_mpi_hooks.h"

#define SIGNAL_INTERCEPTOR_SIGNAL_IMPL(func, signum, handler)              \
  {                                                                        \
    uptr replaced = 0;                                                     \
    const uptr ours = ReplaceSignalHandler(signum, handler, 0, &replaced); \
    return AsProgramsHandler(REAL(func)(signum, ours), replaced);          \
  }

#define SIGNAL_INTERCEPTOR_SIGACTION_IMPL(signum, act, oldact)                 \
  {                                                                            \
    __sanitizer_sigaction ours = {};                                           \
    if (act)                                                                   \
      internal_memcpy(&ours, act, sizeof(ours));                               \
    uptr replaced = 0;                                                         \
    ours.handler = reinterpret_cast<__sanitizer_sighandler_ptr>(               \
        ReplaceSignalHandler(signum, reinterpret_cast<uptr>(ours.handler),     \
                             ours.sa_flags, &replaced));                       \
    const int result = REAL(sigaction)(signum, act ? &ours : nullptr, oldact); \
    if (!result && oldact)                                                     \
      oldact->handler =                                                        \
          reinterpret_cast<__sanitizer_sighandler_ptr>(AsProgramsHandler(      \
              reinterpret_cast<uptr>(oldact->handler), replaced));             \
    return result;                                                             \
  }

#define COMMON_INTERCEPTOR_BEFORE_MPROTECT(addr, prot) \
  OnPageCall(reinterpret_cast<uptr>(addr), (prot) != 0)

#undef COMMON_INTERCEPTOR_LIBRARY_LOADED
#define COMMON_INTERCEPTOR_LIBRARY_LOADED(filename, handle) \
  WatchAllocationsIfMpiIsLoaded()

#undef COMMON_INTERCEPTOR_LIBRARY_UNLOADED
#define COMMON_INTERCEPTOR_LIBRARY_UNLOADED() \
  (OnLibraryUnloaded(), ForgetOwnersOfCode())
