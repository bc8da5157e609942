//===-- asan_canary_transfer.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// hsa_memory_copy is the one copy that every version runs on a queue of the
// runtime's own. The asynchronous ones share an engine with the program's
// copies, and would wait for the kernels that those wait for. But it cannot be
// given a deadline, so a thread of ours makes the call.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_transfer.h"

#include "asan/asan_flags.h"
#include "asan/check/asan_canary_wait.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"
#include "sanitizer_common/sanitizer_mutex.h"

namespace __asan {

enum : u32 { kIdle, kCopying };

bool VramCopier::IsCopying() const {
  return atomic_load(&state_, memory_order_acquire) == kCopying;
}

void *VramCopier::CopyOnRequest(void *self) {
  VramCopier &copier = *static_cast<VramCopier *>(self);
  for (;;) {
    while (!copier.IsCopying()) FutexWait(&copier.state_, kIdle);
    {
      // The thread that asked was admitted, but may stop waiting for us.
      const ScopedHsaCall call(HsaFunction::hsa_memory_copy);
      copier.status_ = real::hsa_memory_copy.EvenIfShutDown(
          copier.to_, copier.from_, copier.size_);
    }
    atomic_store(&copier.state_, kIdle, memory_order_release);
    FutexWake(&copier.state_, 1);
  }
}

bool VramCopier::Copy(void *to, const void *from, uptr size, uptr vram_addr) {
  if (!to || !from)
    return false;
  if (!has_thread_)
    has_thread_ = internal_start_thread(CopyOnRequest, this);
  to_ = to;
  from_ = from;
  size_ = size;
  vram_addr_ = vram_addr;
  atomic_store(&state_, kCopying, memory_order_release);
  FutexWake(&state_, 1);
  if (WaitForChange(&state_, kCopying))
    return status_ == kHsaSuccess;
  Report(
      "WARNING: AddressSanitizer: a copy of canaries has waited %d s "
      "(device_canary_timeout) for the GPU; until it is done, canaries in VRAM "
      "are neither planted nor verified\n",
      flags()->device_canary_timeout);
  return false;
}

void VramCopier::AcquireBuffer() {
  if (LIKELY(atomic_load(&buffer_, memory_order_acquire)))
    return;
  // Our thread could not look it up while this one runs a library's
  // constructor, and so holds the loader's lock.
  ResolveHsaFunction(HsaFunction::hsa_memory_copy);
  // Unlike a pool, a region maps its memory for every GPU.
  void *buffer = nullptr;
  if (real::hsa_memory_allocate(GetAmdgpuTopology().host_pool(),
                                kStagingBufferSize, &buffer) != kHsaSuccess)
    return;
  uptr none = 0;
  if (!atomic_compare_exchange_strong(&buffer_, &none,
                                      reinterpret_cast<uptr>(buffer),
                                      memory_order_acq_rel))
    real::hsa_memory_free(buffer);
}

void VramCopier::ReleaseBuffer() {
  const uptr buffer = atomic_exchange(&buffer_, 0, memory_order_acq_rel);
  if (buffer && !IsCopying())
    real::hsa_memory_free(reinterpret_cast<void *>(buffer));
}

void VramCopier::ForgetBuffer() { atomic_store_relaxed(&buffer_, 0); }

u8 *VramCopier::Buffer() const {
  if (IsCopying())
    return nullptr;
  return reinterpret_cast<u8 *>(atomic_load_relaxed(&buffer_));
}

bool VramCopier::CopyFromVram(uptr addr, uptr size) {
  return Copy(Buffer(), reinterpret_cast<void *>(addr), size, addr);
}

bool VramCopier::CopyToVram(uptr addr, uptr size) {
  return Copy(reinterpret_cast<void *>(addr), Buffer(), size, addr);
}

bool VramCopier::IsPending(uptr beg, uptr end) const {
  return IsCopying() && vram_addr_ >= beg && vram_addr_ < end;
}

}  // namespace __asan
