//===-- asan_kernel_text.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parts of a report's text that are about kernels.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_kernel_text.h"

#include "asan/asan_descriptions.h"
#include "asan/asan_thread.h"
#include "lsan/lsan_common.h"
#include "sanitizer_common/sanitizer_stackdepot.h"
#include "sanitizer_common/sanitizer_stacktrace_printer.h"

namespace __asan {

const char *DemangleKernelName(const char *name) {
  // The result comes from malloc, and is not the program's leak.
  const __lsan::ScopedInterceptorDisabler disabler;
  return name[0] == '_' && name[1] == 'Z'
             ? Symbolizer::GetOrInit()->Demangle(name)
             : name;
}

void RenderKernelFrames(const SymbolizedStack *frames,
                        InternalScopedString *text) {
  for (int number = 0; frames; frames = frames->next) {
    StackTracePrinter::GetOrInit()->RenderFrame(
        text, common_flags()->stack_trace_format, number++,
        frames->info.address, &frames->info, common_flags()->symbolize_vs_style,
        common_flags()->strip_path_prefix);
    text->Append("\n");
  }
}

void PrintKernelStack(const SymbolizedStack *frames) {
  InternalScopedString text;
  RenderKernelFrames(frames, &text);
  Printf("%s\n", frames ? text.data() : "    <empty stack>\n");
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

void PrintLanes(const WaveFacts &wave) {
  constexpr uptr kMostLines = 8;
  InternalScopedString text;
  uptr done = 0;
  for (uptr line = 0; line < kMostLines && done < wave.lane_count; line++) {
    const KernelLane *run = &wave.lanes[done];
    const uptr length = RunLength(run, wave.lane_count - done);
    const KernelLane &last = run[length - 1];
    done += length;
    text.AppendF("    work-item%s %s%u", length > 1 ? "s" : "",
                 wave.has_flat_work_items ? "" : "(", run->work_item[0]);
    if (length > 1)
      text.AppendF("..%u", last.work_item[0]);
    if (!wave.has_flat_work_items)
      text.AppendF(",%u,%u)", run->work_item[1], run->work_item[2]);
    const char *format = wave.has_offsets ? "%s%zd" : "%s0x%012zx";
    if (!wave.has_no_addresses)
      text.AppendF(format, wave.has_offsets ? " at offset " : " at ",
                   run->address);
    if (last.address != run->address) {
      text.AppendF(format, "..", last.address);
      text.AppendF(", step %zd", run[1].address - run->address);
    }
    text.Append("\n");
  }
  if (done < wave.lane_count)
    text.AppendF("    and %zu more\n", wave.lane_count - done);
  Printf("%s\n", text.data());
}

void PrintConflict(const Finding::Conflict &other) {
  InternalScopedString text;
  if (other.operation == Finding::kBarrier) {
    text.Append(
        "They skipped the previous barrier, which other lanes of their wave "
        "reached here:");
  } else {
    text.AppendF("Previous %s",
                 other.operation == Finding::kRead ? "read" : "write");
    if (other.size)
      text.AppendF(" of size %zu", other.size);
    text.AppendF(
        " by work-item (%u,%u,%u) of another wave, with no barrier between:",
        other.work_item[0], other.work_item[1], other.work_item[2]);
  }
  Decorator d;
  Printf("%s%s%s\n", d.Access(), text.data(), d.Default());
  PrintKernelStack(other.frames);
}

static void AppendSubject(const LaunchFacts &launch,
                          InternalScopedString *text) {
  switch (launch.role) {
    case LaunchFacts::kSuspect:
      if (launch.kernel)
        text->AppendF("Kernel '%s'", DemangleKernelName(launch.kernel));
      else
        text->Append("A graph");
      return text->AppendF(" (launch %llu, HIP device %d) was launched",
                           launch.sequence, launch.hip_device);
    case LaunchFacts::kDispatch:
      return text->Append(launch.kernel ? "The kernel was launched"
                                        : "The kernel's graph was launched");
    case LaunchFacts::kLastLaunchOfName:
      return text->Append("A kernel of this name was last launched");
    case LaunchFacts::kLastCaptureOfName:
      return text->Append("A kernel of this name was last captured");
  }
}

void PrintLaunches(const LaunchList &list) {
  Decorator d;
  for (uptr i = 0; i < list.count; i++) {
    const LaunchFacts &launch = list.launches[i];
    InternalScopedString subject;
    AppendSubject(launch, &subject);
    Printf("%s%s by thread %s here:%s\n", d.Allocation(), subject.data(),
           AsanThreadIdAndName(launch.caller.tid).c_str(), d.Default());
    StackDepotGet(launch.caller.stack_id).Print();
  }
  if (list.omitted)
    Printf("%llu earlier launch(es) are not shown.\n\n", list.omitted);
}

void WarnOfStoppedQueue(u32 status, const LaunchList &last_launches) {
  const ScopedErrorReportLock report_lock;
  const ThreadRegistryLock registry_lock(&asanThreadRegistry());
  Report(
      "WARNING: %s: a GPU queue has stopped with HSA status 0x%x, as after a "
      "trap, a failed assertion or an overrun stack. Launched last, newest "
      "first:\n",
      SanitizerToolName, status);
  PrintLaunches(last_launches);
}

}  // namespace __asan
