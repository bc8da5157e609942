//===-- asan_piece_map.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Maps each byte of the program's pools to the piece or slab that owns it, and
// keeps the shadow and the bounds table in step with that map.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_piece_map.h"

#include "asan/asan_flags.h"
#include "asan/asan_poisoning.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_record_pool.h"

namespace __asan {

static constexpr uptr kGranule = ASAN_SHADOW_GRANULARITY;

static AddressMap<Segment> segments;
static atomic_uintptr_t segment_count;
static RecordPool<Segment> segment_records;
static RecordPool<Piece> piece_records;
static RecordPool<Piece::Successor> successor_records;

bool HasSegments() { return atomic_load_relaxed(&segment_count); }

Segment *LastSegmentIn(uptr beg, uptr end) {
  Segment *segment = beg < end ? segments.Floor(end - 1) : nullptr;
  return segment && segment->end > beg ? segment : nullptr;
}

static void Release(Piece *piece) {
  while (piece && !--piece->references) {
    Piece *parent = piece->parent;
    piece_records.Free(piece);
    piece = parent;
  }
}

static void AddSegment(uptr beg, uptr end, Piece *owner) {
  Segment *segment = segment_records.Allocate();
  *segment = {beg, end, owner};
  segments.Insert(beg, segment);
  atomic_fetch_add(&segment_count, 1, memory_order_relaxed);
  owner->references += !owner->segments++;
}

// Takes [beg, end) out of the segment, which may leave a remainder on each
// side.
static void Cut(Segment *segment, uptr beg, uptr end) {
  Piece *owner = segment->owner;
  if (segment->end > end)
    AddSegment(end, segment->end, owner);
  if (segment->beg < beg) {
    segment->end = beg;
    return;
  }
  segments.Erase(segment->beg);
  segment_records.Free(segment);
  atomic_fetch_sub(&segment_count, 1, memory_order_relaxed);
  if (--owner->segments)
    return;
  if (owner->bounds)
    FreeBoundsRecord(owner->bounds);
  owner->bounds = nullptr;
  Release(owner);
}

static bool IsInUse(const Piece &piece) {
  return piece.state == Piece::kLive || piece.awaited;
}

static PieceBounds BoundsOf(const Piece &piece) {
  if (IsInUse(piece))
    return {piece.reach_beg, piece.reach_end, PieceBounds::kAllowed};
  return {
      piece.beg, piece.end,
      piece.state == Piece::kSlab ? PieceBounds::kVacant : PieceBounds::kFreed};
}

// The shadow can only describe a granule whose usable bytes come first, and
// pieces may share a granule. So UnpoisonInPool() and Poison() may leave bad
// bytes unpoisoned, but never poison usable ones.

static u8 &ShadowOf(uptr addr) {
  return *reinterpret_cast<u8 *>(MemToShadow(addr));
}

static uptr GoodBytesOf(uptr granule) {
  const u8 shadow = ShadowOf(granule);
  return !shadow ? kGranule : shadow < kGranule ? shadow : 0;
}

void UnpoisonInPool(uptr beg, uptr end) {
  const uptr first = RoundDownTo(beg, kGranule);
  const uptr last = RoundDownTo(end, kGranule);
  if (first < last)
    PoisonGpuShadow(first, last - first, 0);
  if (end != last && GoodBytesOf(last) < end - last)
    ShadowOf(last) = end - last;
  ClearPoisonOfPiece(beg, end);
}

// The shadow of a huge range would take much memory, so only its start is
// poisoned. The checks of copies and the bounds checks do not need the poison.
static void Poison(uptr beg, uptr end, u8 magic) {
  constexpr uptr kLongest = 16 << 20;
  if (!CanPoisonGpuMemory())
    return;
  end = Min(end, beg + kLongest);
  const uptr first = RoundDownTo(beg, kGranule);
  const uptr whole = RoundUpTo(beg, kGranule);
  const uptr last = RoundDownTo(end, kGranule);
  if (first != beg && first + GoodBytesOf(first) > beg &&
      first + GoodBytesOf(first) <= end)
    ShadowOf(first) = beg - first;
  if (whole < last)
    PoisonGpuShadow(whole, last - whole, magic);
  if (whole <= last && last != end && last + GoodBytesOf(last) <= end)
    ShadowOf(last) = magic;
}

static void Poison(const Piece &owner, uptr beg, uptr end) {
  Poison(beg, end,
         owner.state == Piece::kSlab ? kAsanHeapLeftRedzoneMagic
                                     : kAsanHeapFreeMagic);
}

// Poisons the bytes right after a live piece. They may have no poison yet,
// since only the start of a huge slab or freed piece is poisoned.
static void PoisonBehind(uptr end) {
  const Segment *next = LastSegmentIn(end, end + 1);
  if (next && next->owner->is_checked && !IsInUse(*next->owner))
    Poison(*next->owner, end, Min(next->end, end + 8 * kGranule));
}

void EnterSegment(const Segment &segment) {
  Piece *owner = segment.owner;
  if (owner->is_checked)
    EnterPiece(&owner->bounds, BoundsOf(*owner), segment.beg, segment.end);
}

static void Await(Piece *earlier, Piece *piece) {
  if (earlier->successors && earlier->successors->piece == piece)
    return;
  Piece::Successor *successor = successor_records.Allocate();
  *successor = {piece, earlier->successors};
  earlier->successors = successor;
  piece->awaited++;
  piece->reach_beg = Min(piece->reach_beg, earlier->reach_beg);
  piece->reach_end = Max(piece->reach_end, earlier->reach_end);
}

Piece *PutPiece(const Piece &description, uptr beg, uptr end) {
  Piece *piece = piece_records.Allocate();
  internal_memcpy(piece, &description, __builtin_offsetof(Piece, references));
  piece->reach_beg = piece->beg;
  piece->reach_end = piece->end;
  piece->awaited = piece->state == Piece::kFreeQueued;
  if (piece->parent)
    piece->parent->references++;
  ForEachSegment(beg, end, [&](const Segment &segment) {
    if (segment.owner->awaited)
      Await(segment.owner, piece);
  });
  piece->references = piece->awaited != 0;
  // Kernels may be running, so point the table to the new record before any old
  // record is freed.
  if (piece->is_checked && IsInUse(*piece))
    UnpoisonInPool(beg, end);
  EnterSegment({beg, end, piece});
  ForEachSegment(beg, end, [&](Segment &old) { Cut(&old, beg, end); });
  AddSegment(beg, end, piece);
  if (piece->is_checked && piece->state == Piece::kLive)
    PoisonBehind(end);
  else if (piece->is_checked && !IsInUse(*piece))
    Poison(*piece, beg, end);
  return piece;
}

// Called once no queued work can use the piece's bytes as part of an earlier
// piece. From then on only its own bounds apply.
static void Settle(Piece *piece) {
  piece->reach_beg = piece->beg;
  piece->reach_end = piece->end;
  if (piece->bounds)
    DescribePiece(piece->bounds, BoundsOf(*piece));
  if (piece->segments && piece->is_checked && !IsInUse(*piece))
    ForEachSegment(piece->beg, piece->end, [&](const Segment &segment) {
      if (segment.owner == piece)
        Poison(*piece, segment.beg, segment.end);
    });
}

void FinishQueuedFree(Piece *piece) {
  piece->state = Piece::kFreed;
  // A work list of the pieces that have one free fewer to wait for.
  Piece::Successor *work = successor_records.Allocate();
  work->piece = piece;
  while (Piece::Successor *done = work) {
    work = done->next;
    piece = done->piece;
    successor_records.Free(done);
    const u32 own_frees = piece->state == Piece::kFreeQueued;
    if (--piece->awaited <= own_frees)
      Settle(piece);
    if (piece->awaited)
      continue;
    while (Piece::Successor *successor = piece->successors) {
      piece->successors = successor->next;
      successor->next = work;
      work = successor;
    }
    Release(piece);
  }
}

void DropSegments(uptr beg, uptr end) {
  ForEachSegment(beg, end, [&](Segment &old) {
    if (old.owner->bounds)
      EnterPiece(nullptr, {}, Max(old.beg, beg), Min(old.end, end));
    Cut(&old, beg, end);
  });
}

void ForgetRecordsOfPieces() {
  segments.ForEach([](Segment *segment) { segment->owner->bounds = nullptr; });
}

}  // namespace __asan
