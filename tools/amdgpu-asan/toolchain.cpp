// Chooses the compiler, the ROCm and the device libraries for one command.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "toolchain.h"

#include "bitcode.h"
#include "config.h"
#include "error.h"
#include "files.h"
#include "process.h"

#include <llvm/ADT/StringRef.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

constexpr const char *ClangVariable = "AMDGPU_ASAN_CLANG";
/// The oldest that has been tried is 5.2.
constexpr unsigned FirstUsableHip = 5;

static std::optional<fs::path> toolOfBuild(const std::string &Name) {
  if (auto Tool = findProgram(fs::path(LlvmToolsFolder) / Name))
    return Tool;
  return findProgram(Name + "-" + std::to_string(LlvmMajorVersion));
}

std::optional<fs::path> findLlvmTool(const std::string &Name) {
  if (auto Tool = toolOfBuild(Name))
    return Tool;
  const auto Stack = Rocm::chosenBy(ClangArguments({}));
  return Stack ? Stack->llvmTool(Name) : std::nullopt;
}

std::optional<fs::path> findSymbolizer() {
  if (auto Symbolizer = findLlvmTool("llvm-symbolizer"))
    return Symbolizer;
  return findProgram("llvm-symbolizer");
}

static std::string firstLineOf(const std::string &Text) {
  return Text.substr(0, Text.find('\n'));
}

Clang Clang::at(const fs::path &Path) {
  if (isSameFile(Path, fs::path(LlvmToolsFolder) / "clang"))
    return {Path, LlvmMajorVersion, {}, {}};
  const auto [Starts, Version] = capture({Path, "--version"});
  Clang Found{Path, 0, Version, {}};
  if (!Starts ||
      llvm::StringRef(Version)
          .split("clang version ")
          .second.consumeInteger(10, Found.Major) ||
      Found.Major < LlvmMajorVersion)
    return Found;
  // Warnings, as of a wrapper, come before the answer.
  const std::string Said = '\n' + capture({Path, "-print-resource-dir"}).Output;
  Found.Resources = llvm::StringRef(Said).rtrim().rsplit('\n').second.str();
  if (!isPresent(Found.Resources / "include"))
    throw Error(ExitStatus::Failure,
                "the compiler " + Path.string() + " has no headers in '" +
                    Found.Resources.string() + "'; install it again");
  return Found;
}

Clang Clang::find(const std::optional<Rocm> &Stack) {
  const std::string Oldest = std::to_string(LlvmMajorVersion);
  const std::string Remedy = "; install clang-" + Oldest + ", or set " +
                             ClangVariable + " to its path";
  if (const auto Named = getVariable(ClangVariable)) {
    const auto Path = findProgram(*Named);
    if (!Path)
      throw Error(ExitStatus::NotFound,
                  "cannot find the compiler '" + *Named + "'" + Remedy);
    Clang Found = at(*Path);
    if (Found.Major < LlvmMajorVersion)
      throw Error(ExitStatus::Failure,
                  std::string(ClangVariable) + " names '" +
                      firstLineOf(Found.Version) +
                      "', but the checks need clang " + Oldest +
                      " or later; name such a clang, or unset the variable");
    return Found;
  }
  if (const auto Own = Stack ? Stack->llvmTool("clang") : std::nullopt)
    if (Clang Found = at(*Own); Found.Major >= LlvmMajorVersion)
      return Found;
  if (const auto Path = toolOfBuild("clang"))
    return at(*Path);
  throw Error(ExitStatus::NotFound, "cannot find the compiler" + Remedy);
}

std::optional<std::string> deviceLibrariesNamedBy(const ClangArguments &User) {
  const auto Folder = User.valueOf("--rocm-device-lib-path");
  return Folder ? Folder : User.valueOf("--hip-device-lib-path");
}

/// Headers work only with the device libraries of their own time. So a ROCm
/// that has only the runtime, and no headers, gives neither.
static std::optional<Rocm> stackToCompileWith(const ClangArguments &User) {
  std::optional<Rocm> Chosen = Rocm::chosenBy(User);
  if (Chosen && !Chosen->hipVersion() && Chosen->sharedLibraries())
    if (auto Installed = Rocm::findInstalled())
      return Installed;
  return Chosen;
}

static std::optional<fs::path> deviceLibrariesFor(const Clang &Compiler,
                                                  const Rocm &Stack) {
  const std::vector<fs::path> Folders = Stack.deviceLibraries();
  if (Folders.empty())
    return std::nullopt;
  for (const fs::path &Folder : Folders)
    if (producerOf(Folder / "ockl.bc") <= Compiler.Major)
      return Folder;
  return Folders.front();
}

Toolchain Toolchain::chosenBy(const ClangArguments &User) {
  Toolchain Tools;
  Tools.Stack = stackToCompileWith(User);
  Tools.Compiler = Clang::find(Tools.Stack);
  Tools.DeviceLibraries = deviceLibrariesNamedBy(User);
  if (!Tools.DeviceLibraries)
    Tools.DeviceLibraries = getVariable("HIP_DEVICE_LIB_PATH");
  if (!Tools.DeviceLibraries && Tools.Stack)
    Tools.DeviceLibraries = deviceLibrariesFor(Tools.Compiler, *Tools.Stack);
  return Tools;
}

void Toolchain::requireKernels() const {
  const auto Refuse = [](const std::string &Message) {
    return Error(ExitStatus::Failure, Message);
  };
  if (!Stack)
    throw Refuse("no ROCm found; install libamdhip64-dev and rocm-device-libs, "
                 "or set ROCM_PATH");
  const std::string Subject = "the ROCm in " + Stack->Root.string();
  const auto Version = Stack->hipVersion();
  if (Version && Version->Major < FirstUsableHip)
    throw Refuse(Subject + " has HIP " + std::to_string(Version->Major) +
                 ", which is too old for these checks; use ROCm 5.2 or later");
  if (!DeviceLibraries)
    throw Refuse(Subject +
                 " has no device libraries; install rocm-device-libs, or name "
                 "their folder with --rocm-device-lib-path=");
  // A wrong folder is for clang to complain about.
  if (const unsigned Producer = producerOf(*DeviceLibraries / "ockl.bc");
      Producer > Compiler.Major)
    throw Refuse("the device libraries in " + DeviceLibraries->string() +
                 " are from LLVM " + std::to_string(Producer) + ", and clang " +
                 std::to_string(Compiler.Major) +
                 " cannot read a later LLVM's bitcode; install clang-" +
                 std::to_string(Producer) + " and name it in " + ClangVariable +
                 ", or name older ones with --rocm-device-lib-path=");
}

} // namespace amdgpu_asan
