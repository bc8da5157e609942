//===-- asan_hip_written.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What HIP's copies, sets and launches mean for the map of written bytes.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_WRITTEN_H
#define ASAN_HIP_WRITTEN_H

#include "asan/hip/asan_hip_access.h"

namespace __asan {

// Call these with no lock held, and only if WritesAreTracked().

// Before the access is queued.
void MarkDestination(const HipAccess &access);
// After its success: a copy's destination is unwritten where its source is.
void CarryStateOfSource(const HipAccess &access, HipStream stream);

// Before a launch. `notes_writes` if it was built with --checks=uninit.
void NoteLaunchForWrites(HipStream stream, bool notes_writes);

}  // namespace __asan

#endif  // ASAN_HIP_WRITTEN_H
