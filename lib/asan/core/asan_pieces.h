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
// once. Until the stream has reached the free, kernels may use the bytes of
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

// Whether the program has declared a slab that has not ended. This needs no
// lock.
bool HasOwnPools();

// These functions take the allocator's lock. Call MakeRoomForPiece() before
// AddSlab(), RemoveSlab(), AllocatePiece() and FreePiece().

// If `is_checked` is false, the slab's pieces are tracked but never reported. A
// slab that lies in a piece is checked if that piece is.
PoolVerdict AddSlab(uptr beg, uptr size, ThreadAndStack call, bool is_checked);
// Ends the innermost slab that starts at `beg`, along with its pieces.
PoolVerdict RemoveSlab(uptr beg);
PoolVerdict AllocatePiece(uptr beg, uptr size, ThreadAndStack call,
                          bool may_leak);
// Frees the innermost live piece that starts at `beg`. If the free is queued in
// a stream, `*ticket` is not 0, and the free takes effect when the ticket is
// passed to FinishPieceFree().
PoolVerdict FreePiece(uptr beg, ThreadAndStack call, StreamId stream,
                      uptr *ticket);
void FinishPieceFree(uptr ticket);

// Copies the piece or slab that holds `addr`, in the form of a block. With
// `with_earlier_uses`, the block also covers the earlier pieces there that
// queued work may still use.
bool FindInPools(uptr addr, DeviceBlock *block, bool with_earlier_uses = false);

// The same, or else copies the block that holds `addr`.
inline bool FindPieceOrBlock(uptr addr, DeviceBlock *block) {
  return FindInPools(addr, block) || GetDeviceAllocator().Find(addr, block);
}
// Like FindInPools(), but for an address in a gap of a slab it prefers the
// nearest piece that borders the gap.
bool FindNearestPiece(uptr addr, DeviceBlock *block);
// Whether the piece at `addr` is checked, and no queued work can still use its
// bytes as part of an earlier piece.
bool HasOnlyOneUse(uptr addr);
void ListLeakedPieces(InternalMmapVector<DeviceBlock> *pieces);

// Called when a lifetime of the runtime ends. The pieces are kept, since they
// may yet be freed, or leak.
void StopCheckingPools();

// For the rest, the caller must hold the allocator's lock.

// Ends the pools in a block that is freed or gets a new use.
void EndPoolsIn(const DeviceBlock &block);
// Enters the existing pools into a new bounds table, from `*limit` downwards,
// and lowers `*limit` as it goes. Returns what the table lacks to go on.
BoundsShortage EnterPiecesBelow(uptr *limit);

}  // namespace __asan

#endif  // ASAN_PIECES_H
