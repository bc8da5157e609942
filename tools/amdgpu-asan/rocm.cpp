// Finds the ROCm that a program is compiled against, and the machine's GPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "rocm.h"

#include "config.h"
#include "error.h"
#include "files.h"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>

#include <fcntl.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

/// The oldest that has been tried is 5.2.
constexpr unsigned FirstUsableHip = 5;

std::optional<Rocm> Rocm::namedBy(const ClangArguments &User) {
  for (const auto &Root :
       {User.valueOf("--hip-path"), getVariable("HIP_PATH"),
        User.valueOf("--rocm-path"), getVariable("ROCM_PATH")})
    if (Root)
      return Rocm{*Root};
  return std::nullopt;
}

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

/// The major version of the LLVM that wrote a bitcode file; 0 if unknown.
static unsigned producerOf(const fs::path &File) {
  const std::string Bytes = readFile(File);
  llvm::BitstreamCursor Bits{llvm::StringRef(Bytes)};
  constexpr unsigned MagicBits = 32;
  if (!llvm::expectedToOptional(Bits.Read(MagicBits)) ||
      !llvm::expectedToOptional(Bits.advance()) ||
      llvm::errorToBool(
          Bits.EnterSubBlock(llvm::bitc::IDENTIFICATION_BLOCK_ID)))
    return 0;
  const auto Entry = llvm::expectedToOptional(Bits.advance());
  llvm::SmallVector<std::uint64_t> Characters;
  if (!Entry || Entry->Kind != llvm::BitstreamEntry::Record ||
      !llvm::expectedToOptional(Bits.readRecord(Entry->ID, Characters)))
    return 0;
  const std::string Producer(Characters.begin(), Characters.end());
  llvm::StringRef Rest = Producer;
  unsigned Major = 0;
  return Rest.consume_front("LLVM") && !Rest.consumeInteger(10, Major) ? Major
                                                                       : 0;
}

void requireUsableRocm(const std::optional<Rocm> &Stack,
                       const std::optional<fs::path> &DeviceLibraries) {
  const auto Refuse = [](const std::string &Message) {
    return Error(ExitStatus::Failure, Message);
  };
  if (!Stack)
    throw Refuse("no ROCm found; install libamdhip64-dev and rocm-device-libs, "
                 "or set ROCM_PATH");
  if (const auto Major = Stack->hipMajorVersion();
      Major && *Major < FirstUsableHip)
    throw Refuse("the ROCm in " + Stack->Root.string() + " has HIP " +
                 std::to_string(*Major) +
                 ", which is too old for these checks; use ROCm 5.2 or later");
  if (!DeviceLibraries)
    throw Refuse("the ROCm in " + Stack->Root.string() +
                 " has no device libraries; install rocm-device-libs, or name "
                 "their folder with --rocm-device-lib-path=");
  // A wrong folder is for clang to complain about.
  const fs::path Library = *DeviceLibraries / "ockl.bc";
  if (const unsigned Producer = fs::exists(Library) ? producerOf(Library) : 0;
      Producer > std::stoul(LlvmMajorVersion))
    throw Refuse(
        "the device libraries in " + DeviceLibraries->string() +
        " are from LLVM " + std::to_string(Producer) + ", and clang " +
        LlvmMajorVersion +
        " cannot read a later LLVM's bitcode; name "
        "those of ROCm 6.3 or earlier with --rocm-device-lib-path=, or "
        "build as usual and let 'amdgpu-asan run' check without a rebuild");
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
