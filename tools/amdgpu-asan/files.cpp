// Reads and writes whole files, and makes the folders that a run needs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "files.h"

#include "error.h"
#include "process.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>

#include <llvm/Support/MemoryBuffer.h>

#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

static Error cannot(const char *Verb, const fs::path &Path,
                    const std::string &Cause) {
  return {ExitStatus::Failure,
          std::string("cannot ") + Verb + " '" + Path.string() + "': " + Cause};
}

bool isPresent(const fs::path &Path) {
  std::error_code Ignored;
  return fs::exists(Path, Ignored);
}

bool isSameFile(const fs::path &Path, const fs::path &Other) {
  std::error_code Ignored;
  return fs::equivalent(Path, Other, Ignored);
}

std::vector<fs::path> entriesOf(const fs::path &Folder) {
  std::vector<fs::path> Entries;
  std::error_code Ignored;
  for (const fs::path &Entry : fs::directory_iterator(Folder, Ignored))
    if (isPresent(Entry))
      Entries.push_back(Entry);
  std::ranges::sort(Entries);
  return Entries;
}

std::string readFile(const fs::path &Path) {
  const auto Buffer = llvm::MemoryBuffer::getFileAsStream(Path.native());
  if (!Buffer)
    throw cannot("read", Path, Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

void replaceFile(const fs::path &Path, const std::string &Text) {
  const fs::path Draft = Path.string() + "." + std::to_string(getpid());
  std::ofstream File(Draft);
  File << Text;
  File.close();
  if (File && rename(Draft.c_str(), Path.c_str()) == 0)
    return;
  const int Cause = errno;
  unlink(Draft.c_str());
  throw cannot("write", Path, std::strerror(Cause));
}

fs::path privateTemporaryFolder() {
  fs::path Temporary = getVariable("TMPDIR").value_or("");
  if (!Temporary.is_absolute() ||
      Temporary.native().find_first_of(" :,\t\n") != std::string::npos)
    Temporary = "/tmp";
  fs::path Folder = Temporary / ("amdgpu-asan-" + std::to_string(geteuid()));

  constexpr mode_t OthersWrite = S_IWGRP | S_IWOTH;
  mkdir(Folder.c_str(), ACCESSPERMS & ~OthersWrite);
  struct stat Status{};
  if (lstat(Folder.c_str(), &Status) != 0 || !S_ISDIR(Status.st_mode) ||
      Status.st_uid != geteuid() || (Status.st_mode & OthersWrite))
    throw Error(ExitStatus::Failure,
                "cannot use " + Folder.string() +
                    " as a folder that only you can write to; remove it, or "
                    "set TMPDIR to another place");
  return Folder;
}

TemporaryFolder::TemporaryFolder() {
  std::string Name = privateTemporaryFolder() / "run-XXXXXX";
  if (!mkdtemp(Name.data()))
    throw cannot("make", Name, std::strerror(errno));
  Path = Name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

} // namespace amdgpu_asan
