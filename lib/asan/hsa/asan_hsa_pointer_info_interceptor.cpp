//===-- asan_hsa_pointer_info_interceptor.cpp -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The interceptor of hsa_amd_pointer_info. It answers as if blocks had no
// redzones and freed blocks were gone.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_thread_context.h"
#include "asan/hsa/asan_hsa_pointer_answers.h"

using namespace __asan;

// The list of agents belongs to the program. This frame keeps ROCr from being
// malloc's direct caller, which would hide a leak of the list as one of ROCr's.
__attribute__((disable_tail_calls)) static void *AllocateList(uptr size) {
  return ThisThread().list_allocator(size);
}

// Old versions of ROCr answer with a size that is rounded up to pages.
static bool RemovePadding(const DeviceBlock &block, HsaPointerInfo *info) {
  if (info->agent_base != block.MemoryBeg() ||
      info->size_in_bytes < block.size + block.MemoryPadding() ||
      info->size_in_bytes > block.MemorySize())
    return false;
  info->agent_base = block.beg;
  if (info->host_base)
    info->host_base += block.MemoryOffset();
  const bool is_rounded =
      info->size_in_bytes != block.size + block.MemoryPadding();
  info->size_in_bytes =
      is_rounded ? RoundUpTo(block.size, GetPageSizeCached()) : block.size;
  return true;
}

// Old versions of ROCr count the rest of the last page as part of the
// allocation.
static bool IsInRoundedBlock(const DeviceBlock &block, const void *ptr) {
  HsaPointerInfo info = {};
  info.size = sizeof(info);
  HsaStatus status;
  return AmdgpuMemFuncs::GetPointerInfo(reinterpret_cast<void *>(block.beg),
                                        &info, nullptr, nullptr, nullptr,
                                        &status) &&
         RemovePadding(block, &info) &&
         reinterpret_cast<uptr>(ptr) - block.beg < info.size_in_bytes;
}

HSA_INTERCEPTOR(hsa_amd_pointer_info, const void *ptr, HsaPointerInfo *info,
                HsaListAllocator allocate_list, u32 *agent_count,
                HsaHandle **agents) {
  AsanInitFromRtl();
  const ScopedHsaCall call(HsaFunction::hsa_amd_pointer_info);
  const uptr addr = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  bool is_ours = GetDeviceAllocator().Find(addr, &block) && !block.IsAdopted();
  if (is_ours && (!block.IsAllocated() ||
                  !(block.Contains(addr) || IsInRoundedBlock(block, ptr)))) {
    is_ours = false;
    ptr = AddressUnknownToRuntime();
  }

  if (is_ours && info && !allocate_list && call.admitted() &&
      RepeatAnswer(block, info)) {
    RemovePadding(block, info);
    return kHsaSuccess;
  }

  // A caller's struct may end anywhere, even in the middle of a field.
  HsaPointerInfo whole = {};
  whole.size = sizeof(whole);
  const bool is_short =
      is_ours && info && info->size && info->size < sizeof(whole);
  HsaPointerInfo *answer = is_short ? &whole : info;

  const HsaListAllocator outer_allocator = ThisThread().list_allocator;
  ThisThread().list_allocator = allocate_list;
  HsaStatus status;
  const bool answered = AmdgpuMemFuncs::GetPointerInfo(
      ptr, answer, allocate_list ? AllocateList : nullptr, agent_count, agents,
      &status);
  ThisThread().list_allocator = outer_allocator;
  if (answered && is_ours) {
    RememberAnswer(block, *answer);
    RemovePadding(block, answer);
  }
  if (answered && is_short) {
    whole.size = info->size;
    internal_memcpy(info, &whole, whole.size);
  }
  return status;
}
