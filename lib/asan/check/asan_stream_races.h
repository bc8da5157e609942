//===-- asan_stream_races.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// detect_stream_races: follows copies of pinned memory until the program has
// waited for them. Call these only with the flag on, and with no lock held. Any
// of them may report a source that has changed.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_STREAM_RACES_H
#define ASAN_STREAM_RACES_H

#include "asan/check/asan_copy_claims.h"
#include "asan/check/asan_pinned_regions.h"
#include "asan/check/asan_stream_order.h"

namespace __asan {

// Take a point before the call that waits for it, since other threads may add
// to the stream meanwhile.
StreamPoint EndOfStream(OrderedStream stream);
StreamPoint EndOfDevice(int device);
StreamPoint EndOfAllStreams();
// The point of a call that adds to the stream.
StreamPoint NextInStream(OrderedStream stream);

void QueueWaitFor(OrderedStream stream, const StreamPoint &cause);
// The program knows that the work before `point` is done.
void NoteWaitFor(const StreamPoint &point);
// It may come to know that unseen, so those copies are watched no longer.
void ExcuseCopiesBefore(const StreamPoint &point);

// Call it before the GPU is told to write pinned memory.
void ExpectGpuWrite(const DeviceBox &box);
// Call it once the copy is queued. Only the state, the stacks and the boxes of
// `copy` count.
void QueueCopy(OrderedStream stream, const PendingCopy &copy);

// What a stream may be held by, other than a host function of its own. The
// copies behind it are not watched until the program has waited for it.
enum class Gate : u8 {
  kInStream,
  kBehindAnyStream,   // Other streams may have to get somewhere first.
  kHoldingAnyStream,  // The same, and they may also wait for it.
};
void QueueGate(OrderedStream stream, Gate gate);

// A host function may use the memory of the copies before and behind it, or let
// another thread do so. Its number is good until EndHostFunction().
u64 QueueHostFunction(OrderedStream stream);
void BeginHostFunction(u64 number);
void EndHostFunction(u64 number);

// Call these before a kernel can use the pointer.
void NoteKnownToKernels(const PinnedRegion &region);
void NoteAllKnownToKernels();

// Returns whether the host's use of the range races with a copy.
bool FindStreamRace(uptr beg, uptr size, CopyClaims::Use use, StreamRace *race);
// The same, but the copy is then excused, so that it is reported only once.
bool TakeStreamRace(uptr beg, uptr size, CopyClaims::Use use, StreamRace *race);

// Ends the regions that overlap the range. Their memory must still be there.
void ForgetPinnedMemory(uptr beg, uptr end);
// At the end of the runtime's lifetime.
void ForgetStreamRaces();

}  // namespace __asan

#endif  // ASAN_STREAM_RACES_H
