//===-- asan_hip_report.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports of bad arguments to HIP's calls.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_report.h"

#include "asan/asan_descriptions.h"
#include "asan/report/asan_place_text.h"
#include "asan/asan_errors.h"
#include "asan/asan_report.h"
#include "asan/asan_suppressions.h"
#include "sanitizer_common/sanitizer_stackdepot.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

static THREADLOCAL ThreadAndStack graph_node_origin;

// Leaves the call's whole stack in `stack`.
static bool ShouldReport(const ScopedHipCall &call, BufferedStackTrace *stack) {
  if (!flags()->check_hip_calls || IsInterceptorSuppressed(call.function()))
    return false;
  stack->Unwind(call.pc(), call.bp(), nullptr,
                common_flags()->fast_unwind_on_fatal);
  return !HaveStackTraceBasedSuppressions() || !IsStackTraceSuppressed(stack);
}

static BadDeviceAccess AccessBy(const ScopedHipCall &call, uptr addr, uptr size,
                                bool is_write) {
  return {addr,      size,      is_write,
          call.pc(), call.bp(), reinterpret_cast<uptr>(&call),
          nullptr};
}

bool ReportHipBlockAccess(const ScopedHipCall &call, const DeviceBlock &block,
                          uptr addr, uptr size, bool is_write) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  ReportUnshadowedAccess(block, AccessBy(call, addr, size, is_write),
                         /*fatal=*/false);
  return true;
}

static void DescribeSymbol(const HipAccess::Symbol &symbol, uptr addr) {
  DataInfo info;
  const bool is_named =
      common_flags()->symbolize &&
      Symbolizer::GetOrInit()->SymbolizeData(
          reinterpret_cast<uptr>(symbol.host_address), &info) &&
      info.name;
  const bool is_before = addr < symbol.beg;
  Decorator d;
  Printf(
      "%s%p is located %zu bytes %s global variable '%s' (%p) of size %zu\n%s",
      d.Location(), reinterpret_cast<void *>(addr),
      is_before ? symbol.beg - addr : addr - symbol.beg - symbol.size,
      is_before ? "before" : "after", is_named ? info.name : "<unknown>",
      reinterpret_cast<void *>(symbol.beg), symbol.size, d.Default());
  info.Clear();
  Printf("The variable is in device code.\n\n");
  DescribeGraphNodeOrigin();
}

bool ReportHipSymbolOverflow(const ScopedHipCall &call,
                             const HipAccess::Symbol &symbol, uptr addr,
                             uptr size) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  const char *bug_type = "global-buffer-overflow";
  const auto print = [&] {
    PrintBadAccess(bug_type, AccessBy(call, addr, size, symbol.is_written));
    stack.Print();
    DescribeSymbol(symbol, addr);
    ReportErrorSummary(bug_type, &stack);
  };
  ReportDeviceError({GetCurrentTidOrInvalid(), bug_type, addr, print},
                    /*fatal=*/false);
  return true;
}

bool ReportBadHipFree(const ScopedHipCall &call, const DeviceBlock &block,
                      uptr addr) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  // Its first free may still be under way.
  DeviceBlock described = block;
  const ThreadAndStack end = GetDeviceChunkEnd(block);
  if (end.tid != kInvalidTid)
    MarkDeviceChunkFreed(&described, end);
  ReportInvalidDeviceFree(described, addr, &stack);
  return true;
}

bool ReportHipFreeMismatch(const ScopedHipCall &call, uptr addr) {
  BufferedStackTrace stack;
  if (!flags()->alloc_dealloc_mismatch || !ShouldReport(call, &stack))
    return false;
  ReportDeviceFreeOfForeignMemory(call.function(), addr, &stack);
  return true;
}

bool ReportWildHipFree(const ScopedHipCall &call, uptr addr) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  ReportFreeNotMalloced(addr, &stack);
  return true;
}

ScopedGraphNodeOrigin::ScopedGraphNodeOrigin(ThreadAndStack origin) {
  graph_node_origin = origin;
}

ScopedGraphNodeOrigin::~ScopedGraphNodeOrigin() { graph_node_origin = {}; }

void DescribeGraphNodeOrigin() {
  if (!graph_node_origin.stack_id)
    return;
  Decorator d;
  Printf("%sThe graph's node was set up by thread %s here:%s\n", d.Allocation(),
         AsanThreadIdAndName(graph_node_origin.tid).c_str(), d.Default());
  StackDepotGet(graph_node_origin.stack_id).Print();
}

}  // namespace __asan
