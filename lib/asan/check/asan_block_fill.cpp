//===-- asan_block_fill.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills new blocks with device_malloc_fill_byte. The quarantine makes the
// runtime hand out fresh, zeroed memory, which hides reads of uninitialized
// bytes.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_block_fill.h"

#include "asan/check/asan_canary_pattern.h"
#include "asan/core/asan_device_chunk.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

void WarnOfUnfilledBlock(const void *ptr, const char *runtime, int status) {
  static atomic_uint8_t warned;
  if (!atomic_exchange(&warned, 1, memory_order_relaxed))
    Report(
        "WARNING: %s: the block at %p is not filled (device_malloc_fill_byte): "
        "%s has failed with status 0x%x. Other such blocks are not listed.\n",
        SanitizerToolName, ptr, runtime, status);
}

void FillNewBlock(void *ptr, int byte) {
  const uptr beg = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  if (LIKELY(byte < 0) || !GetDeviceAllocator().Find(beg, &block) ||
      block.beg != beg)
    return;
  if (CpuCanReach(block)) {
    internal_memset(ptr, byte, block.size);
    return;
  }
  // HSA fills whole words only.
  const u32 word = byte * 0x01010101U;
  const uptr words = block.size / sizeof(word);
  const uptr rest = block.size % sizeof(word);
  const ScopedHsaCall call(HsaFunction::hsa_amd_memory_fill);
  HsaStatus status =
      words ? real::hsa_amd_memory_fill(ptr, word, words) : kHsaSuccess;
  if (status == kHsaSuccess && rest)
    status =
        real::hsa_memory_copy(static_cast<u32 *>(ptr) + words, &word, rest);
  if (status != kHsaSuccess)
    WarnOfUnfilledBlock(ptr, "HSA", status);
}

}  // namespace __asan
