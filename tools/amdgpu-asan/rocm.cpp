// Finds a ROCm, and its parts in each of the layouts that it comes in.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "rocm.h"

#include "error.h"
#include "files.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <string>

#include <llvm/ADT/StringRef.h>

#include <fcntl.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

using Paths = std::vector<fs::path>;

/// The entries whose names start with the prefix, the highest version first.
static Paths versionsIn(const fs::path &Folder, const std::string &Prefix) {
  Paths Found = entriesOf(Folder);
  std::erase_if(Found, [&](const fs::path &Entry) {
    return !Entry.filename().native().starts_with(Prefix);
  });
  std::ranges::sort(Found, [](const fs::path &Left, const fs::path &Right) {
    return llvm::StringRef(Left.native()).compare_numeric(Right.native()) > 0;
  });
  return Found;
}

std::optional<Rocm> Rocm::namedBy(const ClangArguments &User) {
  for (const auto &Root :
       {User.valueOf("--hip-path"), getVariable("HIP_PATH"),
        User.valueOf("--rocm-path"), getVariable("ROCM_PATH")})
    if (Root)
      return Rocm{*Root};
  return std::nullopt;
}

std::optional<Rocm> Rocm::findInstalled() {
  Paths Roots{"/opt/rocm", "/usr/local", "/usr"};
  // The active environment may have conda-forge's packages or AMD's wheels.
  for (const char *Variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const auto Environment = getVariable(Variable);
    if (!Environment)
      continue;
    Roots.emplace_back(*Environment);
    for (const fs::path &Python : versionsIn(*Environment + "/lib", "python"))
      for (const char *Wheel : {"_rocm_sdk_devel", "_rocm_sdk_core"})
        Roots.push_back(Python / "site-packages" / Wheel);
  }
  std::ranges::copy(versionsIn("/opt", "rocm-"), std::back_inserter(Roots));
  for (const fs::path &Root : Roots)
    if (Rocm Candidate{Root}; Candidate.hipVersion())
      return Candidate;
  return std::nullopt;
}

std::optional<Rocm> Rocm::chosenBy(const ClangArguments &User) {
  const auto Named = namedBy(User);
  return Named ? Named : findInstalled();
}

/// Reads both HIP_VERSION_MAJOR=6 and #define HIP_VERSION_MAJOR 6.
static std::optional<HipVersion> readHipVersion(const fs::path &Path) {
  HipVersion Version;
  std::ifstream File(Path);
  for (std::string Line; std::getline(File, Line);) {
    llvm::StringRef Rest = Line;
    Rest.consume_front("#define ");
    unsigned *Part = Rest.consume_front("HIP_VERSION_MAJOR")   ? &Version.Major
                     : Rest.consume_front("HIP_VERSION_MINOR") ? &Version.Minor
                                                               : nullptr;
    if (Part)
      Rest.trim("= \t\r").getAsInteger(10, *Part);
  }
  return Version.Major ? std::optional(Version) : std::nullopt;
}

static std::optional<HipVersion> readVersionFile(const fs::path &Root) {
  const auto Version = readHipVersion(Root / "share/hip/version");
  return Version ? Version : readHipVersion(Root / "bin/.hipVersion");
}

std::optional<HipVersion> Rocm::hipVersion() const {
  const auto Version = readVersionFile(Root);
  return Version ? Version : readHipVersion(Root / "include/hip/hip_version.h");
}

bool Rocm::hasVersionFile() const { return readVersionFile(Root).has_value(); }

bool Rocm::isInSystemFolders() const {
  return isSameFile(Root, "/usr") || isSameFile(Root, "/usr/local");
}

static bool isCondaEnvironment(const fs::path &Root) {
  return isPresent(Root / "conda-meta");
}

bool Rocm::sharesItsFolders() const {
  return isCondaEnvironment(Root) || isPresent(Root / "include/stdlib.h");
}

static bool hasDeviceLibraries(const fs::path &Folder) {
  return isPresent(Folder / "ockl.bc");
}

static Paths deviceLibrariesOfLlvm(const fs::path &Llvm) {
  Paths Folders{Llvm / "amdgcn/bitcode"};
  for (const fs::path &Resources : versionsIn(Llvm / "lib/clang", ""))
    for (const char *Name : {"amdgcn/bitcode", "lib/amdgcn/bitcode"})
      Folders.push_back(Resources / Name);
  std::erase_if(Folders, std::not_fn(hasDeviceLibraries));
  return Folders;
}

/// The folders that may hold the ROCm's own LLVM.
static Paths llvmFoldersOf(const fs::path &Root) {
  // AMD's packages and wheels, AMD's packages before 6.0, and Fedora's.
  Paths Folders{Root / "lib/llvm", Root / "llvm", Root / "lib64/rocm/llvm"};
  // Of Debian's many, the one that has device libraries is ROCm's.
  for (const fs::path &Llvm : versionsIn(Root / "lib", "llvm-"))
    if (!deviceLibrariesOfLlvm(Llvm).empty())
      Folders.push_back(Llvm);
  if (isCondaEnvironment(Root))
    Folders.push_back(Root);
  return Folders;
}

std::optional<fs::path> Rocm::llvmTool(const std::string &Name) const {
  for (const fs::path &Llvm : llvmFoldersOf(Root))
    for (const std::string &Spelling : {Name, "amd" + Name})
      if (auto Tool = findProgram(Llvm / "bin" / Spelling))
        return Tool;
  return findProgram(Root / "bin" / ("amd" + Name));
}

Paths Rocm::deviceLibraries() const {
  // AMD's layout, conda-forge's and Debian 12's.
  Paths Folders{Root / "amdgcn/bitcode", Root / "lib/amdgcn/bitcode",
                Root / "lib/x86_64-linux-gnu/amdgcn/bitcode"};
  std::erase_if(Folders, std::not_fn(hasDeviceLibraries));
  for (const fs::path &Llvm : llvmFoldersOf(Root))
    std::ranges::copy(deviceLibrariesOfLlvm(Llvm), std::back_inserter(Folders));
  return Folders;
}

std::optional<fs::path> Rocm::sharedLibraries() const {
  for (const char *Name : {"lib", "lib64", "lib/x86_64-linux-gnu"})
    if (!versionsIn(Root / Name, "libhsa-runtime64.so").empty())
      return Root / Name;
  return std::nullopt;
}

void requireGpu() {
  const int Driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
  if (Driver >= 0) {
    close(Driver);
    return;
  }
  const int Cause = errno;
  const char *Remedy =
      Cause == EACCES ? "join the 'render' group" : "load the amdgpu driver";
  throw Error(ExitStatus::Failure, std::string("no AMD GPU (/dev/kfd: ") +
                                       std::strerror(Cause) + "); " + Remedy +
                                       ", or add --sim to use a simulated GPU");
}

} // namespace amdgpu_asan
