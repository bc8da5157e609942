// Folders that the command makes for one compiler or ROCm, and keeps.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "cached_folder.h"

#include "error.h"
#include "files.h"
#include "process.h"

#include <functional>
#include <system_error>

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

void linkInto(const fs::path &Folder, const fs::path &Target) {
  const fs::path Link = Folder / Target.filename();
  std::error_code Cause; // An earlier or concurrent run may have made it.
  fs::create_symlink(Target, Link, Cause);
  if (Cause && !isSameFile(Link, Target))
    throw Error(ExitStatus::Failure,
                "cannot link " + Target.string() + " into " + Folder.string() +
                    ": " + Cause.message() + "; remove that folder");
}

} // namespace amdgpu_asan
