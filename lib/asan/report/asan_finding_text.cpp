//===-- asan_finding_text.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints a finding as the text of a report, with a layout for each detector.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_finding_text.h"

#include "asan/asan_descriptions.h"
#include "asan/asan_flags.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_copy_shadow.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/report/asan_dispatch_text.h"
#include "asan/report/asan_finding_kind.h"
#include "asan/report/asan_kernel_text.h"
#include "asan/report/asan_lane_text.h"
#include "asan/report/asan_place_text.h"
#include "asan/report/asan_readable_names.h"
#include "sanitizer_common/sanitizer_hsa_types.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

static void *AsPointer(uptr addr) { return reinterpret_cast<void *>(addr); }

static const char *NameOf(Finding::Operation operation) {
  static const char *const kNames[] = {"ACCESS", "READ", "WRITE",  "FREE",
                                       "FREE",   "CALL", "BARRIER"};
  return kNames[operation];
}

// `detail` is the second line, and may be empty.
static void PrintHeadline(const InternalScopedString &headline,
                          const InternalScopedString &detail) {
  Decorator d;
  Printf("%s", d.Error());
  Report("ERROR: AddressSanitizer: %s\n", headline.data());
  Printf("%s", d.Default());
  if (detail.length())
    Printf("%s%s%s\n", d.Access(), detail.data(), d.Default());
}

static void PrintWhyCpuCannotReach(const DeviceBlock &block) {
  const char *reason =
      "it is VRAM, which is mapped for the CPU only if the GPU has a large BAR";
  if (KindOf(block) == DeviceBlockKind::kIpcImport)
    reason = "it is another process's memory, which was mapped for GPUs only";
  else if (block.IsAdopted())
    reason = "it is a mapping to which the CPU has not been given such access";
  Printf(
      "Hint: the region is live, but the CPU cannot reach it: %s. Copy the "
      "data with hipMemcpy, or use pinned or managed memory.\n\n",
      reason);
}

static void PrintCopy(const CopyFacts &copy) {
  if (!copy.size)
    return Printf(
        "An asynchronous copy was writing there. Another thread has waited for "
        "it since.\n\n");
  Decorator d;
  Printf(
      "%s[%p,%p) is the %s of an asynchronous copy that had not been waited "
      "for, queued by thread %s here:%s\n",
      d.Allocation(), AsPointer(copy.beg), AsPointer(copy.beg + copy.size),
      copy.is_source ? "source" : "destination",
      AsanThreadIdAndName(copy.caller.tid).c_str(), d.Default());
  StackDepotGet(copy.caller.stack_id).Print();
  if (copy.caller.tid != kInvalidTid)
    DescribeThread(GetThreadContextByTidLocked(copy.caller.tid));
}

static void PrintRestOfHostError(const Finding &finding, const char *kind) {
  finding.stack.Print();
  if (finding.detector == Finding::kStreamRace)
    PrintCopy(finding.copy);
  PrintPlace(finding.place, finding.address, kind);
  if (finding.is_out_of_cpu_reach && !finding.place.block.IsFreed())
    PrintWhyCpuCannotReach(finding.place.block);
  DescribeThread(GetCurrentThread());
  ReportErrorSummary(kind, &finding.stack);
}

static void PrintHostAccess(const Finding &finding, const char *kind) {
  InternalScopedString headline, detail;
  headline.AppendF("%s on address %p at pc %p bp %p sp %p", kind,
                   AsPointer(finding.address), AsPointer(finding.pc),
                   AsPointer(finding.bp), AsPointer(finding.sp));
  detail.AppendF("%s of ", NameOf(finding.operation));
  if (finding.size)
    detail.AppendF("size %zu", finding.size);
  else
    detail.Append("unknown size");
  detail.AppendF(" at %p thread %s", AsPointer(finding.address),
                 AsanThreadIdAndName(GetCurrentTidOrInvalid()).c_str());
  PrintHeadline(headline, detail);
  PrintRestOfHostError(finding, kind);
}

static void PrintFreeCall(const Finding &finding, const char *kind) {
  void *ptr = AsPointer(finding.address);
  const DeviceBlock &block = finding.place.block;
  const u32 tid = GetCurrentTidOrInvalid();
  InternalScopedString headline;
  if (finding.wrong_free)
    headline.AppendF("%s (%s vs %s) on %p", kind, AllocatorOf(finding),
                     finding.wrong_free, ptr);
  else if (finding.address != block.beg)
    headline.AppendF(
        "attempting free on address which was not malloc()-ed: %p in thread "
        "T%d",
        ptr, tid);
  else if (block.state == DeviceBlock::kOrphaned)
    headline.AppendF(
        "attempting free on address from an earlier lifetime of the HSA "
        "runtime: %p in thread T%d",
        ptr, tid);
  else
    headline.AppendF("attempting %s on %p in thread T%d:", kind, ptr, tid);
  PrintHeadline(headline, InternalScopedString());
  PrintRestOfHostError(finding, kind);
}

static void PrintPoolCall(const Finding &finding, const char *kind) {
  InternalScopedString headline;
  headline.AppendF("%s on address %p in thread T%d: %s", kind,
                   AsPointer(finding.address), GetCurrentTidOrInvalid(),
                   finding.misuse);
  PrintHeadline(headline, InternalScopedString());
  PrintRestOfHostError(finding, kind);
}

static void AppendWaveAccess(const Finding &finding,
                             InternalScopedString *text) {
  const u64 *workgroup = finding.wave->workgroup;
  text->Append(NameOf(finding.operation));
  if (!IsFree(finding) && finding.operation != Finding::kCall &&
      finding.operation != Finding::kBarrier)
    text->AppendF(" of size %zu", finding.size);
  text->AppendF(" in workgroup id (%llu,%llu,%llu)", workgroup[0], workgroup[1],
                workgroup[2]);
}

static void PrintWave(const Finding &finding) {
  PrintKernelStack(finding.wave->frames);
  if (finding.kernel)
    Printf("In kernel '%s', by", ReadableName(finding.kernel));
  else
    Printf("By");
  Printf(" %zu lane(s) of the first wave to report:\n",
         finding.wave->lane_count);
  PrintLanes(*finding.wave);
}

static void PrintStreamOfKernel(const Finding &finding) {
  if (StreamOfUse(finding) != StreamId::kNone)
    PrintStream("The kernel runs in", StreamOfUse(finding));
}

static void PrintLaunchAndSummary(const Finding &finding, const char *kind) {
  if (finding.dispatch)
    PrintDispatch(*finding.dispatch, NumberOfLaunch(finding));
  PrintStreamOfKernel(finding);
  PrintLaunches(finding.launches);
  const SymbolizedStack *frames = finding.wave->frames;
  if (!frames)
    return ReportErrorSummary(kind);
  const SymbolizedStack *frame = SkipInternalFrames(frames);
  ReportErrorSummary(kind, (frame ? frame : frames)->info);
}

// Whether the address would be in or near the block if a 32-bit index had not
// wrapped around.
static bool LooksLikeWrappedIndex(const DeviceBlock &block, uptr addr,
                                  uptr access_size) {
  if (DistanceFrom(block, addr) <= kOverflowReach)
    return false;
  const uptr element_sizes[] = {access_size, 1, 2, 4, 8, 16};
  for (const uptr element_size : element_sizes)
    if (Min(DistanceFrom(block, addr + (element_size << 32)),
            DistanceFrom(block, addr - (element_size << 32))) <= kOverflowReach)
      return true;
  return false;
}

static void PrintHintsOnJump(const Finding &finding) {
  const Place &place = finding.place;
  if (place.kind != Place::kDeviceBlock)
    return;
  if (LooksLikeWrappedIndex(place.block, finding.address, finding.size))
    Printf(
        "Hint: the distance suggests an index of 32 bits that has wrapped "
        "around.\n\n");
  if (place.has_neighbor)
    Printf(
        "Hint: the pointer came from the region above, but the address is in "
        "the live %zu-byte region at %p. If that is meant, set "
        "ASAN_OPTIONS=detect_far_jumps=0.\n\n",
        place.neighbor.size, AsPointer(place.neighbor.beg));
}

static void PrintKernelError(const Finding &finding, const char *kind) {
  InternalScopedString headline, detail;
  headline.AppendF(
      "%s%s on amdgpu device %d at pc %p",
      finding.operation == Finding::kSecondFree ? "attempting " : "", kind,
      finding.device, AsPointer(finding.pc));
  AppendWaveAccess(finding, &detail);
  PrintHeadline(headline, detail);
  PrintWave(finding);
  if (finding.conflict)
    PrintConflict(*finding.conflict);
  if (finding.unwritten.end)
    Printf("Nothing has written bytes [%zu,%zu) of this object%s:\n",
           finding.unwritten.beg, finding.unwritten.end,
           finding.unwritten.may_go_on ? ", and perhaps more" : "");
  if (finding.operation != Finding::kBarrier)
    PrintPlace(finding.place, finding.address, kind);
  PrintHintsOnJump(finding);
  if (IsCopyPoison(finding.shadow))
    Printf(
        "Hint: an asynchronous copy to this address is pending. If the kernel "
        "is in order with it, call hipHostGetDevicePointer on the memory "
        "first.\n\n");
  PrintLaunchAndSummary(finding, kind);
}

static void PrintOccasion(CanaryOccasion occasion, const StackTrace &stack) {
  static const char *const kWhen[] = {"when the region was freed",
                                      "when the region left the quarantine",
                                      "after a kernel",
                                      "when the HSA runtime shut down",
                                      "at exit",
                                      "before madvise or mprotect"};
  const char *when = kWhen[static_cast<uptr>(occasion)];
  if (occasion == CanaryOccasion::kExit) {
    Printf("found %s\n\n", when);
    return;
  }
  Printf("found %s, by thread %s here:\n", when,
         AsanThreadIdAndName(GetCurrentTidOrInvalid()).c_str());
  stack.Print();
  DescribeThread(GetCurrentThread());
}

// A canary tells which bytes were written, but not by whom.
static void PrintSuspects(const Finding &finding) {
  PrintStreamOfKernel(finding);
  if (!finding.canary.any_launch) {
    Printf(
        "No kernel was launched through HIP since the canary was last intact. "
        "The write came from the host, a copy, or a kernel that was already "
        "running.\n\n");
  } else {
    Printf("Launched since the canary was last intact, newest first:\n");
    PrintLaunches(finding.launches);
    if (!finding.canary.has_sole_kernel &&
        !flags()->device_canaries_after_kernel)
      Printf(
          "HINT: ASAN_OPTIONS=device_canaries_after_kernel=1 names the kernel "
          "that did it.\n\n");
  }
  if (finding.place.block.flags & DeviceBlock::kExported)
    Printf("The region is exported, so another process may have done it.\n\n");
  if (finding.place.block.IsHostMemory())
    Printf("Host code that is not instrumented may have done it too.\n\n");
}

static void PrintChangedCanary(const Finding &finding, const char *kind) {
  const CanaryDamage &damage = finding.canary.damage;
  InternalScopedString headline, detail;
  headline.AppendF("%s on address %p, found by a canary", kind,
                   AsPointer(finding.address));
  detail.AppendF("WRITE changed %zu byte(s) in [%p,%p) to", damage.count,
                 AsPointer(damage.first), AsPointer(damage.last + 1));
  for (uptr i = 0; i < damage.sample_size; i++)
    detail.AppendF(" %02x", damage.sample[i]);
  if (damage.count > damage.sample_size)
    detail.Append(" ...");
  PrintHeadline(headline, detail);
  PrintOccasion(finding.canary.occasion, finding.stack);
  PrintPlace(finding.place, finding.address, kind);
  if (finding.place.has_neighbor) {
    Printf(
        "The change starts where the redzone does, so it may be an overflow of "
        "the region before:\n");
    PrintDeviceBlockDescription(finding.place.neighbor, finding.address);
  }
  PrintSuspects(finding);

  if (finding.kernel) {
    InternalScopedString summary;
    summary.AppendF("%s in %s", kind, ReadableName(finding.kernel));
    return ReportErrorSummary(summary.data());
  }
  const StackTrace allocation =
      StackDepotGet(GetDeviceChunkStart(finding.place.block).stack_id);
  ReportErrorSummary(kind, &allocation);
}

static void PrintReasons(const Finding &finding) {
  static constexpr struct {
    u32 bit;
    const char *text;
  } kReasons[] = {
      {HsaEvent::kNotPresent, "page not present"},
      {HsaEvent::kReadOnly, "write to a read-only page"},
      {HsaEvent::kNoExecute, "execution of a data page"},
      {HsaEvent::kHostOnly, "page is for the host only"},
      {HsaEvent::kDramEcc, "DRAM ECC failure"},
      {HsaEvent::kImprecise, "the address is imprecise"},
      {HsaEvent::kSramEcc, "SRAM ECC failure"},
      {HsaEvent::kHang, "GPU hang"},
  };
  InternalScopedString text;
  for (const auto &reason : kReasons)
    if (finding.fault_reasons & reason.bit)
      text.AppendF("%s%s", text.length() ? ", " : "", reason.text);
  Decorator d;
  Printf("%sGPU memory fault: %s. %s%s\n\n", d.Access(),
         text.length() ? text.data() : "no reason given",
         finding.wave ? "The access above is the last checked one to that page."
                      : "The address is that of the page.",
         d.Default());
}

static void PrintPlaceOfFault(const Finding &finding, const char *kind) {
  const Place &place = finding.place;
  const uptr addr = finding.address;
  // A fault gives only the page, which is too coarse to name a host variable.
  // So host memory is described only if a kernel has noted the exact access.
  if (place.kind == Place::kHostMemory && finding.wave)
    PrintPlace(place, addr, kind);
  if (place.kind == Place::kHostMemory)
    Printf(
        "Hint: the address is in ordinary host memory. Without XNACK, a "
        "kernel can use that only after hipHostRegister.\n\n");
  else if (place.kind == Place::kElsewhere)
    Printf("The address is in no live or recently freed region.\n\n");
  else
    PrintPlace(place, addr, kind);
  if (place.kind == Place::kDeviceBlock && place.block.IsUsable() &&
      KindOf(place.block) != DeviceBlockKind::kReservation &&
      place.block.Contains(addr))
    Printf(
        "Hint: the region is live, but this GPU has not been given such "
        "access to it.\n\n");
  if (place.has_neighbor) {
    Printf("The nearest region:\n");
    PrintDeviceBlockDescription(place.neighbor, addr);
  }
}

static void PrintGpuFault(const Finding &finding, const char *kind) {
  InternalScopedString headline, detail;
  headline.AppendF("%s on amdgpu device %d at address %p", kind, finding.device,
                   AsPointer(finding.address));
  if (finding.wave)
    AppendWaveAccess(finding, &detail);
  PrintHeadline(headline, detail);
  if (finding.wave)
    PrintWave(finding);
  PrintReasons(finding);
  PrintPlaceOfFault(finding, kind);
  if (finding.wave)
    return PrintLaunchAndSummary(finding, kind);
  if (finding.launches.count || finding.launches.omitted) {
    Printf("Launched last, newest first:\n");
    PrintLaunches(finding.launches);
  }
  ReportErrorSummary(kind);
}

// A checksum tells that bytes were written, but not where in the program.
static void PrintChangedSource(const Finding &finding, const char *kind) {
  InternalScopedString headline, detail;
  headline.AppendF("%s on address %p, found by a checksum", kind,
                   AsPointer(finding.address));
  detail.AppendF("WRITE changed some of the bytes in [%p,%p)",
                 AsPointer(finding.address),
                 AsPointer(finding.address + finding.copy.changed_size));
  PrintHeadline(headline, detail);
  Printf("found by thread %s here:\n",
         AsanThreadIdAndName(GetCurrentTidOrInvalid()).c_str());
  finding.stack.Print();
  PrintCopy(finding.copy);
  PrintPlace(finding.place, finding.address, kind);
  DescribeThread(GetCurrentThread());
  const StackTrace copy = StackDepotGet(finding.copy.caller.stack_id);
  ReportErrorSummary(kind, &copy);
}

static void PrintStreamRace(const Finding &finding, const char *kind) {
  if (finding.copy.changed_size)
    return PrintChangedSource(finding, kind);
  if (!IsFree(finding))
    return PrintHostAccess(finding, kind);
  InternalScopedString headline, detail;
  headline.AppendF("%s on address %p", kind, AsPointer(finding.address));
  detail.AppendF("FREE at %p thread %s", AsPointer(finding.address),
                 AsanThreadIdAndName(GetCurrentTidOrInvalid()).c_str());
  PrintHeadline(headline, detail);
  PrintRestOfHostError(finding, kind);
}

void PrintFinding(const Finding &finding) {
  const char *kind = KindOfBug(finding);
  switch (finding.detector) {
    case Finding::kHostAccess:
      return PrintHostAccess(finding, kind);
    case Finding::kFreeCall:
      return PrintFreeCall(finding, kind);
    case Finding::kKernel:
      return PrintKernelError(finding, kind);
    case Finding::kCanary:
      return PrintChangedCanary(finding, kind);
    case Finding::kPoolCall:
      return PrintPoolCall(finding, kind);
    case Finding::kGpuFault:
      return PrintGpuFault(finding, kind);
    case Finding::kStreamRace:
      return PrintStreamRace(finding, kind);
  }
}

}  // namespace __asan
