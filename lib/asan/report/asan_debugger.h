//===-- asan_debugger.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Support for running a checked program under a debugger.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_DEBUGGER_H
#define ASAN_DEBUGGER_H

#include "sanitizer_common/sanitizer_internal_defs.h"

// Does nothing. Each report calls it, so that one breakpoint stops at them all.
extern "C" SANITIZER_INTERFACE_ATTRIBUTE void __amdgpu_asan_on_report();

namespace __asan {

// Returns true, and warns once, if a debugger or a tracer is attached. The leak
// check cannot run then: it stops the threads with ptrace, and a process can
// have only one tracer.
bool WarnIfDebuggerPreventsLeakCheck();

}  // namespace __asan

#endif  // ASAN_DEBUGGER_H
