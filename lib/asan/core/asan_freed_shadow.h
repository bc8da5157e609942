//===-- asan_freed_shadow.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Poisons the bodies of freed blocks. The shadow of a large one is not written,
// which would take far longer than the free itself. It becomes a copy-on-write
// view of memory that holds the poison already. Both functions need the
// allocator's lock.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_FREED_SHADOW_H
#define ASAN_FREED_SHADOW_H

#include "asan/asan_internal.h"

namespace __asan {

// Both take whole granules. The second must undo the first before the addresses
// get another use.
void PoisonAsFreed(uptr beg, uptr size);
void ClearShadowOfBlock(uptr beg, uptr size);

}  // namespace __asan

#endif  // ASAN_FREED_SHADOW_H
