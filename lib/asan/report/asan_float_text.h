//===-- asan_float_text.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints floating-point numbers, which the sanitizers' Printf cannot.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_FLOAT_TEXT_H
#define ASAN_FLOAT_TEXT_H

#include "asan/asan_internal.h"

namespace __asan {

// `bits` holds a half, a float or a double, depending on `size`. The text has
// the fewest digits that convert back to the same float or double.
void AppendFloat(u64 bits, uptr size, InternalScopedString *text);

}  // namespace __asan

#endif  // ASAN_FLOAT_TEXT_H
