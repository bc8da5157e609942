//===-- asan_bad_free.cpp -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports wrong frees of device memory, and wrong calls about the program's
// pools.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_bad_free.h"

#include "asan/asan_report.h"
#include "asan/asan_stack.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "asan/report/asan_finding.h"
#include "asan/report/asan_report_finding.h"

namespace __asan {

// The call's stack may be truncated or come from the fast unwinder, so it is
// unwound again.
static void ReportCall(Finding *finding, uptr addr,
                       const BufferedStackTrace *call) {
  GET_STACK_TRACE_FATAL(call->size ? call->trace[0] : 0, call->top_frame_bp);
  finding->address = addr;
  finding->stack = StackTrace(stack.trace, stack.size);
  ReportFinding(*finding);
}

static void ReportFree(Finding *finding, uptr addr,
                       const BufferedStackTrace *call) {
  finding->detector = Finding::kFreeCall;
  finding->operation = Finding::kFree;
  ReportCall(finding, addr, call);
}

void ReportInvalidDeviceFree(const DeviceBlock &block, uptr addr,
                             const BufferedStackTrace *stack) {
  Finding finding = {};
  PlaceInBlock(block, &finding.place);
  // The block's first free may still be under way. Describe the block as freed
  // all the same.
  if (block.state == DeviceBlock::kFreeCalled)
    MarkReleased(&finding.place.block, GetDeviceChunkEnd(block));
  ReportFree(&finding, addr, stack);
}

static const char *TextOf(PoolMisuse misuse) {
  switch (misuse) {
    case PoolMisuse::kNone:
      break;
    case PoolMisuse::kBadFree:
      return "no live piece starts there";
    case PoolMisuse::kSlabIsEmpty:
      return "the slab is null or has no bytes";
    case PoolMisuse::kSlabLeavesBlock:
      return "the slab does not lie within one live block";
    case PoolMisuse::kSlabLeavesPiece:
      return "the slab leaves the piece that it starts in";
    case PoolMisuse::kSlabOverlaps:
      return "the slab overlaps another";
    case PoolMisuse::kNoSuchSlab:
      return "no slab starts there";
    case PoolMisuse::kPieceInNoSlab:
      return "the piece lies in no slab";
    case PoolMisuse::kPieceLeavesSlab:
      return "the piece leaves its slab";
    case PoolMisuse::kPieceOverlaps:
      return "the piece overlaps a live one";
  }
  return "";
}

void ReportPoolMisuse(const PoolVerdict &verdict,
                      const BufferedStackTrace *stack) {
  if (verdict.misuse == PoolMisuse::kBadFree && verdict.has_block &&
      KindOf(verdict.block) == DeviceBlockKind::kPiece)
    return ReportInvalidDeviceFree(verdict.block, verdict.address, stack);
  Finding finding = {};
  finding.detector = Finding::kPoolCall;
  finding.misuse = TextOf(verdict.misuse);
  if (verdict.has_block)
    PlaceInBlock(verdict.block, &finding.place);
  else if (AddrIsInMem(verdict.address))
    finding.place.kind = Place::kHostMemory;
  ReportCall(&finding, verdict.address, stack);
}

void ReportWrongFree(const char *function, uptr addr,
                     const BufferedStackTrace *stack) {
  if (!ReportsDeviceFreeMismatch())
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
