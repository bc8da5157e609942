//===-- asan_kernel_report.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns the errors that kernels have reported into findings.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_REPORT_H
#define ASAN_KERNEL_REPORT_H

#include "asan/kernel/asan_kernel_symbolizer.h"
#include "asan/report/asan_finding.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

// Completes a finding that has its wave's lanes, and reports it. `source` may
// be null. These return only if the error is recoverable and halt_on_error=0.
void ReportKernelError(Finding *finding, WaveFacts *wave,
                       const uptr *return_addresses, uptr count,
                       const CodeObjectSource *source);
// `details` and `launch` may be null. `conflict` is used only for data races
// and for barrier divergence.
void ReportKernelErrorRecord(const KernelErrorRecord &record,
                             const BoundsDetails *details,
                             const KernelConflict &conflict,
                             UnwrittenRun unwritten,
                             const DispatchCopy *launch);

// Completes the finding of a GPU fault with the access that caused it, and
// reports it.
void ReportNotedAccess(Finding *finding, const NotedAccess &access);

}  // namespace __asan

#endif  // ASAN_KERNEL_REPORT_H
