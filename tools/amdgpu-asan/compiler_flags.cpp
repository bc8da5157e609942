// Decides what to add to a clang command line to turn the checks on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "compiler_flags.h"

#include "device_libraries.h"
#include "files.h"
#include "resource_directory.h"
#include "rocm_flags.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>

namespace amdgpu_asan {

/// Earlier HIP runtimes cannot load what clang emits by default.
constexpr unsigned FirstHipWithCodeObject5 = 6;
constexpr unsigned FirstHipWithoutWavefrontMacro = 7;
constexpr unsigned FirstClangWithoutWavefrontMacro = 22;
constexpr unsigned FirstClangThatMovesSharedMemory = 20;
constexpr unsigned LastClangWithSoundNoGpuSanitize = 19;

static void append(Arguments &Flags, const Arguments &More) {
  Flags.insert(Flags.end(), More.begin(), More.end());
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

static bool checksKernels(const ClangArguments &User) {
  return !User.hasAny({"-fno-gpu-sanitize"}) || User.hasAny({"-fgpu-sanitize"});
}

static void addDeviceLibraries(Arguments &Flags, const Installation &Parts,
                               const Toolchain &Tools,
                               const ClangArguments &User) {
  // A wrong folder is for clang to complain about.
  const auto &Folder = Tools.DeviceLibraries;
  if (Folder && isPresent(*Folder / "ockl.bc") && !User.hasAny({"-nogpulib"}))
    append(Flags, {"--rocm-device-lib-path=" +
                   withDeviceRuntime(Parts, Tools.Compiler, *Folder).string()});
}

/// Later clangs move __shared__ arrays to the device's heap to check them. That
/// makes kernels many times slower, and fails once the heap is full.
static void keepSharedMemoryInPlace(Arguments &Flags, const Clang &Compiler) {
  const std::string Option = "-mllvm=-amdgpu-enable-sw-lower-lds=0";
  if (Compiler.Major >= FirstClangThatMovesSharedMemory)
    append(Flags, {"-Xarch_device", Option, "-Xoffload-linker", "-" + Option});
}

/// Clang works out which of a dispatch's registers a kernel needs, and then
/// instruments it. A report needs them all, so kernels are instrumented first.
static void addEarlyInstrumentation(Arguments &Flags,
                                    const ClangArguments &User) {
  // Only -Wp reaches the device's compiler alone: linkers would get -mllvm too,
  // and do not know the option. It is lost if preprocessing is a step apart.
  append(Flags, {"-Xarch_device", "-Wp,-mllvm,-sanitizer-early-opt-ep"});
  if (User.preprocessesApart())
    append(Flags, {"-Xclang", "-mllvm", "-Xclang", "-sanitizer-early-opt-ep"});
}

/// Keeps the driver from applying -fsanitize= to the device.
static void keepSanitizersOffDevice(Arguments &Flags, const Clang &Compiler) {
  // Given -fno-gpu-sanitize, clang 22 drops all other options for the device,
  // even -I and -O. The other flags have the intended effect.
  if (Compiler.Major <= LastClangWithSoundNoGpuSanitize)
    append(Flags, {"-fno-gpu-sanitize"});
  else
    append(Flags, {"-fgpu-sanitize", "-Xarch_device", "-fno-sanitize=all",
                   "-Wno-option-ignored"});
}

/// Hands an option to the device's compiler, past the driver. -Xclang gives it
/// to the host's compiler too, so it serves only where -Wp cannot.
static void addPastDriver(Arguments &Flags, const std::string &Option,
                          const ClangArguments &User) {
  if (User.preprocessesApart() || Option.find(',') != std::string::npos)
    append(Flags, {"-Xclang", Option});
  else
    append(Flags, {"-Xarch_device", "-Wp," + Option});
}

/// The pass checks the functions that -fsanitize=address marks. The driver
/// would allow that option only for xnack+, and link the shadow's runtime.
static void addBoundsPass(Arguments &Flags, const Installation &Parts,
                          const std::filesystem::path &Plugin,
                          const ClangArguments &User) {
  append(Flags,
         {"-Xarch_device", "-fpass-plugin=" + Plugin.string(), "-Xarch_device",
          "--include=" + Parts.deviceMallocHeader().string()});
  addPastDriver(Flags, "-fsanitize=address", User);
  for (const std::string &File : User.ignoreLists())
    addPastDriver(Flags, "-fsanitize-ignorelist=" + File, User);
}

static void addModes(Arguments &Flags, const KernelChecks &Checks,
                     const ClangArguments &User) {
  for (const CheckMode *Mode : Checks.Modes)
    for (const char *Word : {AttributeOption, Mode->Attribute})
      addPastDriver(Flags, Word, User);
}

/// Unoptimized, lld 19 crashes on the functions that device-side malloc leaves
/// unused, with or without checks.
static void addUnoptimizedLinkWorkaround(Arguments &Flags,
                                         const ClangArguments &User) {
  if (User.hasAny({"-fgpu-rdc"}) && User.hasAny({"-O0"}) &&
      !User.hasAny(
          {"-O", "-O1", "-O2", "-O3", "-O4", "-Ofast", "-Og", "-Os", "-Oz"}))
    append(Flags, {"-Xoffload-linker", "--lto-newpm-passes=lto<O0>,globaldce"});
}

/// Code objects of version 4 give a recursive kernel a fixed stack, by default
/// of 16 KiB. Checks make its frames larger.
static void addRoomForRecursion(Arguments &Flags) {
  const std::string Option =
      "-mllvm=-amdgpu-assume-external-call-stack-size=65536";
  append(Flags, {"-Xarch_device", Option, "-Xoffload-linker", "-" + Option});
}

static void addOldHipWorkarounds(Arguments &Flags, const ClangArguments &User) {
  if (!User.valueOf("-mcode-object-version"))
    append(Flags, {"-mcode-object-version=4"});
  // HIP 5.2 crashes on a kernel that has a hidden_completion_action argument,
  // as those at -O0 and those that call printf otherwise do.
  append(Flags, {"-Xclang", "-default-function-attr", "-Xclang",
                 "amdgpu-no-completion-action"});
  // So do ASan's constructor kernels. The host runtime does their work.
  if (checksKernels(User))
    append(Flags, {"-Xarch_device", "-mllvm=-amdgpu-lower-global-ctor-dtor=0"});
}

static void addWavefrontMacro(Arguments &Flags, const Installation &Parts,
                              const ClangArguments &User) {
  if (User.hasAny({"-mwavefrontsize64"}))
    append(Flags, {"-D__AMDGCN_WAVEFRONT_SIZE=64"});
  else
    append(Flags, {"-include", Parts.wavefrontSizeHeader()});
}

static void addRocm(Arguments &Flags, const Installation &Parts,
                    const Toolchain &Tools, const ClangArguments &User) {
  // Clang would add the installed HIP, beside the one that the program names.
  if (!User.hasAny({"--hip-link"}))
    append(Flags, {"-no-hip-rt"});

  if (Tools.Stack)
    append(Flags, headerFlags(*Tools.Stack, User));
  addDeviceLibraries(Flags, Parts, Tools, User);
  const auto Version = Tools.Stack ? Tools.Stack->hipVersion() : std::nullopt;
  if (Version && Version->Major < FirstHipWithCodeObject5)
    addOldHipWorkarounds(Flags, User);
  if (Version && Version->Major < FirstHipWithoutWavefrontMacro &&
      Tools.Compiler.Major >= FirstClangWithoutWavefrontMacro)
    addWavefrontMacro(Flags, Parts, User);
}

Arguments compilerFlags(const Installation &Parts, const Toolchain &Tools,
                        const KernelChecks &Checks,
                        const ClangArguments &User) {
  // One set serves for every language, and for compiling and linking alike.
  Arguments Flags{"--start-no-unused-arguments", "-fsanitize=address",
                  "-fno-omit-frame-pointer",
                  "-resource-dir=" +
                      resourceDirectoryFor(Parts, Tools.Compiler).string()};
  append(Flags, {"-idirafter" + Parts.headers().string()});
  addRuntime(Flags, Parts, User);
  addRocm(Flags, Parts, Tools, User);
  if (Checks.Kind == CheckKind::Bounds)
    keepSanitizersOffDevice(Flags, Tools.Compiler);
  else if (checksKernels(User))
    addEarlyInstrumentation(Flags, User);
  if (Checks.Plugin)
    addBoundsPass(Flags, Parts, *Checks.Plugin, User);
  addModes(Flags, Checks, User);
  // With -fgpu-rdc, any link may generate the code of shadow checks.
  if (checksKernels(User))
    keepSharedMemoryInPlace(Flags, Tools.Compiler);
  if (checksKernels(User) &&
      (User.hasAny({"-mcode-object-version=4"}) ||
       std::ranges::count(Flags, "-mcode-object-version=4")))
    addRoomForRecursion(Flags);
  addUnoptimizedLinkWorkaround(Flags, User);
  // Clang would instrument OpenMP's kernels for any target, and link no
  // runtime with them.
  if (Checks.Kind == CheckKind::Shadow)
    append(Flags, {"-Xopenmp-target=amdgcn-amd-amdhsa", "-fno-gpu-sanitize"});
  append(Flags, {"--end-no-unused-arguments"});
  return Flags;
}

Arguments overridingFlags(const Installation &Parts, const Toolchain &Tools,
                          const KernelChecks &Checks,
                          const ClangArguments &User) {
  Arguments Flags = libraryFlags(User);
  if (deviceLibrariesNamedBy(User))
    addDeviceLibraries(Flags, Parts, Tools, User);
  // The user's own -fsanitize=address would bring clang's checks back.
  if (Checks.Kind == CheckKind::Bounds ||
      (!checksKernels(User) &&
       Tools.Compiler.Major > LastClangWithSoundNoGpuSanitize))
    keepSanitizersOffDevice(Flags, Tools.Compiler);
  // Without a host to compile for, the driver then has no use for such options.
  if (Checks.Kind == CheckKind::Bounds &&
      User.hasAny({"--offload-device-only", "--cuda-device-only"}) &&
      (User.hasAnyStartingWith("-fsanitize") ||
       User.hasAnyStartingWith("-fno-sanitize")))
    append(Flags, {"-Wno-unused-command-line-argument"});
  // The host finds the device's globals in the section that this makes.
  if (User.hasAny({"-fno-sanitize-address-globals-dead-stripping"}))
    append(Flags,
           {"-Xarch_device", "-fsanitize-address-globals-dead-stripping"});
  if (!Flags.empty()) {
    Flags.insert(Flags.begin(), "--start-no-unused-arguments");
    Flags.emplace_back("--end-no-unused-arguments");
  }
  return Flags;
}

} // namespace amdgpu_asan
