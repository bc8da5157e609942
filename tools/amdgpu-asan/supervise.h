// Runs the program as a child, for the options that act after its end.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_SUPERVISE_H
#define AMDGPU_ASAN_SUPERVISE_H

#include "process.h"

namespace amdgpu_asan {

/// Passes signals on, and waits for the program. Those signals stay blocked
/// afterwards.
Termination supervise(const Arguments &Command);

/// Waits briefly for the processes that the program has left behind.
void waitForOrphans();

/// Drops those signals that came too late for the program, and lets the next
/// ones act on this process.
void acceptNewSignals();

/// Ends this process in the same way.
[[noreturn]] void endLike(Termination End);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_SUPERVISE_H
