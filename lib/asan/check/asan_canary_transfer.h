//===-- asan_canary_transfer.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads and writes VRAM, which the CPU may be unable to reach.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_TRANSFER_H
#define ASAN_CANARY_TRANSFER_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

constexpr uptr kStagingBufferSize = 1 << 20;

// Each GPU has one, with a staging buffer and a thread, so that a busy GPU
// holds up no other. Callers must be inside a ScopedHsaCall that was admitted.
// Usable when zero-initialized.
class VramCopier {
 public:
  // These call the runtime, and are thread-safe.
  void AcquireBuffer();
  void ReleaseBuffer();
  // For when the runtime is gone, and the buffer with it.
  void ForgetBuffer();

  // The rest is for one thread at a time, and makes no call into the runtime on
  // that thread. A copy gets device_canary_timeout at most.

  // Null if there is none, or if a copy that was given up on still has it.
  u8 *Buffer() const;
  bool CopyFromVram(uptr addr, uptr size);
  bool CopyToVram(uptr addr, uptr size);
  // Whether a copy that was given up on may yet touch [beg, end).
  bool IsPending(uptr beg, uptr end) const;

 private:
  static void *CopyOnRequest(void *copier);
  bool IsCopying() const;
  bool Copy(void *to, const void *from, uptr size, uptr vram_addr);

  atomic_uintptr_t buffer_;
  bool has_thread_;
  atomic_uint32_t state_;
  void *to_;
  const void *from_;
  uptr size_;
  uptr vram_addr_;
  HsaStatus status_;
};

}  // namespace __asan

#endif  // ASAN_CANARY_TRANSFER_H
