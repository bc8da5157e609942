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

namespace {

enum : u32 { kIdle, kCopying };

struct Copier {
  bool has_thread;
  atomic_uint32_t state;
  void *to;
  const void *from;
  uptr size;
  uptr vram_addr;
  HsaStatus status;
};

}  // namespace

static Copier copier;
static atomic_uintptr_t staging_buffer;

static bool IsCopying() {
  return atomic_load(&copier.state, memory_order_acquire) == kCopying;
}

static void *CopyOnRequest(void *) {
  for (;;) {
    while (!IsCopying()) FutexWait(&copier.state, kIdle);
    {
      // The thread that asked was admitted, but may stop waiting for us.
      const ScopedHsaCall call(HsaFunction::hsa_memory_copy);
      copier.status = real::hsa_memory_copy.EvenIfShutDown(
          copier.to, copier.from, copier.size);
    }
    atomic_store(&copier.state, kIdle, memory_order_release);
    FutexWake(&copier.state, 1);
  }
}

static bool Copy(void *to, const void *from, uptr size, uptr vram_addr) {
  if (!to || !from)
    return false;
  if (!copier.has_thread)
    copier.has_thread = internal_start_thread(CopyOnRequest, nullptr);
  copier.to = to;
  copier.from = from;
  copier.size = size;
  copier.vram_addr = vram_addr;
  atomic_store(&copier.state, kCopying, memory_order_release);
  FutexWake(&copier.state, 1);
  if (WaitForChange(&copier.state, kCopying))
    return copier.status == kHsaSuccess;
  Report(
      "WARNING: AddressSanitizer: a copy of canaries has waited %d s "
      "(device_canary_timeout) for the GPU; until it is done, canaries in VRAM "
      "are neither planted nor verified\n",
      flags()->device_canary_timeout);
  return false;
}

void AcquireStagingBuffer() {
  if (LIKELY(atomic_load(&staging_buffer, memory_order_acquire)))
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
  if (!atomic_compare_exchange_strong(&staging_buffer, &none,
                                      reinterpret_cast<uptr>(buffer),
                                      memory_order_acq_rel))
    real::hsa_memory_free(buffer);
}

void ReleaseStagingBuffer() {
  const uptr buffer = atomic_exchange(&staging_buffer, 0, memory_order_acq_rel);
  if (buffer && !IsCopying())
    real::hsa_memory_free(reinterpret_cast<void *>(buffer));
}

void ForgetStagingBuffer() { atomic_store_relaxed(&staging_buffer, 0); }

u8 *StagingBuffer() {
  if (IsCopying())
    return nullptr;
  return reinterpret_cast<u8 *>(atomic_load_relaxed(&staging_buffer));
}

bool CopyFromVram(uptr addr, uptr size) {
  return Copy(StagingBuffer(), reinterpret_cast<void *>(addr), size, addr);
}

bool CopyToVram(uptr addr, uptr size) {
  return Copy(reinterpret_cast<void *>(addr), StagingBuffer(), size, addr);
}

bool IsVramCopyPending(uptr beg, uptr end) {
  return IsCopying() && copier.vram_addr >= beg && copier.vram_addr < end;
}

void ForgetVramCopyThread() { copier = {}; }

}  // namespace __asan
