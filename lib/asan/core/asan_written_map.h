//===-- asan_written_map.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks which bytes of the application's device blocks have been written, for
// kernels that are built with --checks=uninit.
//
// A write is marked when it is queued, before it runs. That can hide a bug, but
// never causes a false report.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_WRITTEN_MAP_H
#define ASAN_WRITTEN_MAP_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

// Tracking starts once the program is known to have kernels with this check.
void StartTrackingWrites();
bool WritesAreTracked();

// These call the HSA runtime, so no lock may be held.

// The address of the map for kernels, or 0 if memory has run out.
uptr OpenWrittenMap();
// Makes all of a new block unwritten. Returns the byte that it must be filled
// with, or -1 if it is not tracked.
int TrackNewBlock(uptr beg);
// Frees the blocks' states. Call it before the HSA runtime shuts down.
void CloseWrittenMap();

// These take the allocator's lock, and ignore what is not tracked.

void MarkWritten(uptr beg, uptr size);
// Marks every block as written, for code that may write anywhere.
void MarkAllWritten();
// Marks a new piece of one of the program's pools as unwritten.
void MarkUnwritten(uptr beg, uptr size);
// Treats the block as written for good, since another process may write it at
// any time.
void StopTrackingBlock(uptr addr);
// Whether the block at `addr` may have unwritten bytes.
bool MayBeUnwritten(uptr addr);
// Call this after a copy has marked the bytes at `dst` as written. It makes
// them unwritten again where the bytes at `src` are unwritten.
void CarryUnwritten(uptr dst, uptr src, uptr size);
// Drops the map without calling the runtime, after a shutdown or in a forked
// child.
void ForgetWrittenMap();

// This needs the allocator's lock.
void EndTrackingIn(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_WRITTEN_MAP_H
