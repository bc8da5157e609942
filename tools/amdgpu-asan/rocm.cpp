// Finds the ROCm that a program is compiled against, and the machine's GPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "rocm.h"

#include "error.h"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

std::optional<Rocm> Rocm::findInstalled() {
  for (const char *Root : {"/opt/rocm", "/usr/local", "/usr"})
    if (Rocm Candidate{Root}; Candidate.hipMajorVersion())
      return Candidate;
  return std::nullopt;
}

std::optional<unsigned> Rocm::hipMajorVersion() const {
  constexpr std::string_view Key = "HIP_VERSION_MAJOR=";
  for (const char *Name : {"share/hip/version", "bin/.hipVersion"}) {
    std::ifstream File(Root / Name);
    for (std::string Line; std::getline(File, Line);) {
      unsigned Major = 0;
      if (Line.starts_with(Key) &&
          std::from_chars(&Line[Key.size()], &Line[Line.size()], Major).ec ==
              std::errc())
        return Major;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> Rocm::deviceLibraries() const {
  // AMD's layout, conda-forge's and Debian's. Clang knows only the first.
  for (const char *Name : {"amdgcn/bitcode", "lib/amdgcn/bitcode",
                           "lib/x86_64-linux-gnu/amdgcn/bitcode"})
    if (std::error_code Ignored; fs::exists(Root / Name / "ockl.bc", Ignored))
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
