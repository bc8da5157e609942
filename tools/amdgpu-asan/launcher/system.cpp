// The little of a C library that the launcher needs, for x86-64 Linux.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "system.h"

#include <climits>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// What std::string_view and the compiler call. The version script keeps them
// local, under the names that the linker looks for.
namespace amdgpu_asan::launcher::builtins {

std::size_t length(const char *Text) asm("strlen");
int compare(const unsigned char *Left, const unsigned char *Right,
            std::size_t Size) asm("memcmp");
const char *find(const char *Text, int Wanted, std::size_t Size) asm("memchr");
char *fill(char *Start, int Value, std::size_t Size) asm("memset");

std::size_t length(const char *Text) {
  std::size_t Length = 0;
  while (Text[Length])
    ++Length;
  return Length;
}

int compare(const unsigned char *Left, const unsigned char *Right,
            std::size_t Size) {
  for (std::size_t I = 0; I != Size; ++I)
    if (Left[I] != Right[I])
      return Left[I] - Right[I];
  return 0;
}

const char *find(const char *Text, int Wanted, std::size_t Size) {
  for (std::size_t I = 0; I != Size; ++I)
    if (Text[I] == static_cast<char>(Wanted))
      return Text + I;
  return nullptr;
}

char *fill(char *Start, int Value, std::size_t Size) {
  for (std::size_t I = 0; I != Size; ++I)
    Start[I] = static_cast<char>(Value);
  return Start;
}

} // namespace amdgpu_asan::launcher::builtins

namespace amdgpu_asan::launcher {

static long rawSystemCall(long Number, long A = 0, long B = 0, long C = 0,
                          long D = 0, long E = 0, long F = 0) {
  register long R10 asm("r10") = D;
  register long R8 asm("r8") = E;
  register long R9 asm("r9") = F;
  asm volatile("syscall"
               : "+a"(Number)
               : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
               : "rcx", "r11", "memory");
  return Number;
}

/// Negative on failure.
template <typename... Ts> static long systemCall(long Number, Ts... Args) {
  return rawSystemCall(Number, (long)Args...);
}

void *allocate(std::size_t Size) {
  const long Address = systemCall(SYS_mmap, 0, Size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Address < 0) {
    printError("amdgpu-asan: out of memory while starting a program\n");
    systemCall(SYS_exit_group, 1);
  }
  return reinterpret_cast<void *>(Address);
}

char *concatenate(std::initializer_list<std::string_view> Pieces) {
  std::size_t Size = 1;
  for (const std::string_view Piece : Pieces)
    Size += Piece.size();
  char *Result = allocateArray<char>(Size);
  char *End = Result;
  for (const std::string_view Piece : Pieces)
    for (const char Character : Piece)
      *End++ = Character;
  return Result;
}

std::string_view baseName(std::string_view Path) {
  Path.remove_prefix(Path.rfind('/') + 1);
  return Path;
}

std::string_view readFile(const char *Path) {
  // Files in /proc have no size, so try ever larger buffers.
  for (std::size_t Capacity = PATH_MAX;; Capacity *= 2) {
    const long File = systemCall(SYS_open, Path, O_RDONLY | O_CLOEXEC);
    if (File < 0)
      return "";
    char *Buffer = allocateArray<char>(Capacity);
    std::size_t Size = 0;
    long Count = 0;
    do {
      Size += Count;
      Count = systemCall(SYS_read, File, Buffer + Size, Capacity - Size);
    } while (Count > 0);
    systemCall(SYS_close, File);
    if (Count < 0)
      return "";
    if (Size < Capacity)
      return {Buffer, Size};
  }
}

std::string_view readLink(const char *Path) {
  char *Target = allocateArray<char>(PATH_MAX + 1);
  systemCall(SYS_readlink, Path, Target, PATH_MAX);
  return Target;
}

bool isSameFile(const char *Path, const char *Other) {
  struct stat First{};
  struct stat Second{};
  return systemCall(SYS_stat, Path, &First) == 0 &&
         systemCall(SYS_stat, Other, &Second) == 0 &&
         First.st_dev == Second.st_dev && First.st_ino == Second.st_ino;
}

void execute(const char *Path, char **Argv, char **Environment) {
  systemCall(SYS_execve, Path, Argv, Environment);
}

void appendToFile(const char *Path, std::string_view Text) {
  const long File =
      systemCall(SYS_open, Path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC,
                 S_IRUSR | S_IWUSR);
  if (File < 0)
    return;
  systemCall(SYS_write, File, Text.data(), Text.size());
  systemCall(SYS_close, File);
}

void printError(std::string_view Line) {
  systemCall(SYS_write, STDERR_FILENO, Line.data(), Line.size());
}

} // namespace amdgpu_asan::launcher
