// What the simulator needs of Linux, without passing through any interposer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/system.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <ctime>

namespace sim {

void refuse(int error) {
  throw std::system_error(error, std::generic_category());
}

void printLine(const std::string &text) {
  const std::string line = "amdgpu-sim: " + text + "\n";
  syscall(SYS_write, STDERR_FILENO, line.data(), line.size());
}

void stop(const std::string &text) {
  printLine(text);
  std::abort();
}

std::string hex(uint64_t value) {
  constexpr int base = 16;
  std::array<char, 2 * sizeof value> digits{};
  char *end = std::to_chars(digits.begin(), digits.end(), value, base).ptr;
  return "0x" + std::string(digits.data(), end);
}

void Fd::close() {
  if (fd_ >= 0)
    syscall(SYS_close, release());
}

Fd createMemoryFile(const char *name, uint64_t size) {
  Fd file(checked(memfd_create(name, MFD_CLOEXEC)));
  checked(ftruncate(file.get(), static_cast<off_t>(size)));
  return file;
}

uint64_t memoryFileSize(int fd) {
  struct stat status = {};
  if (syscall(SYS_fstat, fd, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_nlink != 0)
    return 0;
  return status.st_size;
}

void *systemMmap(void *address, size_t size, int protection, int flags, int fd,
                 uint64_t offset) {
  return pointerAt(syscall(SYS_mmap, address, size, long{protection},
                           long{flags}, long{fd}, offset));
}

int systemMunmap(void *address, size_t size) {
  return static_cast<int>(syscall(SYS_munmap, address, size));
}

void *mapDeviceMemory(void *address, size_t size, int protection, int flags,
                      int fd, uint64_t offset) {
  void *result = systemMmap(address, size, protection, flags, fd, offset);
  if (result == MAP_FAILED)
    refuse(errno);
  madvise(result, size, MADV_DONTFORK);
  madvise(result, size, MADV_DONTDUMP);
  return result;
}

// SIGSEGV belongs to the program, so Linux is asked to touch the page. Futex
// operations are the cheapest way that every kernel has, and the only one that
// writes without disturbing another thread's store.

bool cpuCanRead(uint64_t page) {
  uint32_t unused = 0;
  return syscall(SYS_futex, page, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &unused,
                 0) >= 0 ||
         errno == EAGAIN;
}

bool cpuCanWrite(uint64_t page) {
  uint32_t unused = 0;
  // A match wakes a waiter on the page's first word for nothing, which every
  // user of futexes has to tolerate.
  constexpr int unlikelyValue = 0x7a5;
  return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0L, page,
                 FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, unlikelyValue)) >= 0;
}

bool cpuHasMapped(uint64_t address, uint64_t size) {
  return syscall(SYS_msync, address, size, MS_ASYNC) == 0;
}

uint64_t nanoseconds() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * nanosecondsPerSecond + now.tv_nsec;
}

} // namespace sim
