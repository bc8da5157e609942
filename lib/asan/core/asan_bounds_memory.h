//===-- asan_bounds_memory.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gets the bounds table its memory from the HSA runtime, and takes it through
// that runtime's lifetimes. Call these with no lock held.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_MEMORY_H
#define ASAN_BOUNDS_MEMORY_H

#include "asan/asan_internal.h"

namespace __asan {

// Makes the table unless there is one. Returns false if memory has run out.
bool OpenBoundsTable(bool has_xnack);

// Enters the blocks that had to wait for memory. Call it after adding a block.
void CompleteBoundsTable();

// Call it before a change in one of the program's pools.
void MakeRoomForPiece();
// For a __managed__ variable, or a code object whose globals have their
// redzones poisoned.
void AddGlobalsToBounds(uptr beg, uptr size, bool is_one_variable = false);
void RemoveGlobalsFromBounds(uptr beg, uptr size);

// Memory that all GPUs reach until the table is closed, or null.
void *AllocateForKernels(uptr size);

// Before the HSA runtime shuts down.
void CloseBoundsTable();
// After it has, or in a forked child.
void ForgetBoundsTable();

}  // namespace __asan

#endif  // ASAN_BOUNDS_MEMORY_H
