// What Linux says about this process.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef TEST_SIM_DRIVER_PROCESS_H
#define TEST_SIM_DRIVER_PROCESS_H

#include "test_program.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

inline size_t countEntries(const char *folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

inline size_t countMappings(const char *containing = "") {
  std::ifstream maps("/proc/self/maps");
  size_t count = 0;
  for (std::string line; std::getline(maps, line);)
    count += line.find(containing) != std::string::npos;
  return count;
}

/// The memory behind the simulator's buffers, whether mapped or not.
inline size_t storageBytes() {
  constexpr size_t blockSize = 512;
  size_t total = 0;
  for (const auto &fd : std::filesystem::directory_iterator("/proc/self/fd")) {
    struct stat status = {};
    if (read_symlink(fd).string().find("amdgpu-sim-memory") !=
            std::string::npos &&
        stat(fd.path().c_str(), &status) == 0)
      total += status.st_blocks * blockSize;
  }
  return total;
}

/// Asks the kernel, so no signal is raised.
inline bool cpuCanRead(const void *address) {
  int ends[2];
  EXPECT_OK(pipe(ends));
  const bool readable = write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

#endif
