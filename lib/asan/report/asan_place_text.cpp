//===-- asan_place_text.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The text of device reports. It keeps ASan's words and layout, for the sake
// of scripts that read them.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_place_text.h"

#include "asan/asan_descriptions.h"
#include "asan/check/asan_device_range.h"
#include "asan/asan_errors.h"
#include "asan/core/asan_block_kind.h"
#include "asan/hip/asan_hip_report.h"
#include "asan/asan_report.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

struct KindWords {
  const char *made_by;
  const char *made;
  const char *ended;
};

static const KindWords &WordsFor(const DeviceBlock &block) {
  static const KindWords kWords[] = {
      {"hsa_amd_memory_pool_allocate", "allocated", "freed"},
      {"hsa_memory_allocate", "allocated", "freed"},
      {"hsa_amd_ipc_memory_attach", "attached", "detached"},
      {"hsa_amd_vmem_map", "mapped", "unmapped"},
      {"hsa_amd_vmem_address_reserve", "reserved", "freed"},
      {"hsa_amd_vmem_handle_create", "allocated", "freed"},
      {"hipMallocManaged", "allocated", "freed"},
      {"hipMallocAsync", "allocated", "freed"},
  };
  static const KindWords kHipWords[] = {
      {},
      {"hipMalloc", "allocated", "freed"},
      {"hipHostMalloc", "allocated", "freed"},
      {"hipMallocManaged", "allocated", "freed"},
      {"hipMallocAsync", "allocated", "freed"},
      {"hipIpcOpenMemHandle", "opened", "closed"},
      {"hipMemMap", "mapped", "unmapped"},
      {"a graph's allocation node", "allocated", "freed"},
  };
  return IsApplicationHipBlock(block) ? kHipWords[block.tool_origin]
                                      : kWords[block.tool_kind];
}

static bool IsFreed(const DeviceBlock &block) {
  return ViewDeviceChunk(block).IsQuarantined();
}

static bool HasOutlivedRuntime(const DeviceBlock &block) {
  return block.state == DeviceBlock::kOrphaned && !IsFreed(block);
}

static void PrintWhereMemoryIs(const DeviceBlock &block) {
  if (block.flags & DeviceBlock::kAdopted)
    Printf("The region comes from %s.\n\n", WordsFor(block).made_by);
  else if (block.IsHostMemory())
    Printf("The region is host memory from the HSA runtime.\n\n");
  else if (block.source.device == kUnknownDevice)
    Printf("The region is memory from the HSA runtime.\n\n");
  else
    Printf("The region is memory of amdgpu device %d.\n\n",
           block.source.device);
}

void DescribeDeviceChunk(uptr chunk_beg) {
  DeviceBlock block;
  if (GetDeviceAllocator().Find(chunk_beg, &block))
    PrintWhereMemoryIs(block);
  DescribeGraphNodeOrigin();
}

static void PrintEvent(const char *adverb, const char *verb,
                       ThreadAndStack event) {
  Decorator d;
  Printf("%s%s%s by thread %s here:%s\n", d.Allocation(), adverb, verb,
         AsanThreadIdAndName(event.tid).c_str(), d.Default());
  StackDepotGet(event.stack_id).Print();
}

void PrintPlaceInRegion(uptr beg, uptr size, uptr addr) {
  const uptr end = beg + size;
  const char *relation = "inside of";
  uptr distance = addr - beg;
  if (addr < beg) {
    relation = "before";
    distance = beg - addr;
  } else if (addr >= end) {
    relation = "after";
    distance = addr - end;
  }
  Decorator d;
  Printf("%s%p is located %zu bytes %s %zu-byte region [%p,%p)\n%s",
         d.Location(), reinterpret_cast<void *>(addr), distance, relation, size,
         reinterpret_cast<void *>(beg), reinterpret_cast<void *>(end),
         d.Default());
}

void PrintDeviceBlockDescription(const DeviceBlock &block, uptr addr) {
  if (KindOf(block) != DeviceBlockKind::kMemoryHandle)
    PrintPlaceInRegion(block.beg, block.size, addr);
  const ThreadAndStack start = GetDeviceChunkStart(block);
  const ThreadAndStack end = GetDeviceChunkEnd(block);
  const bool has_ended = IsFreed(block) || HasOutlivedRuntime(block);
  if (has_ended)
    PrintEvent("",
               IsFreed(block) ? WordsFor(block).ended : "HSA runtime shut down",
               end);
  PrintEvent(has_ended ? "previously " : "", WordsFor(block).made, start);
  PrintWhereMemoryIs(block);
  DescribeGraphNodeOrigin();
  if (has_ended)
    DescribeThread(GetThreadContextByTidLocked(end.tid));
  DescribeThread(GetThreadContextByTidLocked(start.tid));
}

// `describe` prints what is known about the address.
template <class Describe>
static void ReportBadCall(const char *bug_type, const char *headline, uptr addr,
                          const BufferedStackTrace *call, Describe describe) {
  const auto print = [&] {
    Decorator d;
    Printf("%s", d.Error());
    Report("ERROR: AddressSanitizer: %s\n", headline);
    Printf("%s", d.Default());
    GET_STACK_TRACE_FATAL(call->size ? call->trace[0] : 0, call->top_frame_bp);
    stack.Print();
    describe();
    DescribeThread(GetCurrentThread());
    ReportErrorSummary(bug_type, &stack);
  };
  ReportDeviceError({GetCurrentTidOrInvalid(), bug_type, addr, print},
                    /*fatal=*/false);
}

void ReportInvalidDeviceFree(const DeviceBlock &block, uptr addr,
                             const BufferedStackTrace *stack) {
  void *ptr = reinterpret_cast<void *>(addr);
  const u32 tid = GetCurrentTidOrInvalid();
  const char *bug_type = "bad-free";
  InternalScopedString headline;
  if (addr != block.beg) {
    headline.AppendF(
        "attempting free on address which was not malloc()-ed: %p in thread "
        "T%d",
        ptr, tid);
  } else if (HasOutlivedRuntime(block)) {
    headline.AppendF(
        "attempting free on address from an earlier lifetime of the HSA "
        "runtime: %p in thread T%d",
        ptr, tid);
  } else {
    bug_type = "double-free";
    headline.AppendF("attempting double-free on %p in thread T%d:", ptr, tid);
  }
  ReportBadCall(bug_type, headline.data(), addr, stack,
                [&] { PrintDeviceBlockDescription(block, addr); });
}

static void ReportMismatch(const char *made_by, const char *freed_by, uptr addr,
                           const BufferedStackTrace *stack) {
  if (!flags()->alloc_dealloc_mismatch)
    return;
  InternalScopedString headline;
  headline.AppendF("alloc-dealloc-mismatch (%s vs %s) on %p", made_by, freed_by,
                   reinterpret_cast<void *>(addr));
  ReportBadCall("alloc-dealloc-mismatch", headline.data(), addr, stack,
                [&] { DescribeAddressIfHeap(addr); });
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
    ReportMismatch(WordsFor(block).made_by, kNames[dealloc_type], addr, stack);
}

void ReportDeviceFreeOfForeignMemory(const char *function, uptr addr,
                                     const BufferedStackTrace *stack) {
  static const char *const kNames[] = {"", "malloc", "operator new",
                                       "operator new []"};
  DeviceBlock block;
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  if (GetDeviceAllocator().Find(addr, &block))
    ReportMismatch(WordsFor(block).made_by, function, addr, stack);
  else if (chunk.IsValid() && !IsDeviceAllocType(chunk.GetAllocType()))
    ReportMismatch(kNames[chunk.GetAllocType()], function, addr, stack);
}

static const char *BugTypeOf(const DeviceBlock &block, uptr addr) {
  if (!block.Contains(addr))
    return "heap-buffer-overflow";
  if (IsFreed(block) || HasOutlivedRuntime(block))
    return "heap-use-after-free";
  return "use-of-unmapped-reservation";
}

void PrintBadAccess(const char *bug_type, const BadDeviceAccess &access) {
  void *ptr = reinterpret_cast<void *>(access.addr);
  Decorator d;
  Printf("%s", d.Error());
  Report("ERROR: AddressSanitizer: %s on address %p at pc %p bp %p sp %p\n",
         bug_type, ptr, reinterpret_cast<void *>(access.pc),
         reinterpret_cast<void *>(access.bp),
         reinterpret_cast<void *>(access.sp));
  Printf("%s%s%s of ", d.Default(), d.Access(),
         access.is_write ? "WRITE" : "READ");
  if (access.size)
    Printf("size %zu", access.size);
  else
    Printf("unknown size");
  Printf(" at %p thread %s%s\n", ptr,
         AsanThreadIdAndName(GetCurrentTidOrInvalid()).c_str(), d.Default());
}

void ReportUnshadowedAccess(const DeviceBlock &block,
                            const BadDeviceAccess &access, bool fatal) {
  const char *bug_type = BugTypeOf(block, access.addr);
  const u32 tid = GetCurrentTidOrInvalid();
  const auto print = [&] {
    PrintBadAccess(bug_type, access);
    BufferedStackTrace stack;
    stack.Unwind(access.pc, access.bp, access.signal_context,
                 common_flags()->fast_unwind_on_fatal);
    stack.Print();
    PrintDeviceBlockDescription(block, access.addr);
    DescribeThread(GetCurrentThread());
    ReportErrorSummary(bug_type, &stack);
  };
  ReportDeviceError({tid, bug_type, access.addr, print}, fatal);
}

// Freed managed memory, and what a pool has unmapped, stay on the books and out
// of everyone's reach.
static bool FindProtectedBlock(uptr addr, DeviceBlock *block) {
  return GetDeviceAllocator().Find(addr, block) &&
         block->state == DeviceBlock::kQuarantined &&
         IsPaddedThroughHip(*block);
}

void ReportIfDeviceMemoryFault(const SignalContext &signal) {
  DeviceBlock block;
  if (!signal.is_memory_access || !signal.is_true_faulting_addr ||
      signal.IsStackOverflow() ||
      !(FindVacatedBlock(signal.addr, &block) ||
        FindProtectedBlock(signal.addr, &block)))
    return;
  ReportUnshadowedAccess(
      block,
      {signal.addr, /*size=*/0, signal.write_flag == SignalContext::Write,
       StackTrace::GetNextInstructionPc(signal.pc), signal.bp, signal.sp,
       signal.context},
      /*fatal=*/true);
}

}  // namespace __asan
