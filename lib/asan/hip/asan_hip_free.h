//===-- asan_hip_free.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks the HIP calls that end an allocation, and updates the registry.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_FREE_H
#define ASAN_HIP_FREE_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_leaks.h"
#include "asan/hip/asan_hip_pool_usage.h"
#include "asan/hip/asan_hip_waits.h"
#include "asan/kernel/asan_running_work.h"

namespace __asan {

// Whether HIP has an allocation at `addr`.
bool IsKnownToHip(uptr addr);

// Wraps hipFree, hipHostFree, hipFreeHost or hipFreeAsync. HIP lets any of them
// free any kind of block.
class HipFree {
 public:
  // `stream` is null unless the free is in stream order.
  HipFree(ScopedHipCall &call, void *ptr, const HipStream *stream);

  // `free` makes the real call, with the pointer that it is given.
  template <class RealCall>
  HipError Run(RealCall free) {
    if (!Begin())
      return RefuseHipCall();
    const auto finish = [&] {
      return End(Hold() ? SucceedHipCall() : free(real_pointer_));
    };
    if (stream_)
      return finish();
    const HipWait wait = HipWait::ForFree(reinterpret_cast<void *>(addr_));
    return wait.End(finish());
  }

 private:
  enum class Kind : u8 { kUntracked, kPlain, kManaged, kQueued, kGraph };

  // Returns false if the call must be refused.
  bool Begin();
  // Returns true if the pools' quarantine has taken the block, in which case
  // the real free must not be made yet.
  bool Hold();
  HipError End(HipError error);
  bool BeginForAnyKind();
  bool BeginForGraphAllocation();
  bool BeginForBlock();
  void Undo();

  ScopedHipCall &call_;
  const uptr addr_;
  const HipStream *const stream_;
  void *real_pointer_;
  Kind kind_ = Kind::kUntracked;
  DeviceBlock block_;
  ThreadAndStack context_;
  CountedHipFree counted_;
  PoolUse pool_use_ = {};
  // The work on the block's device that the real free waits for.
  WorkMark awaited_ = WorkMark::kNone;
  BufferedStackTrace stack_;
};

// Checks a call that ends an IPC import, a mapping or a host registration.
// `origin` is the kind of block that the call is meant for. Returns whether it
// has reported an error.
bool ReportIfBadRelease(const ScopedHipCall &call, const void *ptr,
                        HipOrigin origin);

}  // namespace __asan

#endif  // ASAN_HIP_FREE_H
