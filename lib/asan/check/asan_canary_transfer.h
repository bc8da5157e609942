//===-- asan_canary_transfer.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads and writes VRAM, which the CPU may be unable to reach, through one
// staging buffer. Callers must be inside a ScopedHsaCall that was admitted.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_TRANSFER_H
#define ASAN_CANARY_TRANSFER_H

#include "sanitizer_common/sanitizer_common.h"

namespace __asan {

constexpr uptr kStagingBufferSize = 1 << 20;

// These call the runtime, and are thread-safe.
void AcquireStagingBuffer();
void ReleaseStagingBuffer();
// For when the runtime is gone, and the buffer with it.
void ForgetStagingBuffer();

// The rest is for one thread at a time, and makes no call into the runtime on
// that thread. A copy gets device_canary_timeout at most.

// Null if there is none, or if a copy that was given up on still has it.
u8 *StagingBuffer();
bool CopyFromVram(uptr addr, uptr size);
bool CopyToVram(uptr addr, uptr size);

// Whether a copy that was given up on may yet touch [beg, end).
bool IsVramCopyPending(uptr beg, uptr end);

// In a forked child.
void ForgetVramCopyThread();

}  // namespace __asan

#endif  // ASAN_CANARY_TRANSFER_H
