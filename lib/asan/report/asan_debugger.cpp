//===-- asan_debugger.cpp -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Defines the function that a debugger can break on to stop at every report,
// and detects whether a debugger is attached.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_debugger.h"

#include "sanitizer_common/sanitizer_common.h"

// Without the asm statement, the compiler would drop the calls of this
// function.
NOINLINE void __amdgpu_asan_on_report() { __asm__ volatile("" ::: "memory"); }

namespace __asan {

static bool IsTraced() {
  static constexpr char kField[] = "\nTracerPid:";
  InternalMmapVector<char> status;
  if (!ReadFileToVector("/proc/self/status", &status))
    return false;
  status.push_back('\0');
  const char *field = internal_strstr(status.data(), kField);
  return field &&
         internal_simple_strtoll(field + sizeof(kField) - 1, nullptr, 10);
}

bool WarnIfDebuggerPreventsLeakCheck() {
  static atomic_uint8_t warned;
  if (!IsTraced())
    return false;
  if (!atomic_exchange(&warned, 1, memory_order_relaxed))
    Report(
        "WARNING: %s: leaks are not looked for, since a debugger or a tracer "
        "is attached\n",
        SanitizerToolName);
  return true;
}

}  // namespace __asan
