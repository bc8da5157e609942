//===-- asan_copy_claims.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the claims of pending copies, and their poison and checksums.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_copy_claims.h"

#include "asan/check/asan_pinned_regions.h"
#include "asan/core/asan_copy_shadow.h"
#include "asan/kernel/asan_kernel_reach.h"
#include "sanitizer_common/sanitizer_hash.h"

namespace __asan {

static u64 ChecksumOf(uptr beg, uptr end) {
  MurMur2Hash64Builder hash;
  for (; end - beg >= sizeof(u64); beg += sizeof(u64)) {
    u64 word;
    __builtin_memcpy(&word, reinterpret_cast<void *>(beg), sizeof(word));
    hash.add(word);
  }
  for (; beg < end; beg++) hash.add(*reinterpret_cast<u8 *>(beg));
  return hash.get();
}

// Visits the bytes of the box, without the padding between its rows.
template <class Visitor>
static void ForEachRange(const DeviceBox &box, Visitor visit) {
  if (!box.IsWellFormed())
    return;
  if (box.End() - box.beg == box.RowCount() * box.width)
    return visit(box.beg, box.End());
  for (uptr i = 0; i < box.RowCount(); i++)
    visit(box.Row(i), box.Row(i) + box.width);
}

static StreamRace Describe(const PendingCopy &copy, bool is_source, uptr beg,
                           uptr end) {
  const DeviceBox &box = is_source ? copy.src : copy.dst;
  return {{is_source, box.beg, box.End() - box.beg, copy.caller,
           copy.graph_node_origin},
          beg,
          end};
}

static void SetOwner(PendingCopy **slot, PendingCopy *copy,
                     CopyClaims::Outcome *outcome) {
  if (copy)
    copy->claim_count++;
  if (*slot && !--(*slot)->claim_count)
    outcome->unclaimed.PushBack(*slot);
  *slot = copy;
}

// Visits the claims that overlap the range, from the last to the first. `visit`
// may erase the claim.
template <class Visitor>
void CopyClaims::ForEachClaim(uptr beg, uptr end, Visitor visit) const {
  while (end > beg) {
    Claim *claim = claims_.Floor(end - 1);
    if (!claim || claim->end <= beg)
      return;
    end = claim->beg;
    visit(claim);
  }
}

// Visits the claims in the copy's ranges. Some of them may belong to other
// copies by now.
template <class Visitor>
void CopyClaims::ForEachClaimOf(const PendingCopy &copy, Visitor visit) const {
  const auto each = [&](uptr beg, uptr end) { ForEachClaim(beg, end, visit); };
  ForEachRange(copy.dst, each);
  ForEachRange(copy.src, each);
}

PendingCopy *CopyClaims::WatchedReader(const Claim &claim) {
  for (PendingCopy *reader : claim.readers)
    if (reader && reader->state == PendingCopy::kWatched)
      return reader;
  return nullptr;
}

// Neither poison nor a checksum can tell the host from a kernel that uses the
// memory in stream order. So a guard is used only where no kernel can trigger
// it.
CopyClaims::Guard CopyClaims::GuardFor(const Claim &claim) {
  PinnedRegion region;
  if (!FindPinnedRegion(claim.beg, &region))
    return kNoGuard;
  if (!claim.writer)
    return WatchedReader(claim) && !region.is_known_to_kernels ? kChecksum
                                                               : kNoGuard;
  return claim.writer->state == PendingCopy::kWatched &&
                 !KernelsMayMeetPoisonAt(claim.beg, region.is_known_to_kernels)
             ? kPoison
             : kNoGuard;
}

// Removes the claim's guard, and records a race if its checksum has changed.
// Call it before the claim's copies change, so that the right copy is named.
void CopyClaims::Unguard(Claim *claim, Outcome *outcome) {
  if (claim->guard == kPoison)
    LiftCopyPoison(claim->beg, claim->end);
  if (claim->guard == kChecksum &&
      ChecksumOf(claim->beg, claim->end) != claim->checksum) {
    // The reader for which the checksum was taken may just have left the state
    // kWatched. In that case, name any reader.
    const PendingCopy *blamed = WatchedReader(*claim);
    for (const PendingCopy *reader : claim->readers)
      blamed = blamed ? blamed : reader;
    outcome->changed_sources.PushBack(
        Describe(*blamed, /*is_source=*/true, claim->beg, claim->end));
  }
  claim->guard = kNoGuard;
}

// Gives the claim the guard that it needs, or erases it if it has no copy.
void CopyClaims::Settle(Claim *claim, Outcome *outcome) {
  const Guard guard = GuardFor(*claim);
  if (guard != claim->guard) {
    Unguard(claim, outcome);
    claim->guard = guard;
    if (guard == kPoison)
      AddCopyPoison(claim->beg, claim->end);
    if (guard == kChecksum)
      claim->checksum = ChecksumOf(claim->beg, claim->end);
  }
  bool has_copy = claim->writer;
  for (const PendingCopy *reader : claim->readers) has_copy |= !!reader;
  if (has_copy)
    return;
  claims_.Erase(claim->beg);
  pool_.Free(claim);
  if (!claims_.Floor(~uptr{0}))
    atomic_store_relaxed(&hull_end_, 0);
}

CopyClaims::Claim *CopyClaims::NewClaim(uptr beg, uptr end) {
  const uptr hull_end = atomic_load_relaxed(&hull_end_);
  if (!hull_end || beg < atomic_load_relaxed(&hull_beg_))
    atomic_store_relaxed(&hull_beg_, beg);
  atomic_store_relaxed(&hull_end_, Max(hull_end, end));
  Claim *claim = pool_.Allocate();
  claim->beg = beg;
  claim->end = end;
  claims_.Insert(beg, claim);
  return claim;
}

void CopyClaims::SplitAt(uptr addr, Outcome *outcome) {
  Claim *low = claims_.Floor(addr);
  if (!low || low->beg == addr || low->end <= addr)
    return;
  Unguard(low, outcome);
  Claim *high = NewClaim(addr, low->end);
  low->end = addr;
  SetOwner(&high->writer, low->writer, outcome);
  for (uptr i = 0; i < kMaxReaders; i++)
    SetOwner(&high->readers[i], low->readers[i], outcome);
  Settle(low, outcome);
  Settle(high, outcome);
}

// Splits and adds claims until the range consists of whole claims.
void CopyClaims::Cover(uptr beg, uptr end, Outcome *outcome) {
  SplitAt(beg, outcome);
  SplitAt(end, outcome);
  while (end > beg) {
    const Claim *below = claims_.Floor(end - 1);
    if (!below || below->end < end)
      below = NewClaim(Max(Max(beg, below ? below->end : 0),
                           RoundDownTo(end - 1, kMaxClaimSize)),
                       end);
    end = below->beg;
  }
}

void CopyClaims::Clear(const DeviceBox &box, Outcome *outcome) {
  ForEachRange(box, [&](uptr beg, uptr end) {
    SplitAt(beg, outcome);
    SplitAt(end, outcome);
    ForEachClaim(beg, end, [&](Claim *claim) {
      Unguard(claim, outcome);
      SetOwner(&claim->writer, nullptr, outcome);
      for (PendingCopy *&reader : claim->readers)
        SetOwner(&reader, nullptr, outcome);
      Settle(claim, outcome);
    });
  });
}

void CopyClaims::Add(PendingCopy *copy, Outcome *outcome) {
  ForEachRange(copy->dst, [&](uptr beg, uptr end) {
    Cover(beg, end, outcome);
    ForEachClaim(beg, end, [&](Claim *claim) {
      SetOwner(&claim->writer, copy, outcome);
      Settle(claim, outcome);
    });
  });
  ForEachRange(copy->src, [&](uptr beg, uptr end) {
    Cover(beg, end, outcome);
    ForEachClaim(beg, end, [&](Claim *claim) {
      if (claim->guard == kChecksum)
        Unguard(claim, outcome);
      // The copy replaces the reader from its own stream. Failing that, it
      // takes a free slot, or else the last slot.
      PendingCopy **slot = &claim->readers[kMaxReaders - 1];
      for (PendingCopy *&reader : claim->readers) {
        if (reader && reader->stream == copy->stream) {
          slot = &reader;
          break;
        }
        if (!reader)
          slot = &reader;
      }
      SetOwner(slot, copy, outcome);
      Settle(claim, outcome);
    });
  });
}

void CopyClaims::Remove(PendingCopy *copy, Outcome *outcome) {
  ForEachClaimOf(*copy, [&](Claim *claim) {
    if (claim->writer == copy)
      SetOwner(&claim->writer, nullptr, outcome);
    for (PendingCopy *&reader : claim->readers) {
      if (reader != copy)
        continue;
      if (claim->guard == kChecksum)
        Unguard(claim, outcome);
      SetOwner(&reader, nullptr, outcome);
    }
    Settle(claim, outcome);
  });
}

void CopyClaims::Refresh(const PendingCopy &copy, Outcome *outcome) {
  ForEachClaimOf(copy, [&](Claim *claim) { Settle(claim, outcome); });
}

void CopyClaims::Refresh(uptr beg, uptr end, Outcome *outcome) {
  ForEachClaim(beg, end, [&](Claim *claim) { Settle(claim, outcome); });
}

void CopyClaims::DropGuards() {
  claims_.ForEach([](Claim *claim) {
    if (claim->guard == kPoison)
      LiftCopyPoison(claim->beg, claim->end);
    claim->guard = kNoGuard;
  });
}

PendingCopy *CopyClaims::FindConflict(uptr beg, uptr end, Use use,
                                      StreamRace *race) const {
  PendingCopy *found = nullptr;
  ForEachClaim(beg, end, [&](const Claim *claim) {
    const auto consider = [&](PendingCopy *copy, bool is_source) {
      // While a barrier holds a copy back, the host may use the copy's memory,
      // but must not free it.
      if (!copy || copy->state == PendingCopy::kExcused ||
          (copy->state == PendingCopy::kPaused && use != kFree))
        return;
      found = copy;
      *race = Describe(*copy, is_source, Max(beg, claim->beg),
                       Min(end, claim->end));
    };
    if (use != kRead)
      for (PendingCopy *reader : claim->readers)
        consider(reader, /*is_source=*/true);
    consider(claim->writer, /*is_source=*/false);
  });
  return found;
}

}  // namespace __asan
