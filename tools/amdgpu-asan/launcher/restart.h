// Starts this process again with more libraries preloaded, in a way that the
// program and its children cannot see.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_LAUNCHER_RESTART_H
#define AMDGPU_ASAN_LAUNCHER_RESTART_H

#include <string_view>

namespace amdgpu_asan::launcher {

/// The arrays that the kernel put on the stack.
struct Invocation {
  char **Argv;
  char **Environment;

  /// Empty if the variable is not set.
  std::string_view variable(std::string_view Name) const;
};

/// Puts Libraries in front of LD_PRELOAD. Returns only on failure.
void restart(const Invocation &Process, std::string_view Libraries);

/// If restart() started this process, undoes its change and returns true.
bool finishRestart(const Invocation &Process);

} // namespace amdgpu_asan::launcher

#endif // AMDGPU_ASAN_LAUNCHER_RESTART_H
