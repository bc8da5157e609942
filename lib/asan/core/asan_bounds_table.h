//===-- asan_bounds_table.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the table in which kernels look up the bounds of blocks. It is a copy
// of what the allocator knows, and exists only once a kernel may need it.
//
// Unless noted, the caller must hold the allocator's lock.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_TABLE_H
#define ASAN_BOUNDS_TABLE_H

#include "asan/core/asan_bounds_index.h"
#include "asan_device/asan_poison_map.h"
#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

using __sanitizer::DeviceBlock;

// A block for which there is no room yet is put on a list of delayed ones.
void EnterBounds(const DeviceBlock &block);
// This needs no lock.
bool HasDelayedBounds();
uptr NextDelayedBounds();
void PopDelayedBounds();
void ForgetDelayedBounds();

// Updates the record after a change of the block's state. Kernels may use the
// first `usable` bytes.
void UpdateBounds(const DeviceBlock &block, uptr usable);
// Updates the record after other GPUs were granted access to the block, which
// sets the flag kAltered.
void UpdateBoundsForPeers(const DeviceBlock &block);
// Enters a __managed__ variable, which has pages of its own, or a whole code
// object. Only the shadow tells which bytes of a code object are valid, so its
// filters are closed.
void EnterGlobals(uptr beg, uptr end, bool is_one_variable);
void RemoveBounds(uptr beg, uptr end);

// Makes the range's shadow visible to kernels, for the pages that are in the
// table. If `may_add` is false, the range has only been unpoisoned since the
// last copy.
void CopyPoisonToBounds(uptr beg, uptr end, bool may_add);
void ClearPoisonInBounds(const DeviceBlock &block);

// What kernels may do with a piece or a slab of one of the program's pools.
struct PieceBounds {
  enum Use { kAllowed, kFreed, kVacant };
  uptr beg, end;
  Use use;
};

// Maps [beg, end), which lies in a block, to `*record`, and creates the record
// if `*record` is null. If `record` itself is null, the range is mapped to the
// block's record again.
void EnterPiece(BoundsRecord **record, PieceBounds bounds, uptr beg, uptr end);
void DescribePiece(BoundsRecord *record, PieceBounds bounds);
void ClearPoisonOfPiece(uptr beg, uptr end);

}  // namespace __asan

#endif  // ASAN_BOUNDS_TABLE_H
