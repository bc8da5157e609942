//===-- asan_piece_map.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Maps each byte of the program's pools to the piece or slab that owns it, and
// keeps the shadow and the bounds table in step with that map. Unless noted,
// the caller must hold the allocator's lock.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PIECE_MAP_H
#define ASAN_PIECE_MAP_H

#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_stream_id.h"

namespace __asan {

// A piece or a slab. Allocating or freeing a piece makes a new Piece, which
// takes over the bytes of the old one.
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
  // An empty piece had the same address as this one, and a free of that address
  // may have meant either of them.
  bool may_be_freed;

  // Only the map writes the fields from here on.

  u32 references;
  u32 segments;
  // The number of queued frees that this piece waits for: its own, and those of
  // the pieces whose bytes it has taken over. Until their streams have reached
  // them, queued work may use all of [reach_beg, reach_end).
  u32 awaited;
  uptr reach_beg, reach_end;
  Successor *successors;  // The pieces that wait for this one.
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
// The highest segment that overlaps [beg, end), or null.
Segment *LastSegmentIn(uptr beg, uptr end);
inline Piece *OwnerOf(uptr addr) {
  const Segment *segment = LastSegmentIn(addr, addr + 1);
  return segment ? segment->owner : nullptr;
}

// Visits the segments that overlap [beg, end), from the highest down.
template <class Visitor>
void ForEachSegment(uptr beg, uptr end, Visitor visit) {
  while (Segment *segment = LastSegmentIn(beg, end)) {
    end = segment->beg;
    visit(*segment);
  }
}

// Makes a piece from the fields of `description` that come before `references`,
// and makes it the owner of [beg, end). If its free is queued, the result stays
// valid until FinishQueuedFree().
Piece *PutPiece(const Piece &description, uptr beg, uptr end);
void FinishQueuedFree(Piece *piece);
// Takes the range out of all pools. The caller updates its shadow.
void DropSegments(uptr beg, uptr end);
void UnpoisonInPool(uptr beg, uptr end);

void EnterSegment(const Segment &segment);
// Clears the pieces' pointers into the bounds table, when the table is dropped.
void ForgetRecordsOfPieces();

}  // namespace __asan

#endif  // ASAN_PIECE_MAP_H
