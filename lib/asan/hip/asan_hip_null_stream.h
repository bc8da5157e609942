//===-- asan_hip_null_stream.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks whether kernels may still be running in a device's null stream. HIP
// cannot be asked: a query of that stream makes later work in all blocking
// streams wait for all earlier work, which could hang the program.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_NULL_STREAM_H
#define ASAN_HIP_NULL_STREAM_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// `number` and `count` are values of StreamOrderClock(), which serves as
// a clock.
void NoteNullStreamLaunch(int device, u64 number);
void NoteNullStreamHasPassed(int device, u64 count);
bool NullStreamHasPassed(int device, u64 count);

// Returns the number of the last launch in the null stream, if `stream` would
// wait for that launch and it may still be running. Otherwise returns 0.
u64 NullStreamLaunchAhead(HipStream stream, int device);

}  // namespace __asan

#endif  // ASAN_HIP_NULL_STREAM_H
