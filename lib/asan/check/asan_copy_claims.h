//===-- asan_copy_claims.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Which pending copies write and read each part of pinned memory, and how the
// host is kept from it.
//
// A destination is poisoned. A source cannot be, since the host may read it and
// a report of instrumented code does not return. It gets a checksum instead.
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

// A copy, and bytes of it that the host has used.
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

  // A copy's claim ends that of an earlier one, if it must come after that.
  void Add(PendingCopy *copy, Outcome *outcome);
  void Remove(PendingCopy *copy, Outcome *outcome);
  void Clear(const DeviceBox &box, Outcome *outcome);
  // These follow a change of the copy's state, or of what kernels know.
  void Refresh(const PendingCopy &copy, Outcome *outcome);
  void Refresh(uptr beg, uptr end, Outcome *outcome);
  // Reads no claimed memory, which may be gone.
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
  // Bounds the bytes that are summed again when a claim is split, and tells a
  // report where the change is.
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
