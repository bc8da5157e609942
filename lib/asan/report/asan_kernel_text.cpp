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
#include "asan/report/asan_readable_names.h"
#include "sanitizer_common/sanitizer_stackdepot.h"
#include "sanitizer_common/sanitizer_stacktrace_printer.h"

namespace __asan {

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
        text->AppendF("Kernel '%s'", ReadableName(launch.kernel));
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
  for (uptr i = 0; i < list.count; i++)
    if (list.launches[i].caller.tid != kInvalidTid)
      DescribeThread(GetThreadContextByTidLocked(list.launches[i].caller.tid));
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
