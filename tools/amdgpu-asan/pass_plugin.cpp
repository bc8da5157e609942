// Finds our pass as a plugin for one clang, or builds it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "pass_plugin.h"

#include "cached_folder.h"
#include "device_libraries.h"
#include "files.h"
#include "llvm_headers.h"
#include "process.h"

#include <chrono>
#include <string>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace amdgpu_asan {

constexpr const char *PluginName = "asan_pass.so";
constexpr const char *FailureName = "failure.log";

/// The build takes under a minute on an idle machine.
constexpr std::chrono::seconds LongestBuild = 10min;
constexpr std::chrono::seconds LongestWait = 15min;
/// The rest of a project's build is spared the attempt. A cause that passes,
/// such as a full disk, does not turn the checks off for good.
constexpr std::chrono::seconds TimeToRememberFailure = 1h;

static std::optional<fs::path> installedPlugin(const Installation &Parts,
                                               const Clang &Compiler) {
  const fs::path Folder = Parts.passPlugins() / std::to_string(Compiler.Major);
  const fs::path Version = Folder / "clang-version";
  if (Compiler.isBuildCompiler() ||
      (isPresent(Version) && readFile(Version) == Compiler.Version))
    return Folder / PluginName;
  return std::nullopt;
}

/// As one translation unit, since LLVM's headers take most of the time.
static Captured buildPlugin(const Installation &Parts, const Clang &Compiler,
                            const LlvmHeaders &Headers, const fs::path &Work) {
  const fs::path Source = Parts.passSource(), Unit = Work / "pass.cpp";
  std::string Text;
  for (const fs::path &File : entriesOf(Source))
    if (File.extension() == ".cpp")
      Text += "#include \"asan_pass/" + File.filename().string() + "\"\n";
  replaceFile(Unit, Text);
  Arguments Command{Compiler.Path,
                    "--driver-mode=g++",
                    "@" + (Source / "compile_flags.txt").string(),
                    "-I" + Source.parent_path().string(),
                    "-shared",
                    Unit,
                    "-o",
                    Work / PluginName};
  const Arguments OfLlvm = Headers.flags();
  Command.insert(Command.end(), OfLlvm.begin(), OfLlvm.end());
  return capture(Command, LongestBuild);
}

/// A plugin can build and yet not load, or crash, if the headers are not quite
/// those of the compiler, or if the compiler hides LLVM's symbols.
static Captured tryPlugin(const Clang &Compiler, const fs::path &Work) {
  const fs::path Kernel = Work / "trial.hip", Code = Work / "trial.s";
  replaceFile(Kernel, "__attribute__((global)) void store(int *To, int At) "
                      "{ To[At] = 1; }\n");
  Captured Result = capture(
      {Compiler.Path, "-S", "-O2", "-nogpulib", "-nogpuinc",
       "--offload-device-only", "--offload-arch=gfx1030",
       "-fno-crash-diagnostics", "-Xclang", "-fsanitize=address",
       "-fpass-plugin=" + (Work / PluginName).string(), Kernel, "-o", Code});
  if (Result.Succeeded &&
      readFile(Code).find("__asan_bounds") == std::string::npos)
    return {false, "The plugin put no checks into a trial kernel.\n"};
  return Result;
}

/// Leaves either the plugin in the folder, or a log of the failure.
static void buildInto(const fs::path &Folder, const Installation &Parts,
                      const Clang &Compiler, const LlvmHeaders &Headers) {
  const TemporaryFolder Work;
  Captured Result = compileForGpu(Parts, Compiler, "asan_bounds_runtime.cpp",
                                  Work.path() / PassRuntimeName);
  if (Result.Succeeded)
    Result = buildPlugin(Parts, Compiler, Headers, Work.path());
  if (Result.Succeeded)
    Result = tryPlugin(Compiler, Work.path());
  if (!Result.Succeeded) {
    replaceFile(Folder / FailureName, Result.Output);
    return;
  }
  // The plugin comes last, since others take it as the sign that all is there.
  for (const char *Name : {PassRuntimeName, PluginName})
    replaceFile(Folder / Name, readFile(Work.path() / Name));
}

static bool hasFailedLately(const fs::path &Folder) {
  std::error_code Absent;
  const auto Time = fs::last_write_time(Folder / FailureName, Absent);
  return !Absent &&
         fs::file_time_type::clock::now() - Time < TimeToRememberFailure;
}

fs::path passPluginFor(const Installation &Parts, const Clang &Compiler) {
  if (const auto Installed = installedPlugin(Parts, Compiler))
    return *Installed;
  const fs::path Folder =
      cachedFolder("pass", Compiler.Version + contentsOf(Parts.passSource()) +
                               contentsOf(Parts.deviceRuntimeSource()));
  fs::path Plugin = Folder / PluginName;
  if (isPresent(Plugin))
    return Plugin;

  const std::string Failure =
      "cannot build the bounds checks for " + Compiler.Path.string() + ": ";
  const auto Headers = LlvmHeaders::of(Compiler);
  if (!Headers)
    throw NoPassPlugin(Failure + "its LLVM's headers are missing; install " +
                       LlvmHeaders::packageFor(Compiler));
  const FolderLock Lock(Folder, LongestWait);
  if (!isPresent(Plugin) && Lock.hasTimedOut())
    throw NoPassPlugin(Failure + "another command has been building them in " +
                       Folder.string() + " for too long; end that command");
  if (!isPresent(Plugin) && !hasFailedLately(Folder))
    buildInto(Folder, Parts, Compiler, *Headers);
  if (!isPresent(Plugin))
    throw NoPassPlugin(Failure + "the cause is in " +
                       (Folder / FailureName).string() +
                       "; remove that file to try again");
  return Plugin;
}

} // namespace amdgpu_asan
