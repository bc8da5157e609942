//===-- asan_pieces.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks the calls with which the program declares its own pools, and records
// their slabs and pieces in the piece map.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_pieces.h"

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_piece_map.h"
#include "sanitizer_common/sanitizer_address_map.h"

namespace __asan {

using Registry = AsanDeviceAllocator::Registry;

namespace {
// Empty pieces may share their address with each other, and with another piece.
// They are only counted, so that freeing them is not an error.
struct EmptyPieces {
  uptr address;
  uptr count;
};
}  // namespace

static AddressMap<EmptyPieces> empty_pieces;
static RecordPool<EmptyPieces> empty_records;

static EmptyPieces *LastEmptyPiecesIn(uptr first, uptr last) {
  EmptyPieces *found = empty_pieces.Floor(last);
  return found && found->address >= first ? found : nullptr;
}

static void AddEmptyPiece(uptr address) {
  EmptyPieces *pieces = LastEmptyPiecesIn(address, address);
  if (!pieces) {
    pieces = empty_records.Allocate();
    pieces->address = address;
    empty_pieces.Insert(address, pieces);
  }
  pieces->count++;
}

static void Erase(EmptyPieces *pieces) {
  empty_pieces.Erase(pieces->address);
  empty_records.Free(pieces);
}

static void EraseEmptyPieces(uptr beg, uptr end) {
  while (EmptyPieces *pieces = LastEmptyPiecesIn(beg, end - 1)) Erase(pieces);
}

static void EndPools(uptr beg, uptr end) {
  DropSegments(beg, end);
  EraseEmptyPieces(beg, end);
}

static DeviceBlock AsBlock(const Registry &registry, const Piece &piece) {
  static constexpr DeviceBlock::State kStates[] = {
      DeviceBlock::kLive, DeviceBlock::kLive, DeviceBlock::kFreeCalled,
      DeviceBlock::kReleased};
  DeviceBlock block = {};
  const DeviceBlock *around = registry.Find(piece.beg);
  block.source.device = around ? around->source.device : kUnknownDevice;
  block.beg = piece.beg;
  block.size = piece.end - piece.beg;
  block.state = kStates[piece.state];
  block.tool_kind =
      static_cast<u8>(piece.state == Piece::kSlab ? DeviceBlockKind::kSlab
                                                  : DeviceBlockKind::kPiece);
  SetStreamOfFree(&block, piece.stream_of_free);
  InitDeviceChunk(&block, piece.allocation, /*may_leak=*/false);
  if (block.FreeWasCalled())
    EndDeviceChunk(&block, piece.free, block.IsFreed());
  return block;
}

// Makes a verdict that describes `piece` or, if that is null, the block at
// `addr`.
static PoolVerdict Refuse(const Registry &registry, PoolMisuse misuse,
                          uptr addr, const Piece *piece) {
  if (piece)
    return {misuse, addr, true, AsBlock(registry, *piece)};
  const DeviceBlock *block = registry.Find(addr);
  return {misuse, addr, block != nullptr, block ? *block : DeviceBlock{}};
}

// The highest segment in the range whose owner `is_fine` rejects, or null.
template <class Predicate>
static const Segment *FindObstacle(uptr beg, uptr end, Predicate is_fine) {
  const Segment *segment;
  while ((segment = LastSegmentIn(beg, end)) && is_fine(*segment->owner))
    end = segment->beg;
  return segment;
}

static uptr EndOf(uptr beg, uptr size) {
  return beg + size < beg ? ~uptr{0} : beg + size;
}

PoolVerdict AddSlab(uptr beg, uptr size, ThreadAndStack call, bool is_checked) {
  return GetDeviceAllocator().WithLock([&](const Registry &registry) {
    const uptr end = EndOf(beg, size);
    if (!beg || !size)
      return Refuse(registry, PoolMisuse::kSlabIsEmpty, beg, nullptr);
    Piece slab = {};
    slab.beg = beg;
    slab.end = end;
    slab.allocation = call;
    slab.state = Piece::kSlab;
    slab.is_checked = is_checked;
    Piece *around = OwnerOf(beg);
    const DeviceBlock *block = registry.Find(beg);
    if (around && around->state == Piece::kLive) {
      if (around->Contains(beg, end)) {
        slab.parent = around;
        slab.is_checked = around->is_checked;
      } else if (around->is_checked) {
        return Refuse(registry, PoolMisuse::kSlabLeavesPiece, around->end,
                      around);
      }
    } else if (is_checked && (!block || block->FreeWasCalled() ||
                              !block->Contains(beg) || end > block->End())) {
      const bool starts_well =
          block && !block->FreeWasCalled() && block->Contains(beg);
      PoolVerdict verdict =
          Refuse(registry, PoolMisuse::kSlabLeavesBlock, beg, nullptr);
      verdict.address = starts_well ? block->End() : beg;
      return verdict;
    }
    // We do not see unchecked memory being freed, so its slabs may be stale,
    // and a new slab may overlap them.
    if (const Segment *other = FindObstacle(beg, end, [&](const Piece &owner) {
          // RemoveSlab() gives a slab's bytes to a copy of the enclosing piece,
          // so that piece is recognized by its parent.
          return !owner.is_checked ||
                 (slab.parent && owner.state == Piece::kLive &&
                  owner.parent == slab.parent->parent);
        }))
      return Refuse(registry, PoolMisuse::kSlabOverlaps, Max(beg, other->beg),
                    other->owner);
    PutPiece(slab, beg, end);
    return PoolVerdict{};
  });
}

// The innermost piece or slab that starts at `beg` and has this state.
static Piece *FindStartingAt(uptr beg, Piece::State state) {
  Piece *piece = OwnerOf(beg);
  while (piece && (piece->beg != beg || piece->state != state))
    piece = piece->parent;
  return piece;
}

// Misuse of a slab that is not checked is ignored.
static PoolVerdict RefuseAt(const Registry &registry, PoolMisuse misuse,
                            uptr addr) {
  const Piece *owner = OwnerOf(addr);
  return owner && !owner->is_checked ? PoolVerdict{}
                                     : Refuse(registry, misuse, addr, owner);
}

PoolVerdict RemoveSlab(uptr beg) {
  return GetDeviceAllocator().WithLock([&](const Registry &registry) {
    const Piece *slab = FindStartingAt(beg, Piece::kSlab);
    if (!slab)
      return RefuseAt(registry, PoolMisuse::kNoSuchSlab, beg);
    const uptr end = slab->end;
    if (slab->parent) {
      EraseEmptyPieces(beg, end);
      PutPiece(*slab->parent, beg, end);
    } else {
      if (slab->is_checked)
        UnpoisonInPool(beg, end);
      EndPools(beg, end);
    }
    return PoolVerdict{};
  });
}

PoolVerdict AllocatePiece(uptr beg, uptr size, ThreadAndStack call,
                          bool may_leak) {
  return GetDeviceAllocator().WithLock([&](const Registry &registry) {
    if (!size) {
      AddEmptyPiece(beg);
      return PoolVerdict{};
    }
    Piece *owner = OwnerOf(beg);
    if (!owner)
      return Refuse(registry, PoolMisuse::kPieceInNoSlab, beg, nullptr);
    Piece piece = {};
    piece.beg = beg;
    piece.end = EndOf(beg, size);
    piece.parent = owner->state == Piece::kSlab ? owner : owner->parent;
    piece.allocation = call;
    piece.state = Piece::kLive;
    piece.is_checked = owner->is_checked;
    piece.may_leak = may_leak && piece.is_checked;
    const Piece *slab = piece.parent;
    if (!slab->Contains(beg, piece.end))
      return piece.is_checked ? Refuse(registry, PoolMisuse::kPieceLeavesSlab,
                                       slab->end, slab)
                              : PoolVerdict{};
    const Segment *other = FindObstacle(beg, piece.end, [&](const Piece &old) {
      return &old == slab || (old.parent == slab &&
                              (old.state != Piece::kLive || old.may_be_freed));
    });
    if (other && piece.is_checked)
      return Refuse(registry, PoolMisuse::kPieceOverlaps, Max(beg, other->beg),
                    other->owner);
    // If a piece marked may_be_freed is overwritten, the ambiguous free was
    // meant for that piece, so the empty piece at its address is still
    // allocated.
    ForEachSegment(beg, piece.end, [](const Segment &old) {
      if (old.owner->state == Piece::kLive && old.owner->may_be_freed)
        AddEmptyPiece(old.owner->beg);
    });
    PutPiece(piece, beg, piece.end);
    return PoolVerdict{};
  });
}

PoolVerdict FreePiece(uptr beg, ThreadAndStack call, StreamId stream,
                      uptr *ticket) {
  *ticket = 0;
  return GetDeviceAllocator().WithLock([&](const Registry &registry) {
    Piece *live = FindStartingAt(beg, Piece::kLive);
    if (EmptyPieces *empty = LastEmptyPiecesIn(beg, beg)) {
      if (!--empty->count)
        Erase(empty);
      if (live) {
        live->may_be_freed = true;
        live->may_leak = false;
      }
      return PoolVerdict{};
    }
    if (!live)
      return RefuseAt(registry, PoolMisuse::kBadFree, beg);
    const bool is_queued = stream != StreamId::kNone && live->is_checked;
    Piece freed = *live;
    freed.free = call;
    freed.stream_of_free = stream;
    freed.state = is_queued ? Piece::kFreeQueued : Piece::kFreed;
    const Piece *made = PutPiece(freed, freed.beg, freed.end);
    if (is_queued)
      *ticket = reinterpret_cast<uptr>(made);
    return PoolVerdict{};
  });
}

void FinishPieceFree(uptr ticket) {
  WithAllocatorLock(
      [&] { FinishQueuedFree(reinterpret_cast<Piece *>(ticket)); });
}

bool FindInPools(uptr addr, DeviceBlock *block, bool with_earlier_uses) {
  return HasSegments() &&
         GetDeviceAllocator().WithLock([&](const Registry &registry) {
           const Piece *owner = OwnerOf(addr);
           if (!owner || !owner->is_checked)
             return false;
           Piece piece = *owner;
           if (with_earlier_uses && piece.awaited) {
             piece.beg = piece.reach_beg;
             piece.end = piece.reach_end;
             piece.state = Piece::kLive;
           }
           *block = AsBlock(registry, piece);
           return true;
         });
}

bool FindNearestPiece(uptr addr, DeviceBlock *block) {
  return HasSegments() &&
         GetDeviceAllocator().WithLock([&](const Registry &registry) {
           const Segment *segment = LastSegmentIn(addr, addr + 1);
           if (!segment || !segment->owner->is_checked)
             return false;
           const Piece *nearest = segment->owner;
           if (nearest->state == Piece::kSlab) {
             const auto piece_at = [&](uptr edge) {
               const Piece *piece = OwnerOf(edge);
               return piece && piece->parent == segment->owner ? piece
                                                               : nullptr;
             };
             const Piece *below = piece_at(segment->beg - 1);
             const Piece *above = piece_at(segment->end);
             if (below && (!above || addr - segment->beg < segment->end - addr))
               nearest = below;
             else if (above)
               nearest = above;
           }
           *block = AsBlock(registry, *nearest);
           return true;
         });
}

bool HasOnlyOneUse(uptr addr) {
  return WithAllocatorLock([&] {
    const Piece *owner = OwnerOf(addr);
    return owner && owner->is_checked && !owner->awaited;
  });
}

// A piece may have several segments, or none if it holds slabs. So it is listed
// at the segment that has its first byte, which may belong to a descendant.
void ListLeakedPieces(InternalMmapVector<DeviceBlock> *pieces) {
  GetDeviceAllocator().WithLock([&](const Registry &registry) {
    ForEachSegment(0, ~uptr{0}, [&](const Segment &segment) {
      for (const Piece *piece = segment.owner; piece; piece = piece->parent)
        if (piece->state == Piece::kLive && piece->may_leak &&
            piece->beg == segment.beg)
          pieces->push_back(AsBlock(registry, *piece));
    });
  });
}

void StopCheckingPools() {
  WithAllocatorLock([] {
    ForEachSegment(0, ~uptr{0}, [](const Segment &segment) {
      for (Piece *piece = segment.owner; piece; piece = piece->parent)
        piece->is_checked = false;
    });
  });
}

bool HasOwnPools() { return HasSegments(); }

void EndPoolsIn(const DeviceBlock &block) {
  if (UNLIKELY(HasSegments()))
    EndPools(block.RealBeg(), block.RealEnd());
}

BoundsShortage EnterPiecesBelow(uptr *limit) {
  while (const Segment *segment = LastSegmentIn(0, *limit)) {
    const BoundsShortage shortage = FindShortageForPieces(1);
    if (shortage != BoundsShortage::kNothing)
      return shortage;
    EnterSegment(*segment);
    *limit = segment->beg;
  }
  return BoundsShortage::kNothing;
}

}  // namespace __asan
