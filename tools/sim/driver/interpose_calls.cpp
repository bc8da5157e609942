// The system calls that reach the driver: ioctl, mmap of a device, and those
// that take host pages away from a GPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/device_file.h"
#include "driver/driver.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

using namespace sim;

extern "C" {

int ioctl(int fd, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || !isKfd(fd))
    return static_cast<int>(syscall(SYS_ioctl, fd, request, argument));
  const int error = errorOf([&] {
    // A forked child cannot use its parent's descriptor.
    Driver *driver = Driver::current();
    if (!driver)
      refuse(EBADF);
    driver->ioctl(_IOC_NR(request), argument);
  });
  if (error == 0)
    return 0;
  errno = error;
  return -1;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd,
           off_t offset) noexcept {
  Driver *driver = Driver::current();
  const bool file = driver && !(flags & MAP_ANONYMOUS);
  const bool device = file && isDeviceFile(fd);
  const bool dmabuf = file && !device && StoragePool::isDmabuf(fd);
  if (!driver || !(device || dmabuf || (flags & MAP_FIXED)))
    return systemMmap(address, size, protection, flags, fd, offset);

  void *result = MAP_FAILED;
  const auto map = [&](Memory &memory) {
    if (device)
      result = memory.mapForCpu(address, size, protection, flags, offset);
    else if (dmabuf)
      result =
          memory.mapDmabufForCpu(address, size, protection, flags, fd, offset);
    else
      result = systemMmap(address, size, protection, flags, fd, offset);
    if (result != MAP_FAILED)
      memory.forgetHostRange(addressOf(result), size);
  };
  if (const int error = errorOf([&] { driver->withMemory(map); }))
    errno = error;
  return result;
}

[[gnu::alias("mmap")]] void *mmap64(void *, size_t, int, int, int,
                                    off64_t) noexcept;

// A GPU checks a host page once in each slice of work. Waiting for the slice to
// end turns the loss of a page in use into a GPU fault.

int munmap(void *address, size_t size) noexcept {
  Driver *driver = Driver::current();
  if (!driver)
    return systemMunmap(address, size);
  return driver->withMemory([&](Memory &memory) {
    const int result = systemMunmap(address, size);
    if (result == 0)
      memory.forgetHostRange(addressOf(address), size);
    return result;
  });
}

int mprotect(void *address, size_t size, int protection) noexcept {
  const auto protect = [&] {
    return static_cast<int>(syscall(SYS_mprotect, address, size, protection));
  };
  Driver *driver = Driver::current();
  if (!driver || (protection & PROT_WRITE))
    return protect();
  return driver->withMemory([&](Memory &) { return protect(); });
}
}
