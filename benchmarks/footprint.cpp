// Memory, and time that is spent once. Each mode wants a fresh process, and
// prints its figures as JSON.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "hsa_test.h"
#include "stopwatch.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include <fstream>
#include <string>

namespace {

struct Resident {
  size_t shadow, other;
};

Resident resident() {
  size_t scale = 0, offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  constexpr size_t AddressSpace = size_t{1} << 47;
  std::ifstream smaps("/proc/self/smaps");
  Resident total{};
  bool inShadow = false;
  for (std::string line; std::getline(smaps, line);) {
    if (line.rfind("Rss:", 0) == 0)
      (inShadow ? total.shadow : total.other) +=
          std::stoul(line.substr(4)) * KiB;
    else if (line.find('-') < line.find(' '))
      inShadow = std::stoul(line, nullptr, 16) - offset < AddressSpace >> scale;
  }
  return total;
}

void hugeBlock() {
  const ScopedHsa hsa;
  const Resident before = resident();
  char *block = allocate(hsa.vram, 16384 * MiB);
  const Resident live = resident();
  release(block);
  const Resident freed = resident();
  printf(R"({"shadow": %zd, "resident": %zd})"
         "\n",
         std::max(live.shadow, freed.shadow) - before.shadow,
         std::max(live.shadow + live.other, freed.shadow + freed.other) -
             before.shadow - before.other);
}

void deviceMemory() {
  const ScopedHsa hsa;
  const size_t size = nextNumber();
  const auto available = [&] {
    uint64_t bytes = 0;
    EXPECT_OK(hsa_agent_get_info(
        hsa.gpu, static_cast<hsa_agent_info_t>(HSA_AMD_AGENT_INFO_MEMORY_AVAIL),
        &bytes));
    return bytes;
  };
  const uint64_t before = available();
  std::vector<char *> blocks(std::min<size_t>(4096 * MiB / size, 20000));
  for (char *&block : blocks)
    block = allocate(hsa.vram, size);
  printf(R"({"per_block": %zu})"
         "\n",
         (before - available()) / blocks.size());
  for (char *block : blocks)
    release(block);
}

void manyBlocks() {
  static const Hsa hsa;
  static std::vector<char *> blocks(nextNumber());
  // The first call reads the unwind tables, which is no cost of a block.
  release(allocate(hsa.vram, Page));
  const double emptyScan = secondsOf(__lsan_do_recoverable_leak_check);
  const Resident before = resident();
  const double allocation = secondsOf([] {
    for (char *&block : blocks)
      block = allocate(hsa.vram, Page);
  });
  const Resident after = resident();
  const double scan =
      secondsOf([] { EXPECT_OK(__lsan_do_recoverable_leak_check()); });
  const auto count = static_cast<double>(blocks.size());
  printf(R"({"allocate": %g, "scan": %g, "shadow": %g, "other": %g})"
         "\n",
         allocation / count, (scan - emptyScan) / count,
         (after.shadow - before.shadow) / count,
         (after.other - before.other) / count);
}

} // namespace

int main(int, char **argv) {
  return runModes(argv, {{"huge-block", hugeBlock},
                         {"device-memory", deviceMemory},
                         {"many-blocks", manyBlocks}});
}
