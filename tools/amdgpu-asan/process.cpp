// This process's environment, and replacing the process with another program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "process.h"

#include "error.h"
#include "files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <system_error>

#include <llvm/Support/Program.h>

#include <sys/wait.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

static bool isExecutableFile(const fs::path &Path) {
  return access(Path.c_str(), X_OK) == 0 && fs::is_regular_file(Path);
}

Termination Termination::of(int WaitStatus) {
  if (WIFSIGNALED(WaitStatus))
    return {0, WTERMSIG(WaitStatus)};
  return {WEXITSTATUS(WaitStatus), 0};
}

std::optional<std::string> getVariable(const char *Name) {
  const char *Value = std::getenv(Name);
  if (!Value || !*Value)
    return std::nullopt;
  return Value;
}

void setVariable(const char *Name, const std::string &Value) {
  if (setenv(Name, Value.c_str(), /*replace=*/1) != 0)
    throw std::system_error(errno, std::generic_category(), Name);
}

void setVariableIfUnset(const char *Name, const std::string &Value) {
  if (!getVariable(Name))
    setVariable(Name, Value);
}

std::optional<fs::path> findProgram(const std::string &Name) {
  if (Name.find('/') != std::string::npos)
    return isExecutableFile(Name) ? std::optional(Name) : std::nullopt;
  std::istringstream Folders(getVariable("PATH").value_or("/usr/bin:/bin"));
  for (std::string Folder; std::getline(Folders, Folder, ':');)
    if (fs::path Path = fs::path(Folder.empty() ? "." : Folder) / Name;
        isExecutableFile(Path))
      return Path;
  return std::nullopt;
}

Captured capture(const Arguments &Command, std::chrono::seconds Limit) {
  const TemporaryFolder Folder;
  const std::string File = Folder.path() / "output";
  replaceFile(File, "");
  const std::vector<llvm::StringRef> Argv(Command.begin(), Command.end());
  std::string Failure;
  const int Status =
      llvm::sys::ExecuteAndWait(Command.front(), Argv, std::nullopt,
                                {"", File, File}, Limit.count(), 0, &Failure);
  return {Status == 0, readFile(File) + Failure};
}

static Error explainFailedExec(const std::string &Program, int Cause) {
  const bool IsPath = Program.find('/') != std::string::npos;
  const std::string Start = "cannot run '" + Program + "': ";
  std::error_code Ignored;
  if (Cause != ENOENT) {
    const char *Remedy = Cause == EACCES && !fs::is_directory(Program, Ignored)
                             ? "; make it executable with chmod +x"
                             : "; name an executable file";
    return {ExitStatus::CannotExecute, Start + std::strerror(Cause) + Remedy};
  }
  if (findProgram(Program))
    return {ExitStatus::CannotExecute,
            Start + "its interpreter is missing; install that, or mend the "
                    "file's #! line"};
  if (IsPath)
    return {ExitStatus::NotFound,
            Start + "no such file; check the path, or build the program first"};
  if (findProgram("./" + Program))
    return {ExitStatus::NotFound, Start + "not in PATH; write ./" + Program};
  return {ExitStatus::NotFound,
          Start + "not in PATH; install it, or give its path"};
}

void execute(Arguments Command) {
  std::vector<char *> Argv;
  Argv.reserve(Command.size() + 1);
  for (std::string &Argument : Command)
    Argv.push_back(Argument.data());
  Argv.push_back(nullptr);
  execvp(Command.front().c_str(), Argv.data());
  const int Cause = errno;
  throw explainFailedExec(Command.front(), Cause);
}

} // namespace amdgpu_asan
