//===-- asan_copy_claims.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks which pending copies write and read each part of pinned memory, and
// detects the host's use of those parts. A claim is one range of bytes, with
// the copies that use it.
//
// A destination is poisoned. A source cannot be poisoned, because the host may
// legally read it, and instrumented code cannot continue after it has hit
// poison. A source gets a checksum instead.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_COPY_CLAIMS_H
#define ASAN_COPY_CLAIMS_H

#include "asan/check/asan_device_range.h"
#include "asan/check/asan_stream_order.h"
#include "asan/report/asan_finding.h"

namespace __asan {

struct PendingCopy : StreamWork {
  enum State : u8 {
    kWatched,
    kPaused,   // It is behind a barrier that has yet to finish.
    kExcused,  // The program may know of its end in a way that we cannot see.
  };

  State state;
  ThreadAndStack caller, graph_node_origin;
  DeviceBox dst, src;  // Absent unless pinned.
  uptr claim_count;
};

// A pending copy, and the range of its bytes that the host has used.
struct StreamRace {
  CopyFacts copy;
  uptr beg, end;
};

// Usable when zero-initialized. Not thread-safe.
class CopyClaims {
 public:
  // What the caller has yet to deal with.
  struct Outcome {
    Vector<StreamRace> changed_sources;
    Vector<PendingCopy *> unclaimed;  // These have lost their last claim.
  };

  // A new copy replaces an earlier one in a claim if it must come after that
  // one.
  void Add(PendingCopy *copy, Outcome *outcome);
  void Remove(PendingCopy *copy, Outcome *outcome);
  void Clear(const DeviceBox &box, Outcome *outcome);
  // Call these after a copy's state has changed, or after kernels have been
  // given a pointer to the range.
  void Refresh(const PendingCopy &copy, Outcome *outcome);
  void Refresh(uptr beg, uptr end, Outcome *outcome);
  // Removes all poison and checksums. It does not read the claimed memory,
  // which may already be unmapped.
  void DropGuards();

  enum Use : u8 { kRead, kWrite, kFree };
  // The copy whose claim forbids that use of the range, or null.
  PendingCopy *FindConflict(uptr beg, uptr end, Use use,
                            StreamRace *race) const;

  // Lock-free. False only if no claim overlaps the range.
  bool MayOverlap(uptr beg, uptr end) const {
    return beg < atomic_load_relaxed(&hull_end_) &&
           end > atomic_load_relaxed(&hull_beg_);
  }

 private:
  // Limits how many bytes are summed again when a claim is split, and lets a
  // report say roughly where the change is.
  static constexpr uptr kMaxClaimSize = 16 << 10;
  static constexpr uptr kMaxReaders = 4;

  enum Guard : u8 { kNoGuard, kPoison, kChecksum };

  // Claims do not overlap.
  struct Claim {
    uptr beg, end;
    PendingCopy *writer;
    PendingCopy
        *readers[kMaxReaders];  // Of different streams. Any may be null.
    Guard guard;
    u64 checksum;
  };

  template <class Visitor>
  void ForEachClaim(uptr beg, uptr end, Visitor visit) const;
  template <class Visitor>
  void ForEachClaimOf(const PendingCopy &copy, Visitor visit) const;
  void Cover(uptr beg, uptr end, Outcome *outcome);
  void SplitAt(uptr addr, Outcome *outcome);
  Claim *NewClaim(uptr beg, uptr end);
  void Settle(Claim *claim, Outcome *outcome);
  static PendingCopy *WatchedReader(const Claim &claim);
  static Guard GuardFor(const Claim &claim);
  static void Unguard(Claim *claim, Outcome *outcome);

  AddressMap<Claim> claims_;
  RecordPool<Claim> pool_;
  atomic_uintptr_t hull_beg_, hull_end_;
};

}  // namespace __asan

#endif  // ASAN_COPY_CLAIMS_H
