//===-- asan_misspelt_flags.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Warns of an unknown flag that looks like one of the device checks'. Others
// pass in silence, since several tools and versions share ASAN_OPTIONS.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_MISSPELT_FLAGS_H
#define ASAN_MISSPELT_FLAGS_H

namespace __asan {

#if SANITIZER_AMDGPU

// `name` must stay valid.
void NoteUnknownFlag(const char *name);
// This comes later, once it is known where warnings go.
void WarnOfMisspeltFlags();

#else

inline void NoteUnknownFlag(const char *) {}
inline void WarnOfMisspeltFlags() {}

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_MISSPELT_FLAGS_H
