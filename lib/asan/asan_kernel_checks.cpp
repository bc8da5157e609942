//===-- asan_kernel_checks.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Knows whether the application's kernels are checked.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_kernel_checks.h"

#include "asan/asan_kernel_suppressions.h"
#include "lsan/lsan_common.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

void ReportPendingKernelErrors() {}

bool KernelsAreChecked() { return false; }

bool NoteApplicationKernel(const char *, bool) { return false; }

void AwaitKernelsAtExit(int) {}

const char *DemangleKernelName(const char *name) {
  // The result comes from malloc, and is not the program's leak.
  const __lsan::ScopedInterceptorDisabler disabler;
  return name[0] == '_' && name[1] == 'Z'
             ? Symbolizer::GetOrInit()->Demangle(name)
             : name;
}

bool IsKernelSuppressed(const char *name) {
  return HaveKernelSuppressions() &&
         (MatchesKernelSuppression(name) ||
          MatchesKernelSuppression(DemangleKernelName(name)));
}

}  // namespace __asan
