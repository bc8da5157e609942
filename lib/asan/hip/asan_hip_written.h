//===-- asan_hip_written.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Updates the map of written bytes (--checks=uninit) for HIP's copies, sets and
// launches.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_WRITTEN_H
#define ASAN_HIP_WRITTEN_H

#include "asan/hip/asan_hip_access.h"

namespace __asan {

// Call these with no lock held, and only if WritesAreTracked().

// Marks the destination as written. Call it before the access is queued.
void MarkDestination(const HipAccess &access);
// Call it after a copy is queued. The destination becomes unwritten wherever
// the source is unwritten.
void CarryStateOfSource(const HipAccess &access, HipStream stream);

// Call it before a launch. `notes_writes` says whether the kernel was built
// with --checks=uninit.
void NoteLaunchForWrites(HipStream stream, bool notes_writes);

}  // namespace __asan

#endif  // ASAN_HIP_WRITTEN_H
