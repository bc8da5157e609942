// Gives each process under `amdgpu-asan run` exactly one ASan runtime.
//
// LD_PRELOAD cannot name the runtime itself: children inherit the variable, and
// one that has a runtime of its own would die of the second. It names this
// library, whose constructor runs before all others, sees what was loaded, and
// where that is wrong starts the process again with a list made for it. That
// works however the parent executed it, and intercepts nothing.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "asan/report/asan_run_protocol.h"
#include "modules.h"
#include "protocol.h"
#include "restart.h"
#include "system.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace amdgpu_asan::launcher {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view OptionsHook = "__asan_default_options";

/// Programs that never use a GPU, and that ASan would slow down or hinder.
bool isBystander() {
  constexpr std::array Shells{"sh"sv, "dash"sv, "bash"sv, "ksh"sv, "zsh"sv};
  const std::string_view Name = baseName(readLink("/proc/self/exe"));
  return std::ranges::find(Shells, Name) != Shells.end() ||
         Name.starts_with("llvm-symbolizer") || Name.ends_with("addr2line");
}

/// ASan works only where it can replace malloc, and with no other such tool.
bool hasRivalAllocator() {
  constexpr std::array Sanitizers{"__tsan_init"sv, "__msan_init"sv,
                                  "__hwasan_init"sv, "__lsan_init"sv};
  return findDefinition("malloc") == executable() ||
         std::ranges::any_of(Sanitizers, findDefinition) ||
         findLibrary("vgpreload_");
}

bool isLinkedWithRocm() { return findLibrary("libhsa-runtime64.so"); }

/// The way to write a loaded library in LD_PRELOAD.
std::string_view preloadName(const Module &Library, std::string_view Ours) {
  const std::string_view Path = Library.l_name;
  if (Path.find_first_of(PreloadSeparators) == std::string_view::npos)
    return Path;
  // Ours is a link with a harmless path. The loader searches for a bare name
  // as it does for the executable's own libraries.
  return isSameFile(Library.l_name, concatenate({Ours})) ? Ours
                                                         : baseName(Path);
}

/// Keeps --require-checks from passing on the strength of other processes.
void noteUncounted(const Invocation &Process) {
  const std::string_view Folder =
      Process.variable(__asan::kReportFolderVariable);
  if (!Folder.empty() && isLinkedWithRocm())
    appendToFile(
        concatenate({Folder, "/", readLink("/proc/self"), ".launcher"}),
        concatenate(
            {{&__asan::kUncountedMark, 1}, readLink("/proc/self/exe"), "\n"}));
}

/// Silence would let the user believe that the program was checked.
void warnUnchecked(const Invocation &Process, std::string_view Reason) {
  noteUncounted(Process);
  if (isLinkedWithRocm())
    printError(concatenate({"amdgpu-asan: the GPU memory of ",
                            readLink("/proc/self/exe"), " is not checked: ",
                            Reason, "; rebuild it with 'amdgpu-asan c++'\n"}));
}

/// What this process lacks at the front of LD_PRELOAD; empty if nothing.
std::string_view missingLibraries(const Invocation &Process) {
  const std::string_view OurRuntime = Process.variable(RuntimeVariable);
  const bool Bare = OurRuntime.empty();
  if (const Module *Runtime = findDefinition("__asan_init")) {
    if (!Bare && !defines(*Runtime, "hsa_init"))
      warnUnchecked(Process, "it has another ASan runtime");
    // The runtime of version 0.1.0 lacks this interceptor, and counts nothing.
    else if (!Bare && !defines(*Runtime, "__hipRegisterFunction"))
      noteUncounted(Process);
    if (Runtime == executable() || Runtime == firstLibrary())
      return {};
    return preloadName(*Runtime, OurRuntime);
  }
  if (Bare || isBystander())
    return {};
  if (hasRivalAllocator()) {
    warnUnchecked(Process, "it has an allocator or a sanitizer of its own");
    return {};
  }
  if (findDefinition(OptionsHook) != thisLibrary())
    return OurRuntime;
  // In front of the runtime, this library's defaults take effect.
  return concatenate({thisLibrary()->l_name, ":", OurRuntime});
}

[[gnu::constructor]] void launch(int /*Argc*/, char **Argv,
                                 char **Environment) {
  const Invocation Process{Argv, Environment};
  if (!executable() || finishRestart(Process))
    return;
  const std::string_view Libraries = missingLibraries(Process);
  if (Libraries.empty())
    return;
  restart(Process, Libraries);
  printError(concatenate({"amdgpu-asan: cannot start ", Argv[0] ? Argv[0] : "",
                          " again to preload the sanitizer; check that /proc "
                          "is mounted\n"}));
}

} // namespace

/// The defaults for a program that was built without ASan. ASAN_OPTIONS wins.
extern "C" const char *__asan_default_options() {
  // Such a program expects to allocate, and to fail, as it does with glibc.
  // Unless it is a GPU program, its leaks are not what the user came for.
#define COMMON_DEFAULTS                                                        \
  "verify_asan_link_order=0:allocator_may_return_null=1:"                      \
  "allocator_follows_libc=1"
  return isLinkedWithRocm() ? COMMON_DEFAULTS
                            : COMMON_DEFAULTS ":detect_leaks=0";
}

} // namespace amdgpu_asan::launcher
