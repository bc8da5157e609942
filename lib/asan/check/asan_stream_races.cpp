//===-- asan_stream_races.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements detect_stream_races, by combining the order of work in streams
// with the claims of copies on memory. One lock covers both, so a wait returns
// only when the poison is gone, whichever thread removes it.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_stream_races.h"

#include "asan/check/asan_stream_race_report.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {

// A host function, or a gate.
struct Barrier : StreamWork {
  bool is_gate;
  bool waits_for_any_stream;
  StreamPoint before;
};

// A set of work, ordered by ticket. Usable when zero-initialized.
template <class Work>
class ByTicket {
 public:
  void Insert(Work *work) {
    rising_.Insert(work->ticket, work);
    falling_.Insert(~work->ticket, work);
  }

  // Does nothing if the work is not in the set.
  void Erase(const Work *work) {
    if (Find(work->ticket) != work)
      return;
    rising_.Erase(work->ticket);
    falling_.Erase(~work->ticket);
  }

  Work *Find(u64 ticket) const {
    Work *work = rising_.Floor(ticket);
    return work && work->ticket == ticket ? work : nullptr;
  }
  Work *First() const { return falling_.Floor(~uptr{0}); }
  Work *Last() const { return rising_.Floor(~uptr{0}); }
  bool HasAnyUpTo(u64 ticket) const { return rising_.Floor(ticket); }

 private:
  AddressMap<Work> rising_, falling_;
};

struct State {
  StreamOrder order;
  CopyClaims claims;
  RecordPool<PendingCopy> copy_pool;
  RecordPool<Barrier> barrier_pool;

  ByTicket<Barrier> unfinished, holding_any_stream;
  // The copies behind a barrier. The host may rely on the barrier to hold them
  // back, even before the stream has reached it. They are checked once all
  // earlier barriers have finished.
  ByTicket<PendingCopy> paused;
};

}  // namespace

static TableMutex mutex;
// Used only while a Transaction exists, except for the lock-free MayOverlap.
static State state;

namespace {

// Holds the lock while it exists. Changed sources that were found meanwhile are
// reported after the lock is released.
class Transaction {
 public:
  Transaction() SANITIZER_NO_THREAD_SAFETY_ANALYSIS { mutex.Lock(); }
  ~Transaction() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
    for (uptr i = 0; i < outcome_.unclaimed.Size(); i++)
      Delete(outcome_.unclaimed[i]);
    mutex.Unlock();
    ReportChangedSources(outcome_.changed_sources);
  }
  Transaction(const Transaction &) = delete;
  Transaction &operator=(const Transaction &) = delete;

  CopyClaims::Outcome *outcome() { return &outcome_; }

  void SetState(PendingCopy *copy, PendingCopy::State new_state) {
    if (copy->state == PendingCopy::kExcused)
      return;
    state.paused.Erase(copy);
    copy->state = new_state;
    state.claims.Refresh(*copy, &outcome_);
  }

  Barrier *QueueBarrier(OrderedStream stream) {
    Barrier *barrier = state.barrier_pool.Allocate();
    barrier->kind = StreamWork::kBarrier;
    state.order.Touch(stream);
    barrier->before = state.order.EndOf(stream.key);
    state.order.Queue(stream, barrier);
    state.unfinished.Insert(barrier);
    return barrier;
  }

  void Finish(Barrier *barrier) {
    state.order.Remove(barrier);
    state.unfinished.Erase(barrier);
    state.holding_any_stream.Erase(barrier);
    state.barrier_pool.Free(barrier);
    PendingCopy *copy;
    while ((copy = state.paused.First()) &&
           !state.unfinished.HasAnyUpTo(copy->ticket))
      SetState(copy, PendingCopy::kWatched);
  }

  void Excuse(const StreamPoint &point) {
    StreamOrder::WorkList found;
    state.order.ListOnce(point, &found);
    if (WaitsForAnyStream(found))
      state.order.ListOnce(Everything(), &found);
    for (uptr i = 0; i < found.Size(); i++)
      if (found[i]->kind == StreamWork::kCopy)
        SetState(static_cast<PendingCopy *>(found[i]), PendingCopy::kExcused);
  }

  void Complete(const StreamPoint &point) {
    StreamOrder::WorkList done;
    state.order.Complete(point, &done);
    if (WaitsForAnyStream(done))
      Excuse(Everything());
    for (uptr i = 0; i < done.Size(); i++)
      if (done[i]->kind == StreamWork::kCopy)
        Release(static_cast<PendingCopy *>(done[i]));
    // Finish the gates last. Otherwise the completed copies behind them would
    // get poison and checksums, only to lose them again.
    for (uptr i = 0; i < done.Size(); i++)
      if (IsGate(done[i]))
        Finish(static_cast<Barrier *>(done[i]));
  }

  static StreamPoint Everything() { return state.order.EndOf(0, ~uptr{0}); }

 private:
  static bool IsGate(const StreamWork *work) {
    return work->kind == StreamWork::kBarrier &&
           static_cast<const Barrier *>(work)->is_gate;
  }

  static bool WaitsForAnyStream(const StreamOrder::WorkList &list) {
    for (uptr i = 0; i < list.Size(); i++)
      if (IsGate(list[i]) &&
          static_cast<const Barrier *>(list[i])->waits_for_any_stream)
        return true;
    return false;
  }

  void Release(PendingCopy *copy) {
    state.paused.Erase(copy);
    state.claims.Remove(copy, &outcome_);
  }

  static void Delete(PendingCopy *copy) {
    state.order.Remove(copy);
    state.paused.Erase(copy);
    state.copy_pool.Free(copy);
  }

  CopyClaims::Outcome outcome_;
};

}  // namespace

StreamPoint EndOfStream(OrderedStream stream) {
  const Transaction transaction;
  // A wait for the null stream is one for the blocking streams too.
  if (!(stream.key & OrderedStream::kLastName))
    state.order.Touch(stream);
  return state.order.EndOf(stream.key);
}

StreamPoint EndOfDevice(int device) {
  const Transaction transaction;
  return state.order.EndOf(
      OrderedStream::KeyOf(device, 0),
      OrderedStream::KeyOf(device, OrderedStream::kLastName));
}

StreamPoint EndOfAllStreams() {
  const Transaction transaction;
  return Transaction::Everything();
}

StreamPoint NextInStream(OrderedStream stream) {
  const Transaction transaction;
  state.order.Touch(stream);
  return state.order.EndOf(stream.key);
}

void QueueWaitFor(OrderedStream stream, const StreamPoint &cause) {
  const Transaction transaction;
  state.order.QueueWaitFor(stream, cause);
}

void NoteWaitFor(const StreamPoint &point) { Transaction().Complete(point); }

void ExcuseCopiesBefore(const StreamPoint &point) {
  Transaction().Excuse(point);
}

void ExpectGpuWrite(const DeviceBox &box) {
  Transaction transaction;
  state.claims.Clear(box, transaction.outcome());
}

void QueueCopy(OrderedStream stream, const PendingCopy &model) {
  Transaction transaction;
  PendingCopy *copy = state.copy_pool.Allocate();
  *copy = model;
  copy->kind = StreamWork::kCopy;
  state.order.Queue(stream, copy);
  u64 last_barrier = state.order.EndOf(stream.key).last_barrier;
  if (const Barrier *gate = state.holding_any_stream.Last())
    last_barrier = Max(last_barrier, gate->ticket);
  if (copy->state == PendingCopy::kWatched &&
      state.unfinished.HasAnyUpTo(last_barrier)) {
    copy->state = PendingCopy::kPaused;
    state.paused.Insert(copy);
  }
  state.claims.Add(copy, transaction.outcome());
}

void QueueGate(OrderedStream stream, Gate gate) {
  Transaction transaction;
  Barrier *barrier = transaction.QueueBarrier(stream);
  barrier->is_gate = true;
  barrier->waits_for_any_stream = gate != Gate::kInStream;
  if (gate == Gate::kHoldingAnyStream)
    state.holding_any_stream.Insert(barrier);
}

u64 QueueHostFunction(OrderedStream stream) {
  return Transaction().QueueBarrier(stream)->ticket;
}

void BeginHostFunction(u64 number) {
  Transaction transaction;
  if (Barrier *barrier = state.unfinished.Find(number))
    transaction.Complete(barrier->before);
}

void EndHostFunction(u64 number) {
  Transaction transaction;
  if (Barrier *barrier = state.unfinished.Find(number))
    transaction.Finish(barrier);
}

// The region is marked under the lock, so that another thread cannot see the
// mark and launch its kernel before the poison and checksums are removed.
void NoteKnownToKernels(const PinnedRegion &region) {
  Transaction transaction;
  if (MakeKnownToKernels(region.beg))
    state.claims.Refresh(region.beg, region.end, transaction.outcome());
}

void NoteAllKnownToKernels() {
  Transaction transaction;
  if (MakeAllKnownToKernels())
    state.claims.Refresh(0, ~uptr{0}, transaction.outcome());
}

bool FindStreamRace(uptr beg, uptr size, CopyClaims::Use use,
                    StreamRace *race) {
  if (!state.claims.MayOverlap(beg, beg + size))
    return false;
  const Transaction transaction;
  return state.claims.FindConflict(beg, beg + size, use, race);
}

bool TakeStreamRace(uptr beg, uptr size, CopyClaims::Use use,
                    StreamRace *race) {
  if (!state.claims.MayOverlap(beg, beg + size))
    return false;
  Transaction transaction;
  PendingCopy *copy = state.claims.FindConflict(beg, beg + size, use, race);
  if (copy)
    transaction.SetState(copy, PendingCopy::kExcused);
  return copy;
}

void ForgetPinnedMemory(uptr beg, uptr end) {
  for (PinnedRegion region; FindPinnedRegion(beg, end, &region);) {
    Transaction transaction;
    const uptr size = region.end - region.beg;
    state.claims.Clear({region.beg, size, 1, 1, size, 0},
                       transaction.outcome());
    RemovePinnedRegion(region.beg);
  }
}

void ForgetStreamRaces() {
  Transaction transaction;
  state.claims.DropGuards();
  for (PinnedRegion region; FindPinnedRegion(0, ~uptr{0}, &region);)
    RemovePinnedRegion(region.beg);
  transaction.Complete(Transaction::Everything());
  while (Barrier *barrier = state.unfinished.First())
    transaction.Finish(barrier);
}

}  // namespace __asan
