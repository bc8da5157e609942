//===-- asan_misspelt_flags.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Warns of an unknown flag that looks like a flag of the device checks. Other
// unknown flags get no warning, since several tools and versions share
// ASAN_OPTIONS.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_MISSPELT_FLAGS_H
#define ASAN_MISSPELT_FLAGS_H

namespace __asan {

#if SANITIZER_AMDGPU

// `name` must stay valid.
void NoteUnknownFlag(const char *name);
// Prints the warnings. Call it once the options have said where warnings go.
void WarnOfMisspeltFlags();

#else

inline void NoteUnknownFlag(const char *) {}
inline void WarnOfMisspeltFlags() {}

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_MISSPELT_FLAGS_H
