//===-- asan_gpu_memory_only.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements gpu_memory_only, by turning off the checks of host memory that
// ASan's options control. Checks of the host's stack are compiled in, and stay.
//
//===----------------------------------------------------------------------===//
#include "asan/core/asan_gpu_memory_only.h"

#include "asan/asan_flags.h"
#include "asan/asan_poisoning.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"

namespace __asan {

// What the user's options said before they were overridden for the host.
static bool poisons_gpu_memory, reports_device_free_mismatch;

void ApplyGpuMemoryOnly() {
  Flags *options = flags();
  reports_device_free_mismatch = options->alloc_dealloc_mismatch;
  if (!options->gpu_memory_only)
    return;
  poisons_gpu_memory = options->poison_heap;
  options->poison_heap = false;
  options->alloc_dealloc_mismatch = false;
  options->new_delete_type_mismatch = false;
  options->check_malloc_usable_size = false;
  options->detect_container_overflow = false;
  options->detect_stack_use_after_return = false;
  options->detect_odr_violation = 0;
  options->allocator_follows_libc = true;
  CommonFlags common;
  common.CopyFrom(*common_flags());
  common.allocator_may_return_null = true;
  OverrideCommonFlags(common);
}

bool IsUncheckedHostMemory(uptr addr) {
  DeviceBlock block;
  return flags()->gpu_memory_only && !GetDeviceAllocator().Find(addr, &block);
}

bool CanPoisonGpuMemory() { return poisons_gpu_memory || CanPoisonMemory(); }

void PoisonGpuShadow(uptr beg, uptr size, u8 value) {
  if (value && poisons_gpu_memory)
    REAL(memset)(reinterpret_cast<void *>(MemToShadow(beg)), value,
                 size / ASAN_SHADOW_GRANULARITY);
  else
    PoisonShadow(beg, size, value);
}

void PoisonPartOfGranule(uptr granule, uptr good_bytes, u8 value) {
  if (!CanPoisonGpuMemory())
    return;
  *reinterpret_cast<u8 *>(MemToShadow(granule)) = !good_bytes ? value
                                                  : flags()->poison_partial
                                                      ? good_bytes
                                                      : 0;
}

bool ReportsDeviceFreeMismatch() { return reports_device_free_mismatch; }

}  // namespace __asan
