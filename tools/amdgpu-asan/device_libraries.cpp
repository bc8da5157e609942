// Makes folders of links to device libraries.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "device_libraries.h"

#include "error.h"
#include "files.h"
#include "process.h"

#include <functional>
#include <string>
#include <system_error>

#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

static bool haveSameFile(const fs::path &Folder, const fs::path &Other,
                         const fs::path &Name) {
  std::error_code Ignored;
  return fs::equivalent(Folder / Name, Other / Name, Ignored);
}

/// Build systems keep the path, so it should outlive a restart of the machine.
static fs::path folderForLinks(const std::string &Name) {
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

static void link(const fs::path &Library, const fs::path &Folder) {
  std::error_code Cause; // An earlier or concurrent run may have made it.
  fs::create_symlink(Library, Folder / Library.filename(), Cause);
  if (Cause && !haveSameFile(Folder, Library.parent_path(), Library.filename()))
    throw Error(ExitStatus::Failure,
                "cannot link " + Library.string() + " into " + Folder.string() +
                    ": " + Cause.message() + "; remove that folder");
}

fs::path withDeviceRuntime(const Installation &Parts,
                           const fs::path &RocmFolder) {
  const fs::path Runtime = Parts.deviceRuntime();
  if (haveSameFile(RocmFolder, Runtime.parent_path(), Runtime.filename()))
    return RocmFolder;
  if (haveSameFile(RocmFolder, Runtime.parent_path(), "ockl.bc"))
    return Runtime.parent_path();

  const fs::path Source = fs::canonical(RocmFolder);
  fs::path Folder = folderForLinks(
      "bitcode-" + std::to_string(std::hash<std::string>()(
                       Runtime.native() + '\n' + Source.native())));
  link(Runtime, Folder);
  for (const fs::directory_entry &Entry : fs::directory_iterator(Source))
    if (Entry.path().extension() == ".bc" && Entry.exists() &&
        Entry.path().filename() != Runtime.filename())
      link(Entry.path(), Folder);
  return Folder;
}

} // namespace amdgpu_asan
