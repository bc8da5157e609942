//===-- asan_canary_transfer.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads and writes the canaries in VRAM, which the CPU may be unable to reach.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_TRANSFER_H
#define ASAN_CANARY_TRANSFER_H

#include "asan/asan_internal.h"
#include "asan/check/asan_canary_kernel.h"
#include "asan_device/asan_canary_layout.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

constexpr uptr kStagingBufferSize = 1 << 20;

// Runs jobs: copies to and from VRAM, and runs of the canary kernel. Each GPU
// has its own worker, with a staging buffer, a kernel and a thread, so that a
// busy GPU holds up no other. Callers must be inside a ScopedHsaCall that was
// admitted. Usable when zero-initialized.
class VramWorker {
 public:
  // The staging buffer has the kernel's arguments, and then its tasks.
  static constexpr uptr kArgumentsSize = 512;
  static constexpr uptr kMaxTasks =
      (kStagingBufferSize - kArgumentsSize) / sizeof(CanaryTask);

  // This calls the runtime, and is thread-safe.
  void Prepare(DeviceId device);
  // This calls the runtime. No other thread may be using the worker.
  void Release();
  // Call this once the runtime has shut down, which frees the buffer and the
  // kernel.
  void Forget();

  // The functions below are for one thread at a time, and make no call into the
  // runtime on that thread. They wait at most device_canary_timeout for a job.

  // Does nothing if an upload has already been tried, or if no kernel is
  // prepared.
  void UploadKernel();

  // Returns null if there is no buffer, or if a job that has timed out still
  // uses it.
  u8 *Buffer() const;
  bool CopyFromVram(uptr addr, uptr size);
  bool CopyToVram(uptr addr, uptr size);

  // Returns the task array in the buffer. It is null if Buffer() is, or if the
  // kernel is not uploaded.
  CanaryTask *Tasks() const;
  bool RunTasks(uptr count);

  // Whether a job that has timed out may still touch [beg, end).
  bool IsPending(uptr beg, uptr end) const;

 private:
  struct Job {
    enum Kind : u8 { kUploadKernel, kCopyFromVram, kCopyToVram, kRunTasks };

    Kind kind;
    u8 *buffer;
    uptr addr;
    uptr count;  // Of bytes or of tasks.
  };

  enum KernelState : u8 { kUntried, kUnusable, kPrepared, kUploaded };

  void AcquireBuffer();
  bool KernelIs(KernelState state) const;
  static void *Serve(void *worker);
  bool IsBusy() const;
  bool Submit(const Job &job);
  bool Perform(const Job &job);

  atomic_uintptr_t buffer_;
  atomic_uint32_t state_;
  bool has_thread_;
  atomic_uint8_t kernel_state_;
  // These belong to the worker's thread while it is busy.
  Job job_;
  bool succeeded_;
  CanaryKernel kernel_;
};

}  // namespace __asan

#endif  // ASAN_CANARY_TRANSFER_H
