// Starts this process again with more libraries preloaded.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "restart.h"

#include "system.h"

#include <cstddef>

#include <elf.h>

namespace amdgpu_asan::launcher {

constexpr std::string_view PreloadVariable = "LD_PRELOAD";
constexpr const char *OwnExecutable = "/proc/self/exe";

/// Ends what restart() added to the list. The loader sees only separators.
constexpr std::string_view EndOfAddition = ": : :";

/// The last entry for the variable, which is the one that the loader obeys.
static char **findEntry(char **Environment, std::string_view Name) {
  char **Found = nullptr;
  for (; *Environment; ++Environment)
    if (std::string_view(*Environment).starts_with(Name) &&
        (*Environment)[Name.size()] == '=')
      Found = Environment;
  return Found;
}

std::string_view Invocation::variable(std::string_view Name) const {
  char **Entry = findEntry(Environment, Name);
  return Entry ? *Entry + Name.size() + 1 : "";
}

/// The path that was given to execve; for a script, the script's.
static const char *executedPath(char **Environment) {
  while (*Environment)
    ++Environment;
  for (const auto *Entry =
           reinterpret_cast<const Elf64_auxv_t *>(Environment + 1);
       Entry->a_type != AT_NULL; ++Entry)
    if (Entry->a_type == AT_EXECFN)
      return reinterpret_cast<const char *>(Entry->a_un.a_val);
  return OwnExecutable;
}

/// Unlike argv, this keeps the arguments of a loader that was run by hand.
static char **kernelsArguments() {
  const std::string_view Text = readFile("/proc/self/cmdline");
  char *Copy = concatenate({Text});
  char **Argv = allocateArray<char *>(Text.size() + 1);
  char **End = Argv;
  for (std::size_t I = 0; I != Text.size(); ++I)
    if (I == 0 || Text[I - 1] == '\0')
      *End++ = Copy + I;
  return Argv;
}

/// Repeats the original execve where it can, so the process keeps its name.
static void executeAgain(const Invocation &Process) {
  const char *Path = executedPath(Process.Environment);
  char **Argv = Process.Argv;
  if (isSameFile(Path, OwnExecutable)) {
    execute(Path, Argv, Process.Environment);
  } else if (Argv[0] && isSameFile(Argv[0], OwnExecutable)) {
    // A script: its #! line put an interpreter and at most one argument first.
    for (int I = 1; I <= 2 && Argv[I]; ++I)
      if (std::string_view(Argv[I]) == Path)
        execute(Path, Argv + I, Process.Environment);
  }
  execute(OwnExecutable, kernelsArguments(), Process.Environment);
}

void restart(const Invocation &Process, std::string_view Libraries) {
  char **Entry = findEntry(Process.Environment, PreloadVariable);
  if (!Entry)
    return;
  char *Original = *Entry;
  *Entry = concatenate({PreloadVariable, "=", Libraries, EndOfAddition,
                        Process.variable(PreloadVariable)});
  executeAgain(Process);
  *Entry = Original;
}

bool finishRestart(const Invocation &Process) {
  std::string_view List = Process.variable(PreloadVariable);
  const std::size_t Position = List.rfind(EndOfAddition);
  if (Position == std::string_view::npos)
    return false;
  List.remove_prefix(Position + EndOfAddition.size());
  *findEntry(Process.Environment, PreloadVariable) =
      concatenate({PreloadVariable, "=", List});
  return true;
}

} // namespace amdgpu_asan::launcher
