//===-- asan_bounds_table.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the table in which kernels look up the bounds of blocks. It is a copy
// of what the allocator knows, and exists only once a kernel may need it.
//
// Unless noted, these need the allocator's lock. They call no runtime, so the
// table's memory comes from asan_bounds_memory.h.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_TABLE_H
#define ASAN_BOUNDS_TABLE_H

#include "asan_device/asan_poison_map.h"
#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

using __sanitizer::DeviceBlock;
using __sanitizer::uptr;

// Null if there is none. This needs no lock, but using the table does.
BoundsTable *GetBoundsTable();

// Takes `memory`, of BoundsTableSize() bytes, for a table that knows no block.
uptr BoundsTableSize(bool has_xnack);
void StartBoundsTable(void *memory, bool has_xnack);
void DropBoundsTable();

// What must be given to the table before it can take [beg, end).
enum class BoundsShortage { kNothing, kLeaf, kRecords };
BoundsShortage FindBoundsShortage(uptr beg, uptr end);
void SupplyBoundsTable(BoundsShortage what, void *memory, uptr size);

// A block for which there is no room yet is put on a list of delayed ones.
void EnterBounds(const DeviceBlock &block);
// This needs no lock.
bool HasDelayedBounds();
uptr NextDelayedBounds();
void PopDelayedBounds();

// Follows a change of the block's state. `usable` is its size for kernels.
void UpdateBounds(const DeviceBlock &block, uptr usable);
// Follows the flag kAltered, which a grant to other GPUs sets.
void UpdateBoundsForPeers(const DeviceBlock &block);
// For a __managed__ variable, which has pages of its own, or for a code object.
// All of that is valid but for what the shadow marks, so its filters are
// closed.
void EnterGlobals(uptr beg, uptr end, bool is_one_variable);
void RemoveBounds(uptr beg, uptr end);

// Lets kernels see the range's shadow, for the pages that the table knows.
// Without `may_add`, the range has only lost poison since the last copy.
void CopyPoisonToBounds(uptr beg, uptr end, bool may_add);
void ClearPoisonInBounds(const DeviceBlock &block);
// From now on kernels read the shadow for all blocks, also those of a table
// that is made later.
void SuspectPoisonEverywhere();
// This needs no lock, and may say yes in error.
bool MayBeInBoundsTable(uptr beg, uptr end);

}  // namespace __asan

#endif  // ASAN_BOUNDS_TABLE_H
