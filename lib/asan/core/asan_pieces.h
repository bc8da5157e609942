//===-- asan_pieces.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The pools that the program declares: slabs within blocks, and the pieces that
// it hands out of them. A piece may hold slabs in turn.
//
// A piece whose free is still queued in a stream may be handed out again at
// once. Until that stream has passed the free, kernels may use the bytes of
// both the old piece and the new one.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PIECES_H
#define ASAN_PIECES_H

#include "asan/core/asan_bounds_index.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_stream_id.h"

namespace __asan {

// Why a call was refused.
enum class PoolMisuse : u8 {
  kNone,
  kBadFree,  // Not the start of a live piece.
  kSlabIsEmpty,
  kSlabLeavesBlock,
  kSlabLeavesPiece,
  kSlabOverlaps,
  kNoSuchSlab,
  kPieceInNoSlab,
  kPieceLeavesSlab,
  kPieceOverlaps,
};

struct PoolVerdict {
  PoolMisuse misuse;
  // The address that is wrong, and what lies there, if anything is known.
  uptr address;
  bool has_block;
  DeviceBlock block;
};

// These take the allocator's lock. Call MakeRoomForPiece() before the first
// four.

// The pieces of a slab that is not checked are only kept track of. One that
// lies in a piece is checked if that is.
PoolVerdict AddSlab(uptr beg, uptr size, ThreadAndStack call, bool is_checked);
// Ends the innermost slab that starts at `beg`, along with its pieces.
PoolVerdict RemoveSlab(uptr beg);
PoolVerdict AllocatePiece(uptr beg, uptr size, ThreadAndStack call,
                          bool may_leak);
// Frees the innermost live piece that starts at `beg`. With a stream, the free
// takes effect when `*ticket`, unless that is 0, is given to FinishPieceFree().
PoolVerdict FreePiece(uptr beg, ThreadAndStack call, StreamId stream,
                      uptr *ticket);
void FinishPieceFree(uptr ticket);

// This needs no lock.
bool HasPools();

// Copies the piece or slab that holds `addr`, in the form of a block. With
// `with_earlier_uses`, it grows to all that queued work may still use there.
bool FindInPools(uptr addr, DeviceBlock *block, bool with_earlier_uses = false);
// The same, but in place of a slab it prefers a piece next to `addr`.
bool FindNearestPiece(uptr addr, DeviceBlock *block);
// Whether no queued work can use the piece at `addr` as an earlier one.
bool HasOnlyOneUse(uptr addr);
void ListLeakedPieces(InternalMmapVector<DeviceBlock> *pieces);

// At the end of a lifetime of the runtime. The pieces are kept, since they may
// yet be freed, or leak.
void StopCheckingPools();

// These need the allocator's lock.

// The block's memory gets a new use, or none.
void EndPoolsIn(const DeviceBlock &block);
// For a new table. Enters what lies below `*limit`, and lowers that, until the
// table lacks room.
BoundsShortage EnterPiecesBelow(uptr *limit);

}  // namespace __asan

#endif  // ASAN_PIECES_H
