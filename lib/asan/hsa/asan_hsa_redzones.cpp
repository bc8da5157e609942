//===-- asan_hsa_redzones.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Redzones of memory are best, since canaries can lie in them and a kernel can
// go on after it has hit one. But for some sizes they would waste up to half of
// the VRAM, and those get guard pages in their place.
//
//===----------------------------------------------------------------------===//
#include "asan/hsa/asan_hsa_redzones.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_vram_cost.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

// ROCr itself takes VRAM in such steps. Within this, a program with few large
// blocks is spared the driver call that each guarded block needs.
static constexpr uptr kTolerableWaste = kHsaVramBlockSize;
// Each adds to the process's mappings, which Linux limits.
static constexpr uptr kMostGuardedBlocks = 8192;

// Gives the block an allocation of the driver to itself, if ROCr has a way.
static void UseGuards(DeviceBlock *block) {
  const uptr page = GetPageSizeCached();
  const uptr pages = RoundUpTo(block->size, page);
  if (GetAmdgpuTopology().can_unpack() &&
      block->source.entry_point ==
          static_cast<u8>(HsaFunction::hsa_amd_memory_pool_allocate)) {
    block->source.is_unpacked = true;
    // ROCr makes a wrong IPC handle for such an allocation if it ends within a
    // page.
    block->right_redzone += pages - block->size;
  } else if (IsAligned(pages, kHsaVramBlockSize)) {
    block->guards = DeviceBlock::kRightGuard;
  } else {
    return;
  }
  // A legacy IPC handle could not skip a left redzone of memory here.
  block->left_redzone = flags()->device_left_redzone ? page : 0;
  if (block->left_redzone)
    block->guards |= DeviceBlock::kLeftGuard;
}

// A run that goes on after errors needs memory behind the bad accesses, and a
// user who asks for wide redzones gets them.
static bool MayUseGuards(const DeviceBlock &block) {
  return flags()->halt_on_error && block.right_redzone == GetPageSizeCached() &&
         GuardedBlockCount() < kMostGuardedBlocks;
}

static void LimitVramCost(DeviceBlock *request, bool is_applications) {
  const DeviceId device = request->source.device;
  const uptr capacity = GetAmdgpuTopology().VramSize(device);
  // Such a request will fail, and its size might overflow the sums.
  if (request->size > capacity)
    return;
  const PaddingCost so_far = CostOfLivePadding(device);
  const uptr budget = capacity / 100 * flags()->device_redzone_max_percent;
  const auto is_affordable = [&](uptr bytes) {
    return !bytes || so_far.bytes + bytes <= budget;
  };
  PaddingCost cost = CostOfPadding(*request);
  if (cost.wasted_bytes && MayUseGuards(*request) &&
      (!is_applications || !is_affordable(cost.bytes) ||
       so_far.wasted_bytes + cost.wasted_bytes > kTolerableWaste)) {
    UseGuards(request);
    cost = CostOfPadding(*request);
  }
  // ROCr's own instrumentation needs the first page.
  if (is_affordable(cost.bytes) ||
      GetAmdgpuTopology().runtime_is_instrumented())
    return;
  request->DropRedzones();
  if (is_applications)
    GetDeviceAllocator().WarnOfBareBlock(request->size);
}

void ChooseRedzones(DeviceBlock *request, bool is_applications) {
  const uptr page = GetPageSizeCached();
  const uptr redzone = RoundUpTo(flags()->device_redzone, page);
  request->right_redzone = redzone;
  request->left_redzone = flags()->device_left_redzone ? redzone : 0;
  if (request->IsHostMemory())
    return;
  const ScopedHipCall *hip_call = ScopedHipCall::Current();
  if (GetAmdgpuTopology().runtime_is_instrumented())
    request->left_redzone = Max<uptr>(request->left_redzone, page);
  else if (IsAligned(request->size, kHsaVramBlockSize) &&
           !(hip_call && hip_call->allocates()))
    request->left_redzone = 0;  // Device-side malloc needs its slabs aligned.
  LimitVramCost(request, is_applications);
  // All sizes that end within the same page become one size for ROCr, so that a
  // freed block can serve any of them. That size must not be whole pages, or we
  // could not tell whether ROCr rounds it up in its answers.
  if (request->right_redzone && !request->guards &&
      AmdgpuMemFuncs::IsInterchangeable(request->source) &&
      !IsAligned(request->size, page))
    request->right_redzone += page - 1 - request->size % page;
}

}  // namespace __asan
