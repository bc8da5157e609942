// Random valid calls get the same statuses, bytes and answers with and without the sanitizer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx -O1 %s -o %t.plain %link_hsa
// RUN: %cxx_asan -O1 %s -o %t %link_hsa
// DEFINE: %{seeds} = 1 2 3
// RUN: %run_bare(gpus=2) %t.plain %{seeds} > %t.expected
// RUN: grep -c 'allocate' %t.expected | FileCheck %s
// CHECK: {{^[0-9][0-9][0-9]+$}}
// RUN: %run(gpus=2) %t %{seeds} | diff %t.expected -
// RUN: %env_asan_opts=device_quarantine_size_mb=1:device_redzone=20000 %run(gpus=2) %t %{seeds} | diff %t.expected -

#include "hsa_test.h"

#include <algorithm>
#include <random>

namespace {

struct Block {
  char *begin;
  size_t size;
  hsa_agent_t owner;
};

// Prints what a program can see, with addresses as offsets.
class RandomProgram {
public:
  explicit RandomProgram(unsigned seed) : random(seed) {}

  void run() {
    using Step = void (RandomProgram::*)(Block &);
    constexpr Step Steps[] = {
        &RandomProgram::replace,     &RandomProgram::replace,
        &RandomProgram::replace,     &RandomProgram::queryAll,
        &RandomProgram::query,       &RandomProgram::setUserdata,
        &RandomProgram::allowAccess, &RandomProgram::addCallback,
        &RandomProgram::fill,        &RandomProgram::copy,
        &RandomProgram::copyAsync,   &RandomProgram::lock};
    for (Block &block : blocks)
      create(block);
    for (int step = 0; step < 1000; ++step)
      (this->*Steps[below(std::size(Steps))])(anyBlock());
    for (Block &block : blocks)
      destroy(block);
  }

private:
  size_t below(size_t limit) { return random() % limit; }
  Block &anyBlock() { return blocks[below(std::size(blocks))]; }
  bool isHost(const Block &block) const {
    return block.owner.handle == hsa.cpu.handle;
  }

  size_t anySize() {
    constexpr size_t Near[] = {2, 100, Page, 5 * Page, MiB, 2 * MiB};
    return Near[below(std::size(Near))] + below(3) - 1;
  }

  void create(Block &block) {
    const size_t where = below(3);
    const hsa_amd_memory_pool_t pool =
        where < 2 ? hsa.vrams[where] : hsa.system;
    void *begin = nullptr;
    block.size = anySize();
    const hsa_status_t status =
        below(2) ? hsa_amd_memory_pool_allocate(pool, block.size, 0, &begin)
                 : hsa_memory_allocate({pool.handle}, block.size, &begin);
    block.begin = static_cast<char *>(begin);
    block.owner = where < 2 ? hsa.gpus[where] : hsa.cpu;
    const bool isSlab = where < 2 && block.size % (2 * MiB) == 0;
    printf("allocate %zu in %zu: %#x, misaligned by %zu\n", block.size, where,
           status, uintptr_t(begin) % (isSlab ? 2 * MiB : Page));
    memset(begin, static_cast<int>(below(256)), block.size);
  }

  void destroy(const Block &block) {
    uint64_t hash = 0;
    for (size_t i = 0; i < block.size; i += i < 8 * Page ? 1 : Page - 1)
      hash = hash * 31 + block.begin[i];
    const hsa_status_t status = below(2) ? hsa_amd_memory_pool_free(block.begin)
                                         : hsa_memory_free(block.begin);
    printf("free: %#x, bytes %#lx\n", status, hash);
  }

  void replace(Block &block) {
    destroy(block);
    create(block);
  }

  void queryAll(Block &) {
    for (Block &block : blocks)
      query(block);
  }

  // Whether the rest of the last page belongs to the block depends on the
  // version. Beyond it lie redzones, or a neighbour.
  void query(Block &block) {
    const size_t rounded = (block.size + Page - 1) / Page * Page;
    const size_t offset = below(below(2) ? block.size : rounded);
    hsa_amd_pointer_info_t info{sizeof info};
    uint32_t count = 0;
    hsa_agent_t *agents = nullptr;
    // Without a grant of its own, a block shows those of its neighbours.
    const bool listsAgents = below(8) == 0;
    if (listsAgents)
      allowAccess(block);
    const hsa_status_t status =
        hsa_amd_pointer_info(block.begin + offset, &info,
                             listsAgents ? malloc : nullptr, &count, &agents);
    printf("info at %zu of %zu: %#x, type %d", offset, block.size, status,
           info.type);
    if (info.type != HSA_EXT_POINTER_TYPE_UNKNOWN)
      printf(", bases %td %td, size %zu, userdata %p, owner %d, flags %#x, %u "
             "agents",
             static_cast<char *>(info.agentBaseAddress) - block.begin,
             info.hostBaseAddress
                 ? static_cast<char *>(info.hostBaseAddress) - block.begin
                 : -1,
             info.sizeInBytes, info.userData,
             info.agentOwner.handle == block.owner.handle, info.global_flags,
             count);
    puts("");
    free(agents);
  }

  void setUserdata(Block &block) {
    printf("userdata: %#x\n",
           hsa_amd_pointer_info_set_userdata(
               block.begin, reinterpret_cast<void *>(below(99))));
  }

  void allowAccess(Block &block) {
    printf("allow: %#x\n", hsa_amd_agents_allow_access(2, hsa.gpus.data(),
                                                       nullptr, block.begin));
  }

  static void printOffset(void *address, void *begin) {
    printf("callback at %td\n",
           static_cast<char *>(address) - static_cast<char *>(begin));
  }

  void addCallback(Block &block) {
    char *address = block.begin + below(std::min<size_t>(block.size, 3));
    printf("callback: %#x\n",
           below(3) ? hsa_amd_register_deallocation_callback(
                          address, printOffset, block.begin)
                    : hsa_amd_deregister_deallocation_callback(address,
                                                               printOffset));
  }

  void fill(Block &block) {
    allowAccess(block);
    const size_t words = std::min(block.size, Page) / 4;
    const size_t first = below(words + 1);
    printf("fill: %#x\n", hsa_amd_memory_fill(block.begin + 4 * first, random(),
                                              words - first));
  }

  template <typename Copy> void copyPart(Block &to, Copy copyBytes) {
    Block &from = anyBlock();
    if (&from == &to)
      return;
    allowAccess(from);
    allowAccess(to);
    const size_t size = 1 + below(std::min({from.size, to.size, 2 * Page}));
    const char *source = from.begin + from.size - size;
    char *destination = to.begin + below(to.size - size + 1);
    const hsa_status_t status = copyBytes(destination, source, size, from);
    printf("copy %zu: %#x, differs %d\n", size, status,
           memcmp(destination, source, size) != 0);
  }

  void copy(Block &to) {
    copyPart(to, [](char *destination, const char *source, size_t size,
                    const Block &) {
      return hsa_memory_copy(destination, source, size);
    });
  }

  void copyAsync(Block &to) {
    copyPart(to, [&](char *destination, const char *source, size_t size,
                     const Block &from) {
      const hsa_signal_t done = newSignal();
      const hsa_status_t status = hsa_amd_memory_async_copy(
          destination, isHost(to) ? hsa.gpu : to.owner, source, from.owner,
          size, 0, nullptr, done);
      if (status == HSA_STATUS_SUCCESS)
        waitForZero(done);
      EXPECT_OK(hsa_signal_destroy(done));
      return status;
    });
  }

  void lock(Block &) {
    Bytes bytes(anySize());
    void *forGpu = nullptr;
    printf("lock: %#x\n", hsa_amd_memory_lock(bytes.data(), bytes.size(),
                                              nullptr, 0, &forGpu));
    printf("unlock: %#x\n", hsa_amd_memory_unlock(bytes.data()));
  }

  const ScopedHsa hsa;
  std::mt19937 random;
  Block blocks[12] = {};
};

} // namespace

int main(int, char **argv) {
  for (unreadArguments = argv + 1; *unreadArguments;)
    RandomProgram(nextNumber()).run();
}
