//===-- asan_freed_shadow.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Poisons the bodies of freed blocks. Writing the shadow of a large block would
// take far longer than the free itself, so that shadow becomes a copy-on-write
// view of memory that already holds the poison. The caller must hold the
// allocator's lock.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_FREED_SHADOW_H
#define ASAN_FREED_SHADOW_H

#include "asan/asan_internal.h"

namespace __asan {

// Both functions take whole granules. ClearShadowOfBlock() must undo
// PoisonAsFreed() before the addresses get another use.
void PoisonAsFreed(uptr beg, uptr size);
void ClearShadowOfBlock(uptr beg, uptr size);

}  // namespace __asan

#endif  // ASAN_FREED_SHADOW_H
