// Reads and writes whole files, and makes the folders that a run needs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "files.h"

#include "error.h"
#include "process.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <random>
#include <string_view>
#include <system_error>
#include <thread>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fcntl.h>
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

std::string readText(const fs::path &Path) {
  std::string Bytes = readFile(Path);
  const auto StartsWith = [&](std::initializer_list<char> Mark) {
    return Bytes.starts_with(std::string(Mark));
  };
  // Without a mark, the first character is ASCII and shows the byte order.
  if (Bytes.size() >= 2 && (Bytes[0] == '\0') != (Bytes[1] == '\0'))
    Bytes.insert(0, Bytes[0] ? "\xFF\xFE" : "\xFE\xFF");
  const llvm::ArrayRef<char> Encoded(Bytes.data(), Bytes.size());
  std::string Text;
  bool Valid = true;
  if (StartsWith({'\xFF', '\xFE', 0, 0}) || StartsWith({0, 0, '\xFE', '\xFF'}))
    Valid = llvm::convertUTF32ToUTF8String(Encoded, Text);
  else if (llvm::hasUTF16ByteOrderMark(Encoded))
    Valid = llvm::convertUTF16ToUTF8String(Encoded, Text);
  else
    Text = std::move(Bytes);
  if (!Valid || Text.find('\0') != std::string::npos)
    throw Error(ExitStatus::Usage,
                Path.string() + " is not text; save it as UTF-8");
  if (constexpr std::string_view Mark = "\uFEFF"; Text.starts_with(Mark))
    Text.erase(0, Mark.size());
  return Text;
}

static int duplicate(int Descriptor) {
  return fcntl(Descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static int openForWriting(const fs::path &Path, int Flags = 0) {
  return open(Path.c_str(),
              O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY | Flags,
              DEFFILEMODE);
}

static std::error_code printAndClose(int Descriptor, Printer Print) {
  // A reader that has left is an error to explain, and no reason to die.
  const auto Handler = std::signal(SIGPIPE, SIG_IGN);
  llvm::raw_fd_ostream Stream(Descriptor, /*shouldClose=*/false);
  Print(Stream);
  Stream.flush();
  std::signal(SIGPIPE, Handler);
  std::error_code Failure = Stream.error();
  Stream.clear_error();
  if (close(Descriptor) != 0 && !Failure)
    Failure.assign(errno, std::generic_category());
  return Failure;
}

std::string randomName() {
  std::random_device Random;
  return llvm::utohexstr(std::uniform_int_distribution<std::uint64_t>()(Random),
                         /*LowerCase=*/true, /*Width=*/16);
}

bool createNewFile(const fs::path &Path) {
  const int Descriptor = openForWriting(Path, O_EXCL);
  if (Descriptor < 0 && errno != EEXIST)
    throw cannot("write", Path, std::strerror(errno));
  return Descriptor >= 0 && close(Descriptor) == 0;
}

void replaceFile(const fs::path &Path, Printer Print) {
  // A pid would not do, since several hosts may share the folder.
  const fs::path Draft = Path.string() + "." + randomName();
  const int Descriptor = openForWriting(Draft);
  if (Descriptor < 0)
    throw cannot("write", Path, std::strerror(errno));
  const auto Cleanup = llvm::make_scope_exit([&] { unlink(Draft.c_str()); });
  std::error_code Failure = printAndClose(Descriptor, Print);
  if (!Failure)
    fs::rename(Draft, Path, Failure);
  if (Failure)
    throw cannot("write", Path, Failure.message());
}

void replaceFile(const fs::path &Path, const std::string &Text) {
  replaceFile(Path, [&](llvm::raw_ostream &Stream) { Stream << Text; });
}

/// Says what it waits for, unless the reader was started along with us.
static int openFifo(const fs::path &Path) {
  constexpr auto Pause = std::chrono::milliseconds(10);
  for (int Attempts = 100; Attempts; --Attempts) {
    if (const int Descriptor = openForWriting(Path, O_NONBLOCK);
        Descriptor >= 0) {
      fcntl(Descriptor, F_SETFL, 0);
      return Descriptor;
    }
    if (errno != ENXIO)
      return -1;
    std::this_thread::sleep_for(Pause);
  }
  std::cerr << "amdgpu-asan: waiting for a reader of " + Path.string() + '\n';
  return openForWriting(Path);
}

static int openInPlace(const fs::path &Path) {
  struct stat Status{};
  if (stat(Path.c_str(), &Status) != 0)
    return openForWriting(Path);
  // Opening our own output again would overwrite what the program prints.
  for (const int Standard : {STDOUT_FILENO, STDERR_FILENO})
    if (struct stat Own{}; fstat(Standard, &Own) == 0 &&
                           Own.st_dev == Status.st_dev &&
                           Own.st_ino == Status.st_ino)
      return duplicate(Standard);
  return S_ISFIFO(Status.st_mode) ? openFifo(Path) : openForWriting(Path);
}

OutputFile::OutputFile(const fs::path &Path)
    : Path(Path), Descriptor(openInPlace(Path)) {
  if (Descriptor < 0)
    throw cannot("write", Path, std::strerror(errno));
}

OutputFile::~OutputFile() { close(Descriptor); }

void OutputFile::write(Printer Print) const {
  // Some file systems tell of a failure only when a descriptor is closed.
  const int Copy = duplicate(Descriptor);
  if (Copy < 0)
    throw cannot("write", Path, std::strerror(errno));
  if (const std::error_code Failure = printAndClose(Copy, Print))
    throw cannot("write", Path, Failure.message());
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
