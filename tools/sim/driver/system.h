// What the simulator needs of Linux, without passing through any interposer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_SYSTEM_H
#define AMDGPU_SIM_DRIVER_SYSTEM_H

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <system_error>
#include <utility>

namespace sim {

inline constexpr uint64_t pageSize = 4096;

constexpr uint64_t pageStart(uint64_t address) {
  return address & ~(pageSize - 1);
}
constexpr uint64_t wholePages(uint64_t size) {
  return pageStart(size + pageSize - 1);
}

/// The driver's interface passes pointers as integers.
template <typename T = void> T *pointerAt(uint64_t address) {
  return reinterpret_cast<T *>(address);
}
inline uint64_t addressOf(const void *pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

/// Ends the current request with an errno value.
[[noreturn]] void refuse(int error);

/// Refuses with errno if a system call's result says that it failed.
template <typename T> T checked(T result) {
  if (result < 0)
    refuse(errno);
  return result;
}

/// Runs a request. Returns zero, or the errno value that it was refused with.
template <typename Request> int errorOf(Request request) {
  try {
    request();
    return 0;
  } catch (const std::system_error &error) {
    return error.code().value();
  } catch (const std::bad_alloc &) {
    return ENOMEM;
  }
}

/// Writes one line to stderr, under the simulator's name.
void printLine(const std::string &text);
/// For what the simulator cannot do: prints the line and aborts.
[[noreturn]] void stop(const std::string &text);
std::string hex(uint64_t value);

/// An owned file descriptor.
class Fd {
public:
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd &&other) noexcept : fd_(other.release()) {}
  Fd &operator=(Fd &&) = delete;
  ~Fd() { close(); }

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  void close();

private:
  int fd_;
};

/// A sparse file in memory, closed on exec.
Fd createMemoryFile(const char *name, uint64_t size);
/// The size of a file made by createMemoryFile; zero for most other files.
uint64_t memoryFileSize(int fd);

void *systemMmap(void *address, size_t size, int protection, int flags, int fd,
                 uint64_t offset);
int systemMunmap(void *address, size_t size);
/// A mapping that neither a forked child nor a core file gets.
void *mapDeviceMemory(void *address, size_t size, int protection, int flags,
                      int fd, uint64_t offset);

/// Whether the CPU could use a page now. These never raise a signal.
bool cpuCanRead(uint64_t page);
bool cpuCanWrite(uint64_t page);
/// Whether the CPU has mappings, of any protection, for the whole range.
bool cpuHasMapped(uint64_t address, uint64_t size);

inline constexpr uint64_t nanosecondsPerSecond = 1'000'000'000;
inline constexpr uint64_t gpuClockHz = 100'000'000;
uint64_t nanoseconds();
inline uint64_t gpuClock() {
  return nanoseconds() / (nanosecondsPerSecond / gpuClockHz);
}

} // namespace sim

#endif
