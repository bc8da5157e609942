//===-- asan_hip_queued_frees.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps a queue of pending frees for each stream, and lets each free take
// effect once its stream is known to have reached it.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_queued_frees.h"

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_open_captures.h"
#include "asan/core/asan_stream_id.h"
#include "asan/core/asan_stream_marker.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_null_stream.h"
#include "asan/hip/asan_hip_stream_gate.h"

namespace __asan {

namespace {
struct Entry {
  uptr key;  // Its number among the frees of all streams.
  StreamId stream;
  QueuedFree free;
  // The number of a launch in the null stream that must also end before the
  // free takes effect. A query of the free's own stream, or a wait for it, does
  // not cover that launch.
  u64 null_launch;
  Entry *next;
};

// A stream's pending frees. The record is erased when the queue gets empty.
struct Queue {
  uptr key;  // A StreamId.
  int device;
  u64 gated;  // The number of the last free that has a gate behind it.
  Entry *first, *last;
};

// An event of ours behind a free, which has not been seen to complete yet.
struct Marker {
  uptr key;  // The number of its free.
  StreamId stream;
  int device;
  HipEvent event;  // Null while a thread is recording or querying the event.
};

// The record is erased when the stream has no marker left.
struct MarkerCount {
  uptr key;  // A StreamId.
  uptr count;
};
}  // namespace

static RecordTable<Queue> queues;
static RecordTable<Entry> entries;
static RecordTable<Marker> markers;
static RecordTable<MarkerCount> marker_counts;
static atomic_uint64_t free_count;
// The marker at which the last poll gave up, or 0 if it has seen them all.
static atomic_uint64_t unfinished_poll;

// Each marker takes signals from a small ring of its stream, and HIP blocks
// when the ring is full. Further frees take effect with a later marker or a
// wait.
static constexpr uptr kMaxMarkersPerStream = 4;
// Keeps the cost of a call from growing with the number of busy streams.
static constexpr uptr kMaxVainQueriesPerPoll = 4 * kMaxMarkersPerStream;

static Queue *QueueOf(StreamId stream) SANITIZER_REQUIRES(queues) {
  return queues.Find(static_cast<uptr>(stream));
}

// How we know that a stream has reached a free. Only kLaterWorkHasRun also
// proves that the earlier launches in the null stream have ended.
enum class Sign { kOwnWorkIsDone, kLaterWorkHasRun };

// Lets the queue's frees up to `number` take effect. Returns whether the queue
// is empty afterwards.
static bool FinishUpTo(u64 number, Sign sign, Queue *queue) {
  const TableLock lock(&entries);
  while (Entry *entry = queue->first) {
    if (entry->key > number)
      return false;
    if (sign == Sign::kLaterWorkHasRun)
      NoteNullStreamHasPassed(queue->device, entry->null_launch);
    else if (!NullStreamHasPassed(queue->device, entry->null_launch))
      return false;
    queue->first = entry->next;
    entry->free.finish(entry->free.subject, entry->free.serial);
    entries.Erase(entry);
  }
  return true;
}

static StreamId StreamOfEntry(u64 number) {
  const TableLock lock(&entries);
  const Entry *entry = entries.Find(number);
  return entry ? entry->stream : StreamId::kNone;
}

static void FinishUpTo(u64 number, Sign sign, StreamId stream) {
  const TableLock lock(&queues);
  Queue *queue = QueueOf(stream);
  if (queue && FinishUpTo(number, sign, queue))
    queues.Erase(queue);
}

// Call it when a stream has reached free `number`, and so all its earlier
// frees.
static void Pass(u64 number) {
  FinishUpTo(number, Sign::kLaterWorkHasRun, StreamOfEntry(number));
}

// Returns false if the stream has `most` markers, or the free has one already.
static bool ReserveMarker(const Marker &marker, uptr most) {
  const TableLock markers_lock(&markers), counts_lock(&marker_counts);
  if (markers.Find(marker.key))
    return false;
  MarkerCount *of_stream =
      marker_counts.FindOrAdd(static_cast<uptr>(marker.stream));
  if (of_stream->count >= most)
    return false;
  of_stream->count++;
  *markers.FindOrAdd(marker.key) = marker;
  return true;
}

// Stores the marker's event in the table. A null event erases the marker.
static void PutMarker(u64 number, HipEvent event) {
  const TableLock markers_lock(&markers);
  Marker *marker = markers.Find(number);
  marker->event = event;
  if (event)
    return;
  const TableLock counts_lock(&marker_counts);
  MarkerCount *of_stream =
      marker_counts.Find(static_cast<uptr>(marker->stream));
  if (!--of_stream->count)
    marker_counts.Erase(of_stream);
  markers.Erase(marker);
}

// Takes the event of the newest marker in [first, last] that no other thread is
// using. The caller must call PutMarker() afterwards.
static bool TakeMarker(u64 first, u64 last, Marker *taken) {
  const TableLock lock(&markers);
  Marker *marker = markers.Floor(last);
  while (marker && !marker->event) marker = markers.Floor(marker->key - 1);
  if (!marker || marker->key < first)
    return false;
  *taken = *marker;
  marker->event = nullptr;
  return true;
}

// Erases the markers in [first, last] for which `is_over` returns true, from
// the newest down. Each marker that stays decrements `*patience`. Returns the
// marker at which `*patience` reached 0, or else 0.
template <class Predicate>
static u64 EndMarkers(u64 first, u64 last, uptr *patience, Predicate is_over) {
  for (Marker marker; TakeMarker(first, last, &marker); last = marker.key - 1) {
    const bool ends = is_over(marker);
    if (ends)
      DropMarker(marker.event);
    PutMarker(marker.key, ends ? nullptr : marker.event);
    if (!ends && !--*patience)
      return marker.key;
  }
  return 0;
}

// The marker's stream may have been destroyed, so we cannot ask whether it is
// being captured. The event is queried only while no capture is open.
static bool IsKnownToHavePassed(const Marker &marker) {
  const ScopedCaptureGuard guard;
  return guard.AllowsAnyCall() && StreamHasPassed(marker.event);
}

static bool PassIfReached(const Marker &marker) {
  const bool has_passed = IsKnownToHavePassed(marker);
  if (has_passed)
    Pass(marker.key);
  return has_passed;
}

// Visits each marker at most once, starting where the last poll gave up.
void PollStreamMarkers() {
  if (LIKELY(markers.IsEmpty()) || !DeviceChecksAreOn())
    return;
  const u64 start = atomic_load_relaxed(&unfinished_poll);
  uptr patience = kMaxVainQueriesPerPoll;
  u64 end = start ? EndMarkers(0, start - 1, &patience, PassIfReached) : 0;
  if (!end)
    end = EndMarkers(start, ~u64{0}, &patience, PassIfReached);
  atomic_store_relaxed(&unfinished_poll, end);
}

void ForgetStreamMarkers(int device) {
  uptr patience = ~uptr{0};
  EndMarkers(0, ~u64{0}, &patience,
             [&](const Marker &marker) { return marker.device == device; });
}

// The marker that the stream's last free would get. Its key is 0 if there is no
// such free.
static Marker MarkerForLastFree(HipStream stream) {
  if (LIKELY(queues.IsEmpty()))
    return {};
  const StreamId id = IdentifyStream(stream);
  const TableLock lock(&queues);
  const Queue *queue = QueueOf(id);
  return queue ? Marker{queue->last->key, id, queue->device, nullptr}
               : Marker{};
}

static bool IsBehindNullStream(const Marker &marker) {
  const TableLock lock(&entries);
  const Entry *entry = entries.Find(marker.key);
  return entry && !NullStreamHasPassed(marker.device, entry->null_launch);
}

// Finishes the stream's frees if it is idle, and otherwise records a marker.
// HIP orders a query or a marker like other work, which can make streams wait
// for each other through the null stream. In those cases this acts only if the
// program's own call queues work there too.
static void PassOrMark(HipStream stream, uptr most_markers,
                       bool follows_own_work) {
  const Marker marker = MarkerForLastFree(stream);
  if (!marker.key)
    return;
  const bool is_behind = IsBehindNullStream(marker);
  if (!follows_own_work &&
      (is_behind || !WithoutLegacyName(stream) || DeviceOfStream(stream) < 0))
    return;
  if (!is_behind && IsStreamIdle(stream))
    Pass(marker.key);
  else if (ReserveMarker(marker, most_markers))
    PutMarker(marker.key, MarkStream(stream));
}

void PollStream(HipStream stream, bool follows_own_work) {
  PollStreamMarkers();
  PassOrMark(stream, kMaxMarkersPerStream, follows_own_work);
}

bool HasFreesInStreamOrder() { return !queues.IsEmpty(); }

void BeforeStreamIsDestroyed(HipStream stream) {
  PassOrMark(stream, kMaxMarkersPerStream + 1, /*follows_own_work=*/false);
}

static u64 NextNumber() {
  return atomic_fetch_add(&free_count, 1, memory_order_relaxed) + 1;
}

void NoteLaunchForFrees(HipStream stream, int device) {
  if (!WithoutLegacyName(stream))
    NoteNullStreamLaunch(device, NextNumber());
}

void FinishInStreamOrder(HipStream stream, QueuedFree free) {
  const StreamId id = IdentifyStream(stream);
  int device = DeviceOfStream(stream);
  // If the stream is already destroyed, only a wait for the device shows that
  // its work is done.
  const u64 null_launch =
      device < 0 ? 0 : NullStreamLaunchAhead(stream, device);
  if (device < 0)
    device = CurrentHipDevice();
  {
    const TableLock queues_lock(&queues), entries_lock(&entries);
    Entry *entry = entries.FindOrAdd(NextNumber());
    entry->stream = id;
    entry->free = free;
    entry->null_launch = null_launch;
    Queue *queue = queues.FindOrAdd(static_cast<uptr>(id));
    queue->device = device;
    (queue->first ? queue->last->next : queue->first) = entry;
    queue->last = entry;
  }
}

void FinishFreesBeforeNextWork(HipStream stream) {
  if (LIKELY(queues.IsEmpty()))
    return;
  const StreamId id = IdentifyStream(stream);
  u64 number;
  {
    const TableLock lock(&queues);
    Queue *queue = QueueOf(id);
    if (!queue || queue->gated == queue->last->key)
      return;
    number = queue->gated = queue->last->key;
  }
  QueueStreamGate(stream, Pass, number);
}

u64 StreamOrderClock() { return atomic_load_relaxed(&free_count); }

void FinishFreesOfStream(HipStream stream, u64 count) {
  if (!WithoutLegacyName(stream))
    NoteNullStreamHasPassed(CurrentHipDevice(), count);
  if (LIKELY(queues.IsEmpty()))
    return;
  PollStreamMarkers();
  FinishUpTo(count, Sign::kOwnWorkIsDone, IdentifyStream(stream));
}

void FinishFreesOfDevice(int device, u64 count) {
  NoteNullStreamHasPassed(device, count);
  if (LIKELY(queues.IsEmpty()))
    return;
  const TableLock lock(&queues);
  queues.EraseIf([&](Queue *queue) {
    return queue->device == device &&
           FinishUpTo(count, Sign::kOwnWorkIsDone, queue);
  });
}

}  // namespace __asan
