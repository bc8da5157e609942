//===-- asan_kernel_report.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints errors of kernels, whichever way they came.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_report.h"

#include "asan/asan_descriptions.h"
#include "asan/report/asan_place_text.h"
#include "asan/asan_errors.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/asan_mapping.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

static const char *BugTypeOfAccess(u8 shadow) {
  switch (shadow) {
    case kAsanHeapLeftRedzoneMagic:
    case kAsanArrayCookieMagic:
    case kKernelHeapHeaderMagic:
    case kKernelHeapRedzoneMagic:
      return "heap-buffer-overflow";
    case kAsanHeapFreeMagic:
    case kKernelHeapFreeMagic:
      return "heap-use-after-free";
    case kAsanGlobalRedzoneMagic:
      return "global-buffer-overflow";
    case kAsanUserPoisonedMemoryMagic:
      return "use-after-poison";
    case kAsanContiguousContainerOOBMagic:
      return "container-overflow";
    case kAsanStackLeftRedzoneMagic:
      return "stack-buffer-underflow";
    case kAsanStackMidRedzoneMagic:
    case kAsanStackRightRedzoneMagic:
      return "stack-buffer-overflow";
    case kAsanAllocaLeftMagic:
    case kAsanAllocaRightMagic:
      return "dynamic-stack-buffer-overflow";
    case kAsanStackAfterReturnMagic:
      return "stack-use-after-return";
    case kAsanStackUseAfterScopeMagic:
      return "stack-use-after-scope";
  }
  return "unknown-crash";
}

static bool IsFree(const KernelError &error) {
  return error.kind == kKernelDoubleFree || error.kind == kKernelBadFree;
}

static const char *BugTypeOf(const KernelError &error) {
  if (IsFree(error))
    return error.kind == kKernelDoubleFree ? "double-free" : "bad-free";
  return BugTypeOfAccess(error.shadow);
}

static void PrintHeadline(const KernelError &error, const char *bug_type) {
  const uptr pc = error.frame_count ? CallBefore(error.return_addresses[0]) : 0;
  Decorator d;
  Printf("%s", d.Error());
  Report("ERROR: AddressSanitizer: %s%s on amdgpu device %d at pc %p\n",
         error.kind == kKernelDoubleFree ? "attempting " : "", bug_type,
         error.device, reinterpret_cast<void *>(pc));
  Printf("%s%s", d.Default(), d.Access());
  if (IsFree(error))
    Printf("FREE");
  else
    Printf("%s of size %zu",
           error.kind == kKernelRead    ? "READ"
           : error.kind == kKernelWrite ? "WRITE"
                                        : "ACCESS",
           error.size);
  Printf(" in workgroup id (%llu,%llu,%llu)%s\n", error.workgroup[0],
         error.workgroup[1], error.workgroup[2], d.Default());
}

static void PrintKernelStack(const uptr *return_addresses, uptr count,
                             const CodeObjectSource *source) {
  InternalScopedString text;
  uptr number = 0;
  for (uptr i = 0; i < count; i++) {
    const SymbolizedStackHolder frames(
        SymbolizeKernelPc(CallBefore(return_addresses[i]), source));
    RenderKernelFrames(frames.get(), &number, &text);
  }
  Printf("%s\n", count ? text.data() : "    <empty stack>\n");
}

// How many lanes from `first` on are neighbours with evenly spaced addresses.
static uptr RunLength(const KernelLane *first, uptr available) {
  uptr n = 1;
  for (; n < available; n++) {
    const KernelLane &lane = first[n], &previous = first[n - 1];
    if (lane.work_item[0] != previous.work_item[0] + 1 ||
        lane.work_item[1] != previous.work_item[1] ||
        lane.work_item[2] != previous.work_item[2] ||
        lane.address - previous.address != first[1].address - first->address)
      break;
  }
  return n;
}

static void PrintLanes(const KernelError &error) {
  constexpr uptr kMostLines = 8;
  InternalScopedString text;
  uptr done = 0;
  for (uptr line = 0; line < kMostLines && done < error.lane_count; line++) {
    const KernelLane *run = &error.lanes[done];
    const uptr length = RunLength(run, error.lane_count - done);
    const KernelLane &last = run[length - 1];
    done += length;
    text.AppendF("    work-item%s %s%u", length > 1 ? "s" : "",
                 error.has_flat_work_items ? "" : "(", run->work_item[0]);
    if (length > 1)
      text.AppendF("..%u", last.work_item[0]);
    if (!error.has_flat_work_items)
      text.AppendF(",%u,%u)", run->work_item[1], run->work_item[2]);
    text.AppendF(" at %p", reinterpret_cast<void *>(run->address));
    if (last.address != run->address)
      text.AppendF("..%p, step %zd", reinterpret_cast<void *>(last.address),
                   run[1].address - run->address);
    text.Append("\n");
  }
  if (done < error.lane_count)
    text.AppendF("    and %zu more\n", error.lane_count - done);
  Printf("%s\n", text.data());
}

static void DescribeKernelHeapBlock(const KernelHeapBlock &block, uptr addr) {
  PrintPlaceInRegion(block.beg, block.size, addr);
  Decorator d;
  const uptr free_pc = block.free_pc, malloc_pc = block.malloc_pc;
  if (free_pc) {
    Printf("%sfreed by a kernel here:%s\n", d.Allocation(), d.Default());
    PrintKernelStack(&free_pc, 1, nullptr);
  }
  Printf("%s%sallocated by a kernel here:%s\n", d.Allocation(),
         free_pc ? "previously " : "", d.Default());
  PrintKernelStack(&malloc_pc, 1, nullptr);
}

static bool IsIntact(uptr tid, u32 stack_id) {
  return tid < asanThreadRegistry().NumThreadsLocked() &&
         stack_id <= StackDepotGetStats().n_uniq_ids &&
         StackDepotGet(stack_id).trace;
}

// A kernel that goes on after its error has made the write by now, and a host
// block's header lies in its redzone.
static bool HasDamagedHeader(const AsanChunkView &chunk) {
  return !IsIntact(chunk.AllocTid(), chunk.GetAllocStackId()) ||
         (chunk.IsQuarantined() &&
          !IsIntact(chunk.FreeTid(), chunk.GetFreeStackId()));
}

static void DescribeBadByte(const KernelError &error, const char *bug_type) {
  const uptr addr = error.bad_byte;
  void *ptr = reinterpret_cast<void *>(addr);
  DeviceBlock block;
  if (error.heap_block.beg)
    return DescribeKernelHeapBlock(error.heap_block, addr);
  if (!addr || !AddrIsInMem(addr))
    return Printf("Address %p is a wild pointer.\n\n", ptr);
  if (DescribeAddressIfKernelGlobal(addr))
    return;
  if (GetDeviceAllocator().Find(addr, &block))
    return PrintDeviceBlockDescription(block, addr);
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  if (chunk.IsValid() && HasDamagedHeader(chunk))
    return Printf(
        "%p is near the host heap block at %p, whose header has been "
        "overwritten.\n\n",
        ptr, reinterpret_cast<void *>(chunk.Beg()));
  PrintAddressDescription(addr, 1, bug_type);
}

static void PrintSummary(const KernelError &error, const char *bug_type) {
  if (!error.frame_count)
    return ReportErrorSummary(bug_type);
  const SymbolizedStackHolder frames(
      SymbolizeKernelPc(CallBefore(error.return_addresses[0]), error.source));
  const SymbolizedStack *frame = SkipInternalFrames(frames.get());
  ReportErrorSummary(bug_type, (frame ? frame : frames.get())->info);
}

static void PrintKernelError(const KernelError &error, const char *bug_type) {
  PrintHeadline(error, bug_type);
  PrintKernelStack(error.return_addresses, error.frame_count, error.source);

  InternalScopedString kernel;
  const bool has_name = GetKernelName(error.kernel_descriptor, &kernel);
  if (has_name)
    Printf("In kernel '%s', by", DemangleKernelName(kernel.data()));
  else
    Printf("By");
  Printf(" %zu lane(s) of the first wave to report:\n", error.lane_count);
  PrintLanes(error);

  DescribeBadByte(error, bug_type);
  const u32 tid = has_name ? PrintLaunchOfDispatch(kernel.data(), error.packet,
                                                   error.packet_index)
                           : kInvalidTid;
  if (tid != kInvalidTid)
    DescribeThread(GetThreadContextByTidLocked(tid));
  PrintSummary(error, bug_type);
}

void ReportKernelError(const KernelError &error) {
  const char *bug_type = BugTypeOf(error);
  const auto print = [&] { PrintKernelError(error, bug_type); };
  ReportDeviceError({GetCurrentTidOrInvalid(), bug_type, error.bad_byte, print},
                    error.is_fatal);
}

static int DeviceThatRuns(uptr pc) {
  const CodeObjectRef object(pc);
  return object ? object->place.device : -1;
}

void ReportKernelErrorRecord(const KernelErrorRecord &record) {
  const uptr site = record.site;
  KernelError error = {};
  error.kind = record.kind;
  error.is_fatal = record.is_fatal;
  error.device = DeviceThatRuns(site);
  error.return_addresses = &site;
  error.frame_count = 1;
  error.size = record.size;
  error.bad_byte = record.bad_byte;
  error.shadow = record.shadow;
  error.heap_block = record.heap_block;
  error.kernel_descriptor = record.kernel_descriptor;
  error.packet = record.packet;
  error.packet_index = record.packet_index;
  for (uptr axis = 0; axis < 3; axis++)
    error.workgroup[axis] = record.workgroup[axis];

  constexpr u32 kBits = KernelErrorRecord::kWorkItemBits;
  for (u32 i = 0; i < KernelErrorRecord::kLanes; i++) {
    if (!(record.lane_mask >> i & 1))
      continue;
    KernelLane &lane = error.lanes[error.lane_count++];
    lane.address = record.addresses[i];
    for (u32 axis = 0; axis < 3; axis++)
      lane.work_item[axis] =
          record.work_items[i] >> axis * kBits & ((1 << kBits) - 1);
  }
  ReportKernelError(error);
}

}  // namespace __asan
