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

// Spells the name as the frames of a stack do. That takes llvm-symbolizer, so
// it is only for reports of errors.
const char *ReadableName(const char *name);

// This starts no process, and spells lambdas and some templates in another way.
const char *DemangleKernelName(const char *name);

u64 HashName(const char *name, uptr length);

}  // namespace __asan

#endif  // ASAN_READABLE_NAMES_H
