//===-- asan_bounds_index.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of the table of bounds that leads from addresses to records, and the
// memory of both. asan_bounds_table.h decides what the records say.
//
// Unless noted, these need the allocator's lock. They call no runtime, so the
// memory comes from asan_bounds_memory.h.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_INDEX_H
#define ASAN_BOUNDS_INDEX_H

#include "asan_device/asan_bounds_layout.h"
#include "sanitizer_common/sanitizer_common.h"

namespace __asan {

using __sanitizer::uptr;

// Null if there is none. This needs no lock, but using the table does.
BoundsTable *GetBoundsTable();
// This needs no lock either, and may say yes in error.
bool MayBeInBoundsTable(uptr beg, uptr end);

// Takes `memory`, of BoundsTableSize() bytes, for a table that knows no block.
uptr BoundsTableSize(bool has_xnack);
void StartBoundsTable(void *memory, bool has_xnack);
void DropBoundsTable();

// What must be given to the table before it can take more.
enum class BoundsShortage { kNothing, kLeaf, kRecords, kSplitPages, kNodes };
// For a record that has the pages of [beg, end).
BoundsShortage FindBoundsShortage(uptr beg, uptr end);
// For `count` records that have any bytes of pages which the table knows.
BoundsShortage FindShortageForPieces(uptr count);
void SupplyBoundsTable(BoundsShortage what, void *memory, uptr size);

// Null if there is no table, or the address is not in it.
BoundsRecord *FindBoundsRecord(uptr addr);
// It is zero, but for `has_poison`, and its filters are yet to be set.
BoundsRecord *NewBoundsRecord();
void FreeBoundsRecord(BoundsRecord *record);
// Makes [beg, end) lead to `record`, or to none if that is null.
void PointToRecord(BoundsRecord *record, uptr beg, uptr end);

// From now on kernels read the shadow for all blocks, also for those of a table
// that is made later.
void SuspectPoisonEverywhere();
bool SuspectsPoisonEverywhere();

}  // namespace __asan

#endif  // ASAN_BOUNDS_INDEX_H
