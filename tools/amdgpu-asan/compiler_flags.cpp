// Decides what to add to a clang command line to turn the checks on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "compiler_flags.h"

#include "rocm.h"

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>

namespace amdgpu_asan {

/// Earlier HIP runtimes cannot load what clang emits by default.
constexpr unsigned FirstHipWithCodeObject5 = 6;

static void append(Arguments &Flags, std::initializer_list<std::string> More) {
  Flags.insert(Flags.end(), More);
}

static void addRuntime(Arguments &Flags, const Installation &Parts,
                       const ClangArguments &User) {
  const std::filesystem::path Shared = Parts.sharedRuntime();
  const bool IsLibrary = User.hasAny({"-shared", "--shared"});
  if (User.hasAny({"-shared-libasan", "-shared-libsan"}) ||
      (IsLibrary && !User.hasAny({"-static-libsan"}))) {
    append(Flags, {"-shared-libasan", "-Xlinker", "-rpath", "-Xlinker",
                   Shared.parent_path()});
    return;
  }
  // A checked library asks the loader for the shared runtime, which would be a
  // second one in this executable. So the executable answers to that name.
  // Without arguments, the flags may yet be used to link a library.
  if (!User.empty() && !IsLibrary && !User.hasAny({"-r"}))
    append(Flags, {"-Wl,-soname," + Shared.filename().string()});
}

static std::optional<Rocm> rocmNamedBy(const ClangArguments &User) {
  for (const auto &Root :
       {User.valueOf("--hip-path"), getVariable("HIP_PATH"),
        User.valueOf("--rocm-path"), getVariable("ROCM_PATH")})
    if (Root)
      return Rocm{*Root};
  return std::nullopt;
}

static void addDeviceLibraries(Arguments &Flags, const Rocm &Stack,
                               const ClangArguments &User) {
  if (User.valueOf("--rocm-device-lib-path") ||
      User.valueOf("--hip-device-lib-path") ||
      getVariable("HIP_DEVICE_LIB_PATH") || User.hasAny({"-nogpulib"}))
    return;
  if (const auto Folder = Stack.deviceLibraries())
    append(Flags, {"--rocm-device-lib-path=" + Folder->string()});
}

static void addOldHipWorkarounds(Arguments &Flags, const ClangArguments &User) {
  if (!User.valueOf("-mcode-object-version"))
    append(Flags, {"-mcode-object-version=4"});
  // HIP 5.2 crashes on a kernel that has a hidden_completion_action argument,
  // as those at -O0 and those that call printf otherwise do.
  append(Flags, {"-Xclang", "-default-function-attr", "-Xclang",
                 "amdgpu-no-completion-action"});
}

static void addRocm(Arguments &Flags, const ClangArguments &User) {
  // Clang would add the installed HIP, beside the one that the program names.
  if (!User.hasAny({"--hip-link"}))
    append(Flags, {"-no-hip-rt"});

  std::optional<Rocm> Stack = rocmNamedBy(User);
  if (!Stack) {
    Stack = Rocm::findInstalled();
    if (!Stack)
      return;
    append(Flags, {"--rocm-path=" + Stack->Root.string()});
  }
  addDeviceLibraries(Flags, *Stack, User);
  if (const auto Major = Stack->hipMajorVersion();
      Major && *Major < FirstHipWithCodeObject5)
    addOldHipWorkarounds(Flags, User);
}

Arguments compilerFlags(const Installation &Parts, const ClangArguments &User) {
  // One set serves for every language, and for compiling and linking alike.
  Arguments Flags{"--start-no-unused-arguments", "-fsanitize=address",
                  "-fno-gpu-sanitize", "-fno-omit-frame-pointer",
                  "-resource-dir=" + Parts.resourceDirectory().string()};
  addRuntime(Flags, Parts, User);
  addRocm(Flags, User);
  append(Flags, {"--end-no-unused-arguments"});
  return Flags;
}

} // namespace amdgpu_asan
