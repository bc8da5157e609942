//===-- asan_blocks.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes the stacks that are recorded for device blocks, makes the records of
// mappings, and looks blocks up by address.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_blocks.h"

#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_unwind.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

void TakeStackOfCall(uptr pc, uptr bp, BufferedStackTrace *stack) {
  // If the enclosing HIP call has taken a stack, RecordStack() uses that one,
  // so we need not unwind through HIP's frames.
  if (StackOfHipCall())
    stack->Unwind(pc, bp, nullptr, /*request_fast=*/true, RecordedStackDepth());
  else
    UnwindByTables(pc, bp, RecordedStackDepth(), stack);
}

ThreadAndStack RecordStack(const StackTrace &stack) {
  const AsanThread *thread = GetCurrentThread();
  const u32 tid = thread ? GetCurrentTidOrInvalid() : kMainTid;
  // Inside a HIP call, record the application's stack and not HIP's own frames.
  const StackTrace *hip_stack = StackOfHipCall();
  if (hip_stack && hip_stack->size)
    return {tid, StackDepotPut(*hip_stack)};
  if (LIKELY(stack.size))
    return {tid, StackDepotPut(stack)};
  // The unwinder gives up on threads that ASan does not know, and a report
  // needs a frame to print.
  const uptr pc = StackTrace::GetCurrentPc();
  return {tid, StackDepotPut(StackTrace(&pc, 1))};
}

bool IsCalledByRocm(const StackTrace &stack) {
  return stack.size > 1 && IsInRocmModule(stack.trace[1]);
}

DeviceBlock DescribeMapping(DeviceBlockKind kind, uptr beg, uptr size,
                            const StackTrace &stack) {
  DeviceBlock block = {};
  block.beg = beg;
  block.size = size;
  block.source.device = kUnknownDevice;
  block.flags = DeviceBlock::kAdopted;
  block.tool_kind = static_cast<u8>(kind);
  InitDeviceChunk(&block, RecordStack(stack), /*may_leak=*/false);
  return block;
}

void AdoptMapping(const DeviceBlock &mapping) {
  GetDeviceAllocator().Adopt(mapping);
  CompleteBoundsTable();
}

bool FindAllocationAt(const void *ptr, DeviceBlock *block) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  return GetDeviceAllocator().Find(addr, block) && block->beg == addr &&
         block->IsAllocated() && !block->IsAdopted();
}

void *HideFromRuntime(const void *ptr) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  const bool hidden =
      GetDeviceAllocator().Find(addr, &block) && !block.IsAdopted() &&
      (!block.IsAllocated() ||
       addr - block.beg >= RoundUpTo(block.size, GetPageSizeCached()));
  return hidden ? AddressUnknownToRuntime() : const_cast<void *>(ptr);
}

bool FindVacatedBlock(uptr addr, DeviceBlock *block) {
  DeviceBlock current, reservation;
  if (GetDeviceAllocator().Find(addr, &current))
    return false;
  const bool has_history = GetDeviceAllocator().FindFormer(addr, block);
  if (!FindReservation(addr, &reservation))
    return has_history;
  if (!has_history || (KindOf(*block) != DeviceBlockKind::kMapping &&
                       KindOf(*block) != DeviceBlockKind::kCarved))
    *block = reservation;
  return true;
}

}  // namespace __asan
