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
#include "asan/asan_errors.h"
#include "asan/asan_report.h"
#include "asan/asan_suppressions.h"
#include "asan/check/asan_bad_free.h"
#include "asan/check/asan_host_access.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "asan/core/asan_thread_context.h"
#include "asan/report/asan_finding.h"
#include "asan/report/asan_report_finding.h"
#include "sanitizer_common/sanitizer_stackdepot.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

// Leaves the call's whole stack in `stack`.
static bool ShouldReport(const ScopedHipCall &call, BufferedStackTrace *stack) {
  if (!flags()->check_hip_calls || IsInterceptorSuppressed(call.function()))
    return false;
  stack->Unwind(call.pc(), call.bp(), nullptr,
                common_flags()->fast_unwind_on_fatal);
  return !HaveStackTraceBasedSuppressions() || !IsStackTraceSuppressed(stack);
}

bool ReportHipBlockAccess(const ScopedHipCall &call, const DeviceBlock &block,
                          uptr addr, uptr size, bool is_write) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  Finding finding =
      DescribeHostAccess(addr, size, is_write, call.pc(), call.bp(), stack);
  PlaceInBlock(block, &finding.place);
  ReportFinding(finding);
  return true;
}

bool ReportHipSymbolOverflow(const ScopedHipCall &call, const HipSymbol &symbol,
                             uptr addr, uptr size) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  DataInfo info;
  if (common_flags()->symbolize)
    Symbolizer::GetOrInit()->SymbolizeData(
        reinterpret_cast<uptr>(symbol.host_address), &info);
  Finding finding = DescribeHostAccess(addr, size, symbol.is_written, call.pc(),
                                       call.bp(), stack);
  finding.place.kind = Place::kDeviceGlobal;
  finding.place.globals[finding.place.global_count++] = {
      symbol.beg, symbol.size,    info.name ? info.name : "<unknown>",
      nullptr,    kUnknownDevice, kInGlobalMemory};
  ReportFinding(finding);
  info.Clear();
  return true;
}

bool ReportBadHipFree(const ScopedHipCall &call, const DeviceBlock &block,
                      uptr addr) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  ReportInvalidDeviceFree(block, addr, &stack);
  return true;
}

bool ReportHipFreeMismatch(const ScopedHipCall &call, uptr addr) {
  BufferedStackTrace stack;
  if (!ReportsDeviceFreeMismatch() || !ShouldReport(call, &stack))
    return false;
  ReportWrongFree(call.function(), addr, &stack);
  return true;
}

bool ReportWildHipFree(const ScopedHipCall &call, uptr addr) {
  BufferedStackTrace stack;
  if (!ShouldReport(call, &stack))
    return false;
  if (!IsRepeatedCall(stack))
    ReportFreeNotMalloced(addr, &stack);
  return true;
}

ScopedGraphNodeOrigin::ScopedGraphNodeOrigin(ThreadAndStack origin) {
  ThisThread().graph_node_origin = origin;
}

ScopedGraphNodeOrigin::~ScopedGraphNodeOrigin() {
  ThisThread().graph_node_origin = {};
}

}  // namespace __asan
