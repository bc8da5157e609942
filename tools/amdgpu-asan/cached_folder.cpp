// Folders that the command makes for one compiler or ROCm, and keeps.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "cached_folder.h"

#include "error.h"
#include "files.h"
#include "process.h"

#include <cerrno>
#include <functional>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

// Build systems keep the path, so it should outlive a restart of the machine.
fs::path cachedFolder(const std::string &Kind, const std::string &Key) {
  const std::string Name =
      Kind + "-" + std::to_string(std::hash<std::string>()(Key));
  fs::path Cache = getVariable("XDG_CACHE_HOME").value_or("");
  if (!Cache.is_absolute())
    Cache = fs::path(getVariable("HOME").value_or("")) / ".cache";
  std::error_code Ignored;
  if (Cache.is_absolute()) {
    fs::path Folder = Cache / "amdgpu-asan" / Name;
    fs::create_directories(Folder, Ignored);
    if (access(Folder.c_str(), W_OK) == 0)
      return Folder;
  }
  fs::path Folder = privateTemporaryFolder() / Name;
  fs::create_directory(Folder, Ignored);
  return Folder;
}

std::string contentsOf(const fs::path &Folder) {
  std::string Contents;
  for (const fs::path &File : entriesOf(Folder))
    Contents += File.filename().string() + '\n' + readFile(File);
  return Contents;
}

// Where the file system has no locks, every command does the work itself.
FolderLock::FolderLock(const fs::path &Folder, std::chrono::seconds LongestWait)
    : Descriptor(open((Folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC,
                      DEFFILEMODE)) {
  constexpr auto Pause = std::chrono::milliseconds(100);
  const auto Deadline = std::chrono::steady_clock::now() + LongestWait;
  while (!TimedOut && flock(Descriptor, LOCK_EX | LOCK_NB) != 0 &&
         errno == EWOULDBLOCK) {
    std::this_thread::sleep_for(Pause);
    TimedOut = std::chrono::steady_clock::now() > Deadline;
  }
}

FolderLock::~FolderLock() { close(Descriptor); }

void linkInto(const fs::path &Folder, const fs::path &Target) {
  const fs::path Link = Folder / Target.filename();
  std::error_code Cause; // An earlier or concurrent run may have made it.
  fs::create_symlink(Target, Link, Cause);
  // Such a run may also replace the target while the two files are compared.
  if (std::error_code Ignored; Cause &&
                               fs::read_symlink(Link, Ignored) != Target &&
                               !isSameFile(Link, Target))
    throw Error(ExitStatus::Failure,
                "cannot link " + Target.string() + " into " + Folder.string() +
                    ": " + Cause.message() + "; remove that folder");
}

} // namespace amdgpu_asan
