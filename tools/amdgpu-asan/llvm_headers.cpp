// The headers of the LLVM that a clang was built from.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "llvm_headers.h"

#include "files.h"

#include <sstream>

namespace fs = std::filesystem;

namespace amdgpu_asan {

std::optional<LlvmHeaders> LlvmHeaders::of(const Clang &Compiler) {
  // The compiler may be a wrapper, but its resources are in PREFIX/lib/clang/N.
  const fs::path Prefix = fs::weakly_canonical(Compiler.Resources / "../../..");
  const fs::path Config = Prefix / "include/llvm/Config/llvm-config.h";
  // Several versions of LLVM may share a prefix.
  const std::string Version =
      "#define LLVM_VERSION_MAJOR " + std::to_string(Compiler.Major) + '\n';
  if (!isPresent(Config) || readFile(Config).find(Version) == std::string::npos)
    return std::nullopt;
  return LlvmHeaders{Prefix};
}

std::string LlvmHeaders::packageFor(const Clang &Compiler) {
  if (Compiler.Version.find("AMD clang") != std::string::npos)
    return "rocm-llvm-dev";
  if (Compiler.Version.find("conda-forge") != std::string::npos)
    return "llvmdev=" + std::to_string(Compiler.Major);
  return "llvm-" + std::to_string(Compiler.Major) + "-dev";
}

Arguments LlvmHeaders::flags() const {
  Arguments Flags;
  // Named with -isystem, it would come before the C++ library's headers.
  if (!isSameFile(Prefix, "/usr"))
    Flags = {"-isystem", Prefix / "include"};
  const auto Tool = findProgram(Prefix / "bin/llvm-config");
  const Captured Said = Tool ? capture({*Tool, "--cxxflags"}) : Captured{};
  // These tell the C++ library and its ABI. The rest may be for GCC.
  std::istringstream Words(Said.Succeeded ? Said.Output : "");
  for (std::string Word; Words >> Word;)
    if (Word.starts_with("-stdlib=") || Word.starts_with("-D"))
      Flags.push_back(Word);
  return Flags;
}

} // namespace amdgpu_asan
