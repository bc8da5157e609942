//===-- asan_bad_free.cpp -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Wrong frees of device memory.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_bad_free.h"

#include "asan/asan_report.h"
#include "asan/asan_stack.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/report/asan_finding.h"
#include "asan/report/asan_report_finding.h"

namespace __asan {

// The call's stack may be short or fast, so it is unwound again.
static void ReportFree(Finding *finding, uptr addr,
                       const BufferedStackTrace *call) {
  GET_STACK_TRACE_FATAL(call->size ? call->trace[0] : 0, call->top_frame_bp);
  finding->detector = Finding::kFreeCall;
  finding->operation = Finding::kFree;
  finding->address = addr;
  finding->stack = StackTrace(stack.trace, stack.size);
  ReportFinding(*finding);
}

void ReportInvalidDeviceFree(const DeviceBlock &block, uptr addr,
                             const BufferedStackTrace *stack) {
  Finding finding = {};
  PlaceInBlock(block, &finding.place);
  // Its first free may still be under way.
  if (block.state == DeviceBlock::kFreeCalled)
    MarkReleased(&finding.place.block, GetDeviceChunkEnd(block));
  ReportFree(&finding, addr, stack);
}

void ReportWrongFree(const char *function, uptr addr,
                     const BufferedStackTrace *stack) {
  if (!flags()->alloc_dealloc_mismatch)
    return;
  Finding finding = {};
  finding.wrong_free = function;
  DeviceBlock block;
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  if (GetDeviceAllocator().Find(addr, &block))
    PlaceInBlock(block, &finding.place);
  else if (chunk.IsValid() && !IsDeviceAllocType(chunk.GetAllocType()))
    finding.place.kind = Place::kHostMemory;
  else
    return;
  ReportFree(&finding, addr, stack);
}

void ReportHostFreeOfDeviceBlock(uptr addr, BufferedStackTrace *stack,
                                 u8 dealloc_type) {
  static const char *const kNames[] = {"", "free", "operator delete",
                                       "operator delete []"};
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(addr, &block))
    ReportFreeNotMalloced(addr, stack);
  else if (addr != block.beg || !block.IsUsable())
    ReportInvalidDeviceFree(block, addr, stack);
  else
    ReportWrongFree(kNames[dealloc_type], addr, stack);
}

}  // namespace __asan
