//===-- asan_mpi_hooks.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The call-outs by which the leak check follows the libraries that a program
// loads. MPI may be among them, and itself loads and unloads dozens.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_MPI_HOOKS_H
#define ASAN_MPI_HOOKS_H

#include "sanitizer_common/sanitizer_stacktrace.h"

namespace __asan {

#if SANITIZER_AMDGPU

// At start-up and after each dlopen.
void WatchAllocationsIfMpiIsLoaded();
// After dlclose, since other code may now get the addresses.
void ForgetOwnersOfCode();

// These two are part of asan_allocator.cpp. They take the start of a live block
// of the host's heap, and need no search.
StackTrace AllocationStackOf(const void *ptr);
void ExemptFromLeakCheck(const void *ptr);

#else

inline void WatchAllocationsIfMpiIsLoaded() {}
inline void ForgetOwnersOfCode() {}

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_MPI_HOOKS_H
