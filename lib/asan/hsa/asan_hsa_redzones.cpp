//===-- asan_hsa_redzones.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses the redzones of a block that is allocated through HSA. Redzones that
// are backed by memory are best, since they can hold canaries and a kernel can
// go on after it has hit one. For some sizes they would waste up to half of the
// VRAM, and those blocks get guard pages instead.
//
//===----------------------------------------------------------------------===//
#include "asan/hsa/asan_hsa_redzones.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_vram_cost.h"
#include "asan/kernel/asan_kernel_names.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

// How much VRAM redzones may waste before guard pages are used. ROCr itself
// takes VRAM in steps of this size. Below the limit, a program with few large
// blocks is spared the driver call that each guarded block needs.
static constexpr uptr kTolerableWaste = kHsaVramBlockSize;
// Each guarded block adds to the process's mappings, which Linux limits.
static constexpr uptr kMostGuardedBlocks = 8192;

// Gives the block guard pages and a driver allocation of its own, if ROCr has a
// way to do that.
static void UseGuards(DeviceBlock *block) {
  const uptr page = GetPageSizeCached();
  const uptr rest_of_page = RoundUpTo(block->size, page) - block->size;
  if (GetAmdgpuTopology().can_unpack() &&
      block->source.entry_point ==
          static_cast<u8>(HsaFunction::hsa_amd_memory_pool_allocate)) {
    block->source.is_unpacked = true;
    // ROCr makes a wrong IPC handle for an unpacked allocation that does not
    // end at a page boundary.
    block->right_redzone += rest_of_page;
  } else if (IsAligned(block->size + rest_of_page, kHsaVramBlockSize) &&
             rest_of_page != 1) {
    block->guards = DeviceBlock::kRightGuard;
    // The rest of the page is allocated too, for canaries. Its last byte is
    // not, or we could not tell whether ROCr rounds sizes up in its answers. So
    // that byte must not be the first one after the block.
    block->right_redzone += rest_of_page ? rest_of_page - 1 : 0;
  } else {
    return;
  }
  // The left redzone is a guard page, since a legacy IPC handle could not skip
  // memory at the start of this allocation.
  block->left_redzone = flags()->device_left_redzone ? page : 0;
  if (block->left_redzone)
    block->guards |= DeviceBlock::kLeftGuard;
}

// A kernel that goes on after a bad access needs memory behind it, whether the
// access is reported or left out. A user who asks for wide redzones gets them.
static bool MayUseGuards(const DeviceBlock &block) {
  return flags()->halt_on_error && !KernelsMayBeSuppressed() &&
         !flags()->skip_launches &&
         block.right_redzone == GetPageSizeCached() &&
         GuardedBlockCount() < kMostGuardedBlocks;
}

static void LimitVramCost(DeviceBlock *request, bool is_applications) {
  const DeviceId device = request->source.device;
  const uptr capacity = GetAmdgpuTopology().VramSize(device);
  // A request beyond the capacity will fail, and its size might overflow the
  // sums below.
  if (request->size > capacity)
    return;
  const PaddingCost so_far = CostOfLivePadding(device);
  const uptr budget = RedzoneBudget(device);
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
  // A ROCr that is built with ASan needs the first page, so then the redzones
  // stay whatever they cost.
  if (is_affordable(cost.bytes) ||
      GetAmdgpuTopology().runtime_is_instrumented())
    return;
  request->DropRedzones();
  if (is_applications)
    GetDeviceAllocator().WarnOfBareBlock(request->size);
}

void ChooseRedzones(DeviceBlock *request, bool is_applications) {
  const uptr page = GetPageSizeCached();
  request->left_redzone = LeftRedzoneSize();
  request->right_redzone = RedzoneSize();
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
