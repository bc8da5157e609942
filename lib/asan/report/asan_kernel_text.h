//===-- asan_kernel_text.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parts of a report's text that are about kernels.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_TEXT_H
#define ASAN_KERNEL_TEXT_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Appends one line for each frame.
void RenderKernelFrames(const SymbolizedStack *frames,
                        InternalScopedString *text);
void PrintKernelStack(const SymbolizedStack *frames);

void PrintConflict(const Finding::Conflict &other);

// Prints each launch with the host stack that made it.
void PrintLaunches(const LaunchList &list);

// Unlike the printers above, this takes the report lock and locks the thread
// registry itself.
void WarnOfStoppedQueue(u32 status, const LaunchList &last_launches);

}  // namespace __asan

#endif  // ASAN_KERNEL_TEXT_H
