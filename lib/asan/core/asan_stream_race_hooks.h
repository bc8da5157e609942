//===-- asan_stream_race_hooks.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The hooks through which ASan tells detect_stream_races what the host does to
// memory. With the flag off, each hook only tests the flag.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_STREAM_RACE_HOOKS_H
#define ASAN_STREAM_RACE_HOOKS_H

#include "asan/asan_flags.h"
#include "sanitizer_common/sanitizer_stacktrace.h"

namespace __asan {

#if SANITIZER_AMDGPU

inline bool DetectsStreamRaces() {
  return UNLIKELY(flags()->detect_stream_races);
}

// Call these only if the flag is on.
void CheckRangeAgainstCopies(uptr beg, uptr size, bool is_write);
void CheckHostFreeAgainstCopies(uptr beg, uptr size, const StackTrace &stack);
void CheckUnmapAgainstCopies(uptr beg, uptr size);
bool JudgePoisonOfCopy(uptr pc, uptr bp, uptr addr, uptr size, bool is_write,
                       bool is_fatal);

// Called when an intercepted function, such as memcpy, reads or writes the
// range. This hook and the next have no debug information, so that a report's
// stack begins in the intercepted function.
__attribute__((nodebug)) ALWAYS_INLINE void OnInterceptedAccess(uptr beg,
                                                                uptr size,
                                                                bool is_write) {
  if (DetectsStreamRaces())
    CheckRangeAgainstCopies(beg, size, is_write);
}

__attribute__((nodebug)) ALWAYS_INLINE void OnHostUnmap(uptr beg, uptr size) {
  if (DetectsStreamRaces())
    CheckUnmapAgainstCopies(beg, size);
}

// Called when an access has hit poison. Returns false if the poison is not that
// of a pending copy.
inline bool HandleIfStreamRace(uptr pc, uptr bp, uptr addr, uptr size,
                               bool is_write, bool is_fatal) {
  return DetectsStreamRaces() &&
         JudgePoisonOfCopy(pc, bp, addr, size, is_write, is_fatal);
}

#else

inline void OnInterceptedAccess(uptr, uptr, bool) {}
inline void OnHostUnmap(uptr, uptr) {}
inline bool HandleIfStreamRace(uptr, uptr, uptr, uptr, bool, bool) {
  return false;
}

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_STREAM_RACE_HOOKS_H
