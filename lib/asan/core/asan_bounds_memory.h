//===-- asan_bounds_memory.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Creates and destroys the bounds table, and allocates its pinned memory from
// the HSA runtime. Call these functions with no lock held.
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

// Reserves room in the table. Call it before each change to one of the
// program's pools.
void MakeRoomForPiece();
// Enters a __managed__ variable, or a code object whose globals have poisoned
// redzones.
void AddGlobalsToBounds(uptr beg, uptr size, bool is_one_variable = false);
void RemoveGlobalsFromBounds(uptr beg, uptr size);

// Returns memory that all GPUs can access until the table is closed, or null.
void *AllocateForKernels(uptr size);

// Frees the table's memory. Call it before the HSA runtime shuts down.
void CloseBoundsTable();
// Drops the table without calling the runtime, after a shutdown or in a forked
// child.
void ForgetBoundsTable();

}  // namespace __asan

#endif  // ASAN_BOUNDS_MEMORY_H
