// This process's environment, and replacing the process with another program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_PROCESS_H
#define AMDGPU_ASAN_PROCESS_H

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace amdgpu_asan {

using Arguments = std::vector<std::string>;

/// An empty variable counts as unset.
std::optional<std::string> getVariable(const char *Name);
void setVariable(const char *Name, const std::string &Value);
void setVariableIfUnset(const char *Name, const std::string &Value);

/// Looks a name without a slash up in PATH, as a shell does.
std::optional<std::filesystem::path> findProgram(const std::string &Name);

/// Becomes the program, which thereby owns the signals and the exit status.
[[noreturn]] void execute(Arguments Command);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_PROCESS_H
