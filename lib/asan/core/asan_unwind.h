//===-- asan_unwind.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes stacks through code without frame pointers, such as ROCm's libraries
// and most of those that are built on them, at nearly the cost of following
// frame pointers.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_UNWIND_H
#define ASAN_UNWIND_H

#include "asan/asan_stack.h"

namespace __asan {

// The depth of a stack that is kept for a later report. It is at least 2, since
// the second frame tells who has called an interceptor.
inline u32 RecordedStackDepth() { return Max<u32>(GetMallocContextSize(), 2); }

// `pc` and `bp` belong to one running function that has a frame pointer.
void UnwindByTables(uptr pc, uptr bp, u32 depth, BufferedStackTrace *stack);

// Keeps no stack, and goes outward only while `visit` returns true. Returns
// false if it meets a frame that needs the full unwinder.
bool WalkStack(uptr pc, uptr bp, bool (*visit)(uptr pc, void *arg), void *arg);

}  // namespace __asan

#endif  // ASAN_UNWIND_H
