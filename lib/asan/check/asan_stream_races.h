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
// Returns the point just before new work that a call adds to the stream.
StreamPoint NextInStream(OrderedStream stream);

void QueueWaitFor(OrderedStream stream, const StreamPoint &cause);
// The program knows that the work before `point` is done.
void NoteWaitFor(const StreamPoint &point);
// The program may learn that the work before `point` is done in a way that we
// cannot see. So races with those copies are not reported any more.
void ExcuseCopiesBefore(const StreamPoint &point);

// Call it before the GPU is told to write pinned memory.
void ExpectGpuWrite(const DeviceBox &box);
// Call it once the copy is queued. Only the state, the stacks and the boxes of
// `copy` are used.
void QueueCopy(OrderedStream stream, const PendingCopy &copy);

// A gate is anything but a host function that may hold a stream back, such as a
// wait for a value or a semaphore. The copies behind a gate are not checked
// until the program has waited for the gate.
enum class Gate : u8 {
  kInStream,
  kBehindAnyStream,   // Other streams may have to get somewhere first.
  kHoldingAnyStream,  // The same, and they may also wait for it.
};
void QueueGate(OrderedStream stream, Gate gate);

// A host function may use the memory of the copies before and behind it, or let
// another thread do so. The returned number is valid until EndHostFunction().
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

// Forgets the pinned regions that overlap the range. Their memory must still be
// readable, because its checksums are verified.
void ForgetPinnedMemory(uptr beg, uptr end);
// Call this at the end of a lifetime of the HSA runtime.
void ForgetStreamRaces();

}  // namespace __asan

#endif  // ASAN_STREAM_RACES_H
