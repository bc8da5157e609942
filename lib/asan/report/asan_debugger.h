//===-- asan_debugger.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What makes a checked program easy to run under a debugger.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_DEBUGGER_H
#define ASAN_DEBUGGER_H

#include "sanitizer_common/sanitizer_internal_defs.h"

// Does nothing. Each report calls it, so that one breakpoint stops at them all.
extern "C" SANITIZER_INTERFACE_ATTRIBUTE void __amdgpu_asan_on_report();

namespace __asan {

// LeakSanitizer stops the threads with ptrace, and a process can have only one
// tracer. Returns true if it has one.
bool WarnIfDebuggerPreventsLeakCheck();

}  // namespace __asan

#endif  // ASAN_DEBUGGER_H
