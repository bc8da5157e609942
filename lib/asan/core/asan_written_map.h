//===-- asan_written_map.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Knows which bytes of the application's device blocks have been written, for
// kernels that are built with --checks=uninit.
//
// A write is marked when it is queued. That is early, which can hide a bug but
// never causes a report.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_WRITTEN_MAP_H
#define ASAN_WRITTEN_MAP_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

// Blocks are tracked once the program is known to have such kernels.
void StartTrackingWrites();
bool WritesAreTracked();

// These call the HSA runtime, so no lock may be held.

// The address of the map for kernels, or 0 if memory has run out.
uptr OpenWrittenMap();
// Makes all of a new block unwritten. Returns the byte that it must be filled
// with, or -1 if it is not tracked.
int TrackNewBlock(uptr beg);
// Before the HSA runtime shuts down.
void CloseWrittenMap();

// These take the allocator's lock, and ignore what is not tracked.

void MarkWritten(uptr beg, uptr size);
// For code that may write anywhere.
void MarkAllWritten();
// For a new piece of a pool.
void MarkUnwritten(uptr beg, uptr size);
// Another process may write the block at any time from now on.
void StopTrackingBlock(uptr addr);
// Whether the block at `addr` may have unwritten bytes.
bool MayBeUnwritten(uptr addr);
// The bytes at `dst` were marked as written by a copy. Takes that back where
// those at `src` are unwritten.
void CarryUnwritten(uptr dst, uptr src, uptr size);
// After a shutdown, or in a forked child.
void ForgetWrittenMap();

// This needs the allocator's lock.
void EndTrackingIn(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_WRITTEN_MAP_H
