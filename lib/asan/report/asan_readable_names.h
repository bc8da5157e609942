//===-- asan_readable_names.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Demangles and hashes the names of kernels and of their variables.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_READABLE_NAMES_H
#define ASAN_READABLE_NAMES_H

#include "asan/asan_internal.h"

namespace __asan {

// These two return `name`, or text that lasts as long as the process.

// Demangles the name with the same spelling as in the frames of a stack. This
// runs llvm-symbolizer, so use it only in reports of errors.
const char *ReadableName(const char *name);

// Demangles the name without starting a process. Lambdas and some templates are
// spelled differently than by ReadableName.
const char *DemangleKernelName(const char *name);

// Rewrites the lambdas and closing brackets in a result of DemangleKernelName
// as ReadableName has them. Rarer differences remain.
void AppendInSpellingOfFrames(const char *demangled,
                              InternalScopedString *text);

u64 HashName(const char *name, uptr length);

}  // namespace __asan

#endif  // ASAN_READABLE_NAMES_H
