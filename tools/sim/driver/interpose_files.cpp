// The C library's ways to open a file, answered for the driver's devices and
// its part of sysfs, and passed on for every other path.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Fortified headers define some of these functions inline.
#undef _FORTIFY_SOURCE

#include "driver/device_file.h"
#include "driver/driver.h"
#include "driver/next_symbol.h"
#include "driver/topology.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace sim {
namespace {

constexpr std::string_view kfdPath = "/dev/kfd";
constexpr std::string_view renderPrefix = "/dev/dri/renderD";

using Open = int(const char *, int, ...);
using Fopen = FILE *(const char *, const char *);

constinit NextSymbol<Open> nextOpen("open");
constinit NextSymbol<Open> nextOpen64("open64");
constinit NextSymbol<Fopen> nextFopen("fopen");
constinit NextSymbol<Fopen> nextFopen64("fopen64");
constinit NextSymbol<DIR *(const char *)> nextOpendir("opendir");
constinit NextSymbol<dirent *(DIR *)> nextReaddir("readdir");
constinit NextSymbol<int(DIR *)> nextClosedir("closedir");

/// The listing of nodes/ that this thread is reading.
struct NodeListing {
  DIR *stream;
  unsigned next;
  unsigned count;
  dirent entry;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local NodeListing listing{};

bool isOurs(const char *name) {
  if (!name)
    return false;
  const std::string_view path = name;
  return path == kfdPath || path.starts_with(renderPrefix) ||
         path.starts_with(topologyRoot);
}

Settings currentSettings() {
  const Driver *driver = Driver::current();
  return driver ? driver->settings() : settingsFromEnvironment();
}

Fd openOurs(std::string_view path) {
  if (path.starts_with(topologyRoot)) {
    const auto text =
        topologyFile(currentSettings(), path.substr(topologyRoot.size()));
    if (!text)
      refuse(ENOENT);
    Fd file = createMemoryFile("amdgpu-sim-sysfs", 0);
    checked(pwrite(file.get(), text->data(), text->size(), 0));
    return file;
  }
  const Driver &driver = Driver::open();
  if (path == kfdPath)
    return openKfd();
  for (unsigned gpu = 0; gpu < driver.settings().Gpus; ++gpu)
    if (path.substr(renderPrefix.size()) ==
        std::to_string(firstRenderMinor + gpu))
      return openRenderNode(gpu);
  refuse(ENOENT);
}

int openOrSetErrno(const char *path) {
  int fd = -1;
  if (const int error = errorOf([&] { fd = openOurs(path).release(); }))
    errno = error;
  return fd;
}

int openFile(NextSymbol<Open> &next, const char *path, int flags,
             va_list rest) {
  if (isOurs(path))
    return openOrSetErrno(path);
  const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  return next.get()(path, flags, creates ? va_arg(rest, mode_t) : 0);
}

FILE *openStream(NextSymbol<Fopen> &next, const char *path, const char *mode) {
  if (!isOurs(path))
    return next.get()(path, mode);
  Fd file(openOrSetErrno(path));
  FILE *stream = file.get() < 0 ? nullptr : fdopen(file.get(), mode);
  if (stream)
    file.release();
  return stream;
}

bool isNodesFolder(const char *name) {
  if (!isOurs(name) || !std::string_view(name).starts_with(topologyRoot))
    return false;
  const std::string_view rest = name + topologyRoot.size();
  return rest == "nodes" || rest == "nodes/";
}

} // namespace
} // namespace sim

using namespace sim;

extern "C" {

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int fd = openFile(nextOpen, path, flags, rest);
  va_end(rest);
  return fd;
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int fd = openFile(nextOpen64, path, flags, rest);
  va_end(rest);
  return fd;
}

FILE *fopen(const char *path, const char *mode) {
  return openStream(nextFopen, path, mode);
}

FILE *fopen64(const char *path, const char *mode) {
  return openStream(nextFopen64, path, mode);
}

DIR *opendir(const char *path) {
  if (!isNodesFolder(path))
    return nextOpendir.get()(path);
  // A real stream, so that functions we leave alone can be given it.
  listing = {nextOpendir.get()("/"), 0, currentSettings().Gpus + 1, {}};
  return listing.stream;
}

dirent *readdir(DIR *stream) {
  if (stream != listing.stream)
    return nextReaddir.get()(stream);
  if (listing.next == listing.count)
    return nullptr;
  listing.entry = {};
  listing.entry.d_ino = listing.next + 1;
  listing.entry.d_reclen = sizeof listing.entry;
  listing.entry.d_type = DT_DIR;
  std::to_string(listing.next++).copy(listing.entry.d_name, NAME_MAX);
  return &listing.entry;
}

int closedir(DIR *stream) {
  if (stream == listing.stream)
    listing.stream = nullptr;
  return nextClosedir.get()(stream);
}
}
