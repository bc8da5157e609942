//===-- asan_hsa_copy_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HSA calls that copy, fill and lock ranges. ROCr checks
// few of their bounds, and redzones hide overruns from the checks that it has.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary.h"
#include "asan/check/asan_device_range.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_written_map.h"

using namespace __asan;

// Copies that HIP makes are left out, since HIP's interceptors mark them.
#define MARK_WRITTEN(ptr, size)                                            \
  if (UNLIKELY(WritesAreTracked()) && ActsForApplication(GET_CALLER_PC())) \
  MarkWritten(reinterpret_cast<uptr>(ptr), size)

// An asynchronous copy may run after its destination is freed, and we do not
// see when it ends. So the planting of canaries can never be put off again.
static void NoteAsyncCopy(uptr caller_pc) {
  if (ActsForApplication(caller_pc))
    ExposeCanariesFromNowOn();
}

HSA_INTERCEPTOR(hsa_memory_copy, void *dst, const void *src, uptr size) {
  HSA_INTERCEPTOR_ENTER(hsa_memory_copy);
  DEVICE_RANGE_CHECKER(check, hsa_memory_copy);
  check.Copy(dst, src, size);
  MARK_WRITTEN(dst, size);
  return real::hsa_memory_copy(dst, src, size);
}

HSA_INTERCEPTOR(hsa_amd_memory_async_copy, void *dst, HsaHandle dst_agent,
                const void *src, HsaHandle src_agent, uptr size,
                u32 dependency_count, const HsaHandle *dependencies,
                HsaHandle completion) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_memory_async_copy);
  DEVICE_RANGE_CHECKER(check, hsa_amd_memory_async_copy);
  check.Copy(dst, src, size);
  MARK_WRITTEN(dst, size);
  NoteAsyncCopy(GET_CALLER_PC());
  return real::hsa_amd_memory_async_copy(dst, dst_agent, src, src_agent, size,
                                         dependency_count, dependencies,
                                         completion);
}

HSA_INTERCEPTOR(hsa_amd_memory_async_copy_on_engine, void *dst,
                HsaHandle dst_agent, const void *src, HsaHandle src_agent,
                uptr size, u32 dependency_count, const HsaHandle *dependencies,
                HsaHandle completion, u32 engine, bool force_sdma) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_memory_async_copy_on_engine);
  DEVICE_RANGE_CHECKER(check, hsa_amd_memory_async_copy_on_engine);
  check.Copy(dst, src, size);
  MARK_WRITTEN(dst, size);
  NoteAsyncCopy(GET_CALLER_PC());
  return real::hsa_amd_memory_async_copy_on_engine(
      dst, dst_agent, src, src_agent, size, dependency_count, dependencies,
      completion, engine, force_sdma);
}

static DeviceBox BoxOf(const HsaPitchedPointer &memory, const HsaDim3 &offset,
                       const HsaDim3 &range) {
  return {memory.base + offset.z * memory.slice + offset.y * memory.pitch +
              offset.x,
          range.x,
          range.y,
          range.z,
          memory.pitch,
          memory.slice};
}

HSA_INTERCEPTOR(hsa_amd_memory_async_copy_rect, const HsaPitchedPointer *dst,
                const HsaDim3 *dst_offset, const HsaPitchedPointer *src,
                const HsaDim3 *src_offset, const HsaDim3 *range,
                HsaHandle agent, u32 direction, u32 dependency_count,
                const HsaHandle *dependencies, HsaHandle completion) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_memory_async_copy_rect);
  DEVICE_RANGE_CHECKER(check, hsa_amd_memory_async_copy_rect);
  if (dst && dst_offset && src && src_offset && range) {
    const DeviceBox rows = BoxOf(*dst, *dst_offset, *range);
    check.Copy(rows, BoxOf(*src, *src_offset, *range));
    if (rows.IsWellFormed())
      MARK_WRITTEN(rows.beg, rows.End() - rows.beg);
  }
  NoteAsyncCopy(GET_CALLER_PC());
  return real::hsa_amd_memory_async_copy_rect(
      dst, dst_offset, src, src_offset, range, agent, direction,
      dependency_count, dependencies, completion);
}

HSA_INTERCEPTOR(hsa_amd_memory_fill, void *ptr, u32 value, uptr count) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_memory_fill);
  DEVICE_RANGE_CHECKER(check, hsa_amd_memory_fill);
  uptr size;
  if (__builtin_mul_overflow(count, sizeof(value), &size))
    size = ~uptr{0};
  check.Write(ptr, size);
  MARK_WRITTEN(ptr, size);
  return real::hsa_amd_memory_fill(ptr, value, count);
}

HSA_INTERCEPTOR(hsa_amd_ais_file_read, HsaHandle file, void *dst, u64 size,
                s64 offset, u64 *copied, s32 *error) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_ais_file_read);
  DEVICE_RANGE_CHECKER(check, hsa_amd_ais_file_read);
  check.Write(dst, size);
  MARK_WRITTEN(dst, size);
  return real::hsa_amd_ais_file_read(file, dst, size, offset, copied, error);
}

HSA_INTERCEPTOR(hsa_amd_ais_file_write, HsaHandle file, void *src, u64 size,
                s64 offset, u64 *copied, s32 *error) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_ais_file_write);
  DEVICE_RANGE_CHECKER(check, hsa_amd_ais_file_write);
  check.Read(src, size);
  return real::hsa_amd_ais_file_write(file, src, size, offset, copied, error);
}

HSA_INTERCEPTOR(hsa_amd_memory_lock, void *ptr, uptr size, HsaHandle *agents,
                int agent_count, void **agent_ptr) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_memory_lock);
  DEVICE_RANGE_CHECKER(check, hsa_amd_memory_lock);
  check.Lock(ptr, size);
  return real::hsa_amd_memory_lock(ptr, size, agents, agent_count, agent_ptr);
}

HSA_INTERCEPTOR(hsa_amd_memory_lock_to_pool, void *ptr, uptr size,
                HsaHandle *agents, int agent_count, HsaHandle pool, u32 flags,
                void **agent_ptr) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_memory_lock_to_pool);
  DEVICE_RANGE_CHECKER(check, hsa_amd_memory_lock_to_pool);
  check.Lock(ptr, size);
  return real::hsa_amd_memory_lock_to_pool(ptr, size, agents, agent_count, pool,
                                           flags, agent_ptr);
}
