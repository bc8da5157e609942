//===-- asan_bounds_index.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The index of the bounds table, which maps addresses to records, and the free
// lists of its records and nodes. asan_bounds_table.h fills in the records.
//
// Unless noted, the caller must hold the allocator's lock. These functions
// never call the HSA runtime; asan_bounds_memory.h supplies their memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_INDEX_H
#define ASAN_BOUNDS_INDEX_H

#include "asan_device/asan_bounds_layout.h"
#include "sanitizer_common/sanitizer_common.h"

namespace __asan {

using __sanitizer::uptr;

// Returns null if there is no table. The call needs no lock, but using the
// table does.
BoundsTable *GetBoundsTable();
// A quick test that needs no lock. It may return true for a range that is not
// in the table.
bool MayBeInBoundsTable(uptr beg, uptr end);

// StartBoundsTable() builds an empty table in `memory`, which must have
// BoundsTableSize() bytes.
uptr BoundsTableSize(bool has_xnack);
void StartBoundsTable(void *memory, bool has_xnack);
void DropBoundsTable();

// The kind of memory that the table needs before it can take another entry.
enum class BoundsShortage { kNothing, kLeaf, kRecords, kSplitPages, kNodes };
// What the table lacks for one record that covers the pages of [beg, end).
BoundsShortage FindBoundsShortage(uptr beg, uptr end);
// What the table lacks for `count` pieces, which may begin and end anywhere in
// pages that are already in the table.
BoundsShortage FindShortageForPieces(uptr count);
void SupplyBoundsTable(BoundsShortage what, void *memory, uptr size);

// Null if there is no table, or the address is not in it.
BoundsRecord *FindBoundsRecord(uptr addr);
// The new record is zero except for `has_poison`. The caller sets its filters.
BoundsRecord *NewBoundsRecord();
void FreeBoundsRecord(BoundsRecord *record);
// Maps [beg, end) to `record`, or takes the range out of the table if `record`
// is null.
void PointToRecord(BoundsRecord *record, uptr beg, uptr end);

// Makes kernels check the shadow for every block. This also applies to a table
// that is created later.
void SuspectPoisonEverywhere();
bool SuspectsPoisonEverywhere();

}  // namespace __asan

#endif  // ASAN_BOUNDS_INDEX_H
