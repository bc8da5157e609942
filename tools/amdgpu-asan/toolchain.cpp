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

std::optional<fs::path> findLlvmTool(const std::string &Name) {
  if (auto Tool = findProgram(fs::path(LlvmToolsFolder) / Name))
    return Tool;
  return findProgram(Name + "-" + LlvmMajorVersion);
}

/// The device runtime is bitcode, and the resource directory has clang's own
/// headers. Both are those of one LLVM.
static void requireOurVersion(const fs::path &Clang) {
  const std::string Said = capture({Clang, "--version"}).Output;
  if (Said.find(std::string("clang version ") + LlvmMajorVersion + ".") ==
      std::string::npos)
    throw Error(ExitStatus::Failure,
                std::string(ClangVariable) + " names '" +
                    Said.substr(0, Said.find('\n')) +
                    "', but the device runtime and the headers are for clang " +
                    LlvmMajorVersion +
                    "; use that, or check host code alone "
                    "with 'pkg-config amdgpu-asan-host-clang'");
}

fs::path findClang() {
  const std::string Remedy = std::string("; install clang-") +
                             LlvmMajorVersion + ", or set " + ClangVariable +
                             " to its path";
  if (const auto Named = getVariable(ClangVariable)) {
    if (const auto Clang = findProgram(*Named)) {
      requireOurVersion(*Clang);
      return *Clang;
    }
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
