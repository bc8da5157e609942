//===-- asan_hip_waits.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells detect_stream_races how HIP's calls order streams, and which calls
// wait. These functions do nothing while detect_stream_races is off.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_WAITS_H
#define ASAN_HIP_WAITS_H

#include "asan/check/asan_stream_order.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_stream_race_hooks.h"

namespace __asan {

// Asks HIP for the stream's device and flags. Returns false if
// detect_stream_races is off, or if HIP does not know the stream.
bool FindOrderedStream(HipStream stream, OrderedStream *id);

// Wraps a call whose success means that some work is done. Construct it before
// the real call, and pass the result to End().
class HipWait {
 public:
  static HipWait ForStream(HipStream stream) {
    return HipWait(DetectsStreamRaces() ? EndOf(stream) : StreamPoint{});
  }
  static HipWait ForEvent(const void *event) {
    return HipWait(DetectsStreamRaces() ? PointOf(event) : StreamPoint{});
  }
  static HipWait ForDevice() {
    return HipWait(DetectsStreamRaces() ? EndOfCurrentDevice() : StreamPoint{});
  }
  // These two also stop tracking the copies that the call waits for. ForFree()
  // reports pinned memory that is freed while another copy uses it. `ptr` may
  // be null.
  static HipWait ForFree(const void *ptr) {
    return HipWait(DetectsStreamRaces() ? BeginFree(ptr) : StreamPoint{});
  }
  static HipWait ForReset() {
    return HipWait(DetectsStreamRaces() ? BeginReset() : StreamPoint{});
  }

  HipError End(HipError error) const {
    if (UNLIKELY(point_.ticket) && error == kHipSuccess)
      Succeed();
    return error;
  }

  const StreamPoint &point() const { return point_; }

 private:
  explicit HipWait(const StreamPoint &point) : point_(point) {}

  static StreamPoint EndOf(HipStream stream);
  static StreamPoint PointOf(const void *event);
  static StreamPoint EndOfCurrentDevice();
  static StreamPoint BeginFree(const void *ptr);
  static StreamPoint BeginReset();
  void Succeed() const;

  const StreamPoint point_;
};

// Records where the event is in its stream. An empty point erases the record.
void SetPointOfEvent(const void *event, const StreamPoint &point);

// For a call that adds to a stream, but has no other part in races.
void NoteStreamWork(HipStream stream);
void NoteFreeInStream(const void *ptr, HipStream stream);

// The program has pinned host memory.
void NotePinnedMemory(const void *ptr, uptr size);

}  // namespace __asan

#endif  // ASAN_HIP_WAITS_H
