// The subcommand with which the interposer of hiprtc gets a plugin that is
// known to work in the LLVM of its process.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "cached_folder.h"
#include "commands.h"
#include "config.h"
#include "error.h"
#include "files.h"
#include "hiprtc/protocol.h"
#include "pass_plugin.h"
#include "toolchain.h"

#include <cstdlib>
#include <iostream>
#include <string>

#include <llvm/ADT/StringRef.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {
namespace {

struct Libraries {
  fs::path Hiprtc, Comgr, Llvm;
  std::string SearchPath; ///< The program's LD_LIBRARY_PATH.
};

Clang clangOfVersion(unsigned Major) {
  if (Clang Chosen = Toolchain::chosenBy(ClangArguments({})).Compiler;
      Chosen.Major == Major)
    return Chosen;
  const std::string Name = "clang-" + std::to_string(Major);
  const auto Path =
      Major == LlvmMajorVersion ? findLlvmTool("clang") : findProgram(Name);
  if (Path)
    if (Clang Found = Clang::at(*Path); Found.Major == Major)
      return Found;
  throw NoPassPlugin("the pass must be built for its LLVM; install " + Name +
                     " and llvm-" + std::to_string(Major) + "-dev");
}

std::string identityOf(const fs::path &File) {
  return fs::canonical(File).string() + ' ' +
         std::to_string(fs::file_size(File)) + ' ' +
         std::to_string(fs::last_write_time(File).time_since_epoch().count());
}

/// Leaves the binder in the folder if hiprtc works with it.
Captured bindAndTry(const fs::path &Folder, const Installation &Parts,
                    const Clang &Compiler, const Libraries &Files) {
  const TemporaryFolder Work;
  const fs::path Plugin = Folder / hiprtc::PluginName,
                 Binder = Work.path() / hiprtc::BinderName;
  // LLVM is loaded before the binder, so its soname is enough to find it.
  Captured Result = capture({Compiler.Path, "-shared", "-nostdlib",
                             "-Wl,--no-as-needed,-z,noexecstack", Plugin,
                             Files.Llvm, "-o", Binder});
  setVariable("LD_LIBRARY_PATH", Files.SearchPath);
  if (Result.Succeeded)
    Result = capture({Parts.hiprtcTrial(), Files.Hiprtc, Files.Comgr, Binder,
                      "-fpass-plugin=" + Plugin.string()});
  if (Result.Succeeded)
    replaceFile(Folder / hiprtc::BinderName, readFile(Binder));
  return Result;
}

fs::path prepare(const Libraries &Files, unsigned Major) {
  const Installation Parts = Installation::locate();
  const Clang Compiler = clangOfVersion(Major);
  const fs::path Plugin = passPluginFor(Parts, Compiler);
  const fs::path Runtime = Plugin.parent_path() / PassRuntimeName;
  // Comgr caches its results by the plugin's path, so that must change with the
  // plugin's contents.
  const std::string PluginBytes = readFile(Plugin),
                    RuntimeBytes = readFile(Runtime);
  fs::path Folder = cachedFolder(
      "hiprtc", identityOf(Files.Hiprtc) + identityOf(Files.Comgr) +
                    identityOf(Files.Llvm) + PluginBytes + RuntimeBytes);
  const FolderLock Lock(Folder, std::chrono::minutes(5));
  if (isPresent(Folder / hiprtc::BinderName))
    return Folder;
  replaceFile(Folder / hiprtc::PluginName, PluginBytes);
  replaceFile(Folder / PassRuntimeName, RuntimeBytes);
  const Captured Result = bindAndTry(Folder, Parts, Compiler, Files);
  if (Result.Succeeded)
    return Folder;
  const fs::path Log = Folder / "failure.log";
  replaceFile(Log, Result.Output);
  throw NoPassPlugin("the pass does not work in " + Files.Llvm.string() +
                     "; the cause is in " + Log.string());
}

} // namespace

void prepareHiprtc(const Arguments &Args) {
  unsigned Major = 0;
  if (Args.size() != 4 || llvm::StringRef(Args[3]).getAsInteger(10, Major))
    throw usageError(std::string(hiprtc::PrepareSubcommand) +
                     " is for the use of 'run'");
  // The sanitizer warns of the kernels, and there is no remedy to add.
  if (Major < LlvmMajorVersion)
    return;
  const Libraries Files{Args[0], Args[1], Args[2],
                        getVariable("LD_LIBRARY_PATH").value_or("")};
  // It may lead to the ROCm's LLVM, with which another clang does not start.
  unsetenv("LD_LIBRARY_PATH");
  try {
    std::cout << prepare(Files, Major).string() << '\n';
  } catch (const std::runtime_error &Cause) {
    std::cerr << "amdgpu-asan: warning: hiprtc's kernels are not checked: " +
                     std::string(Cause.what()) + ".\n";
  }
}

} // namespace amdgpu_asan
