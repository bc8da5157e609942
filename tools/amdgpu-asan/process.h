// This process's environment, and replacing the process with another program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_PROCESS_H
#define AMDGPU_ASAN_PROCESS_H

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace amdgpu_asan {

using Arguments = std::vector<std::string>;

struct Termination {
  static Termination of(int WaitStatus);

  int Status = 0;
  int Signal = 0; ///< Unless 0, it ended the process.
};

struct Captured {
  bool Succeeded;
  std::string Output; ///< Standard error too.
};

/// An empty variable counts as unset.
std::optional<std::string> getVariable(const char *Name);
void setVariable(const char *Name, const std::string &Value);
void setVariableIfUnset(const char *Name, const std::string &Value);

/// Looks a name without a slash up in PATH, as a shell does.
std::optional<std::filesystem::path> findProgram(const std::string &Name);

/// Runs the program, which is named by its path, for a limited time.
Captured capture(const Arguments &Command,
                 std::chrono::seconds Limit = std::chrono::minutes(2));

/// Becomes the program, which thereby owns the signals and the exit status.
[[noreturn]] void execute(Arguments Command);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_PROCESS_H
