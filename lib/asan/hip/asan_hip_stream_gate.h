//===-- asan_hip_stream_gate.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A gate runs a function of ours at a point in one of the program's streams,
// before the work that follows. It does not use a host callback: HIP runs all
// of those on one thread, so a host function of the program's that waited for
// this stream would hang.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_STREAM_GATE_H
#define ASAN_HIP_STREAM_GATE_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// `action` runs on a thread of ours, and may neither wait nor call a runtime.
// It never runs if HIP refuses to queue the gate, or if all gates are in use.
void QueueStreamGate(HipStream stream, void (*action)(u64), u64 argument);

}  // namespace __asan

#endif  // ASAN_HIP_STREAM_GATE_H
