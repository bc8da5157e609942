//===-- asan_piece_map.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Knows for each byte of the program's pools which piece or slab it belongs to,
// and keeps the shadow and the table of bounds in step with that. All of this
// needs the allocator's lock.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PIECE_MAP_H
#define ASAN_PIECE_MAP_H

#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_stream_id.h"

namespace __asan {

// A piece or a slab. A change of its state makes a new one, which takes over
// its bytes.
struct Piece {
  enum State : u8 { kSlab, kLive, kFreeQueued, kFreed };
  struct Successor {
    Piece *piece;
    Successor *next;
  };

  uptr beg, end;
  Piece *parent;  // A piece's slab, or the piece that a slab lies in.
  ThreadAndStack allocation, free;
  StreamId stream_of_free;
  State state;
  bool is_checked;
  bool may_leak;
  // A free at its start may have meant it, or a piece of no bytes there.
  bool may_be_freed;

  // The rest belongs to the map.

  u32 references;
  u32 segments;
  // How many frees it waits for: its own, and those of the pieces whose bytes
  // it has taken over. Until then all of [reach_beg, reach_end) may be in use.
  u32 awaited;
  uptr reach_beg, reach_end;
  Successor *successors;  // They wait for this one.
  BoundsRecord *bounds;

  bool Contains(uptr from, uptr to) const { return beg <= from && to <= end; }
};

// A run of bytes that belong to one piece or slab.
struct Segment {
  uptr beg, end;
  Piece *owner;
};

// This needs no lock.
bool HasSegments();
// The highest one that overlaps [beg, end), or null.
Segment *LastSegmentIn(uptr beg, uptr end);
inline Piece *OwnerOf(uptr addr) {
  const Segment *segment = LastSegmentIn(addr, addr + 1);
  return segment ? segment->owner : nullptr;
}

// Visits those that overlap [beg, end), from the highest down.
template <class Visitor>
void ForEachSegment(uptr beg, uptr end, Visitor visit) {
  while (Segment *segment = LastSegmentIn(beg, end)) {
    end = segment->beg;
    visit(*segment);
  }
}

// Makes a piece from the fields above "the rest", and gives it [beg, end). If
// its free is queued, it stays until FinishQueuedFree().
Piece *PutPiece(const Piece &description, uptr beg, uptr end);
void FinishQueuedFree(Piece *piece);
// The range belongs to no pool any more. Its shadow is left to the caller.
void DropSegments(uptr beg, uptr end);
void UnpoisonInPool(uptr beg, uptr end);

void EnterSegment(const Segment &segment);
// The table is gone, and so are the records.
void ForgetRecordsOfPieces();

}  // namespace __asan

#endif  // ASAN_PIECE_MAP_H
