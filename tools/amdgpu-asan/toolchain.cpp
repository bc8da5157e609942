// Finds the LLVM programs that the command relies on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "toolchain.h"

#include "config.h"
#include "error.h"
#include "process.h"

#include <string>

namespace fs = std::filesystem;

namespace amdgpu_asan {

constexpr const char *ClangVariable = "AMDGPU_ASAN_CLANG";

/// Prefers the LLVM of the build, whose headers the resource directory holds.
static std::optional<fs::path> findLlvmTool(const std::string &Name) {
  if (auto Tool = findProgram(fs::path(LlvmToolsFolder) / Name))
    return Tool;
  return findProgram(Name + "-" + LlvmMajorVersion);
}

fs::path findClang() {
  const std::string Remedy = std::string("; install clang-") +
                             LlvmMajorVersion + ", or set " + ClangVariable +
                             " to its path";
  if (const auto Named = getVariable(ClangVariable)) {
    if (const auto Clang = findProgram(*Named))
      return *Clang;
    throw Error(ExitStatus::NotFound,
                "cannot find the compiler '" + *Named + "'" + Remedy);
  }
  if (const auto Clang = findLlvmTool("clang"))
    return *Clang;
  throw Error(ExitStatus::NotFound, "cannot find the compiler" + Remedy);
}

std::optional<fs::path> findSymbolizer() {
  if (auto Symbolizer = findLlvmTool("llvm-symbolizer"))
    return Symbolizer;
  return findProgram("llvm-symbolizer");
}

} // namespace amdgpu_asan
