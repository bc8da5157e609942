// Has the command prepare the plugin for the LLVM that hiprtc uses, and loads
// it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "hiprtc/checked_options.h"

#include "check_modes.h"
#include "hiprtc/protocol.h"

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace amdgpu_asan::hiprtc {
namespace {

using Text = std::array<char, PATH_MAX>;

template <typename... Values> Text format(const char *Format, Values... Parts) {
  Text Result{};
  std::snprintf(Result.data(), Result.size(), Format, Parts...);
  return Result;
}

struct Llvm {
  const char *File = nullptr;
  unsigned Major = 0;
};

/// File is null if comgr hides its LLVM, or if that is older than 16.
Llvm llvmOf(const char *Comgr) {
  void *Handle = dlopen(Comgr, RTLD_LAZY | RTLD_NOLOAD);
  void *GetVersion = Handle ? realSymbol(Handle, "LLVMGetVersion") : nullptr;
  if (!GetVersion)
    return {};
  Llvm Found{fileAt(GetVersion)};
  reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(GetVersion)(
      &Found.Major, nullptr, nullptr);
  return Found;
}

Text pathOfCommand() {
  Text Own{};
  if (!realpath(fileAt(reinterpret_cast<void *>(pathOfCommand)), Own.data()))
    return {};
  *std::strrchr(Own.data(), '/') = '\0';
  return format("%s/../../bin/amdgpu-asan", Own.data());
}

/// Starts it without the sanitizer, and with its output going to a descriptor.
bool start(pid_t &Child, const char *const *Command, int Output) {
  size_t Count = 0;
  while (environ && environ[Count])
    ++Count;
  auto **Environment =
      static_cast<char **>(std::calloc(Count + 1, sizeof(char *)));
  if (!Environment)
    return false;
  char **Next = Environment;
  for (char *Variable : std::span(environ, Count))
    if (std::strstr(Variable, "LD_PRELOAD=") != Variable)
      *Next++ = Variable;

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Output, STDOUT_FILENO);
  // The program may ignore or block the signals that the command waits with.
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  posix_spawnattr_setsigmask(&Attributes, &Signals);
  sigaddset(&Signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(&Attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int Failure = posix_spawn(&Child, Command[0], &Actions, &Attributes,
                                  const_cast<char **>(Command), Environment);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  std::free(static_cast<void *>(Environment));
  return Failure == 0;
}

/// The command limits the time of all that it does.
Text firstLineOf(const char *const *Command) {
  Text Line{};
  std::array<int, 2> Pipe{};
  if (pipe2(Pipe.data(), O_CLOEXEC) != 0)
    return Line;
  pid_t Child = 0;
  const bool Started = start(Child, Command, Pipe[1]);
  close(Pipe[1]);
  if (Started) {
    TEMP_FAILURE_RETRY(read(Pipe[0], Line.data(), Line.size() - 1));
    TEMP_FAILURE_RETRY(waitpid(Child, nullptr, 0));
  }
  close(Pipe[0]);
  Line[std::strcspn(Line.data(), "\n")] = '\0';
  return Line;
}

/// Empty if the plugin cannot be had.
Text loadPlugin(const Library &Real) {
  // Creating a program has loaded it.
  const char *Comgr = loadedLibrary("libamd_comgr");
  const Llvm Compiler = Comgr ? llvmOf(Comgr) : Llvm{};
  if (!Compiler.File)
    return {};
  const Text Command = pathOfCommand(), Major = format("%u", Compiler.Major);
  const std::array<const char *, 7> Words{
      Command.data(),
      PrepareSubcommand,
      fileAt(reinterpret_cast<void *>(Real.Compile)),
      Comgr,
      Compiler.File,
      Major.data()};
  const Text Folder = firstLineOf(Words.data());
  if (!Folder[0])
    return {};
  if (!dlopen(format("%s/%s", Folder.data(), BinderName).data(), RTLD_NOW)) {
    std::fprintf(stderr,
                 "amdgpu-asan: warning: hiprtc's kernels are not checked: %s\n",
                 dlerror());
    return {};
  }
  return format("-fpass-plugin=%s/%s", Folder.data(), PluginName);
}

const char *pluginOption(const Library &Real) {
  static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
  static bool HasTried;
  static Text Option;
  pthread_mutex_lock(&Mutex);
  if (!HasTried)
    Option = loadPlugin(Real);
  HasTried = true;
  pthread_mutex_unlock(&Mutex);
  return Option[0] ? Option.data() : nullptr;
}

bool choosesSanitizers(const char *Options) {
  return Options && (std::strstr(Options, "sanitize=") ||
                     std::strstr(Options, "-fno-gpu-sanitize"));
}

} // namespace

CheckedOptions::CheckedOptions(const Library &Real, int OwnCount,
                               const char **Own) {
  // Bad arguments are for hiprtc to refuse.
  if (OwnCount < 0 || (OwnCount && !Own) ||
      choosesSanitizers(std::getenv("HIPRTC_COMPILE_OPTIONS_APPEND")))
    return;
  const std::span Given(Own, OwnCount);
  for (const char *Option : Given)
    if (!Option || choosesSanitizers(Option))
      return;
  const char *Plugin = pluginOption(Real);
  if (!Plugin)
    return;
  Words = static_cast<const char **>(std::calloc(
      1 + FixedOptions.size() + (4 * CheckModes.size()) + (2 * Given.size()),
      sizeof(char *)));
  if (!Words)
    return;
  Words[Count++] = Plugin;
  for (const char *Option : FixedOptions)
    Words[Count++] = Option;
  // `run` has refused a list with other names.
  const char *Checks = std::getenv(ChecksVariable);
  for (const CheckMode *Mode : CheckModes)
    if (Checks && std::strstr(Checks, Mode->Name))
      for (const char *Word :
           {"-Xclang", AttributeOption, "-Xclang", Mode->Attribute})
        Words[Count++] = Word;
  for (const char *Option : Given) {
    // The driver would drop it, since it knows of no sanitizer.
    if (std::strstr(Option, "-fsanitize-ignorelist=") == Option)
      Words[Count++] = "-Xclang";
    Words[Count++] = Option;
  }
}

CheckedOptions::~CheckedOptions() { std::free(static_cast<void *>(Words)); }

} // namespace amdgpu_asan::hiprtc
