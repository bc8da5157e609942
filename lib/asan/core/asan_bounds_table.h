//===-- asan_bounds_table.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the table in which kernels look up the bounds of blocks. It is a copy
// of what the allocator knows, and exists only once a kernel may need it.
//
// Unless noted, these need the allocator's lock.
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

// What kernels may do with a piece or a slab of one of the program's pools.
struct PieceBounds {
  enum Use { kAllowed, kFreed, kVacant };
  uptr beg, end;
  Use use;
};

// Gives [beg, end), which lies in a block, to `*record`, and makes that if it
// is null. Without `record` the bytes go back to the block.
void EnterPiece(BoundsRecord **record, PieceBounds bounds, uptr beg, uptr end);
void DescribePiece(BoundsRecord *record, PieceBounds bounds);
void ClearPoisonOfPiece(uptr beg, uptr end);

}  // namespace __asan

#endif  // ASAN_BOUNDS_TABLE_H
