// What the runtime tells about memory shows neither redzones nor the quarantine.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run %t pointer-info struct-sizes userdata %if !rocm-5.2 %{ free-memory %} callbacks 2>&1 | count 0
// RUN: %env_asan_opts=print_stats=1:atexit=1 %run(gpus=2) %t statistics 2>&1 | FileCheck %s -check-prefix=STATS
// RUN: %env_asan_opts=print_stats=1:atexit=1 %run %t never-started 2>&1 | FileCheck %s -check-prefix=UNSTARTED -implicit-check-not='Stats: device'
// RUN: %env_asan_opts=print_stats=1:atexit=1 %run %t no-blocks 2>&1 | FileCheck %s -check-prefix=EMPTY -implicit-check-not='Stats: device'

#include "hsa_test.h"

#include <sanitizer/allocator_interface.h>
#include <string>

static void expectUnknown(const void *address) {
  EXPECT_EQ(pointerInfo(address).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void pointerInfoOfBlocks() {
  const ScopedHsa hsa;
  for (const char *pool : {"vram", "system"}) {
    for (const size_t size : {Page, 5 * Page, 2 * MiB, 3 * MiB}) {
      char *block = allocate(hsa.pool(pool), size);
      for (const char *inside : {block, block + size / 2, block + size - 1}) {
        const hsa_amd_pointer_info_t info = pointerInfo(inside);
        EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_HSA);
        EXPECT_EQ(info.agentBaseAddress, block);
        EXPECT(!info.hostBaseAddress || info.hostBaseAddress == block);
        EXPECT_EQ(info.sizeInBytes, size);
      }
      expectUnknown(block + size);
      if (isPoisoned(block - 1))
        expectUnknown(block - 1);
      release(block);
      expectUnknown(block);
    }
  }
}

static void structSizes() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, Page);
  const hsa_amd_pointer_info_t whole = pointerInfo(block);
  constexpr char Untouched = 0x5A;
  constexpr size_t CommonFields =
      offsetof(hsa_amd_pointer_info_t, global_flags);
  for (uint32_t size = sizeof whole.size; size <= sizeof whole; ++size) {
    union {
      hsa_amd_pointer_info_t info;
      char bytes[2 * sizeof whole];
    } answer;
    memset(&answer, Untouched, sizeof answer);
    answer.info.size = size;
    EXPECT_OK(hsa_amd_pointer_info(block + 9, &answer.info, nullptr, nullptr,
                                   nullptr));
    EXPECT_EQ(answer.info.size, size);
    for (size_t i = sizeof size; i < size && i < CommonFields; ++i)
      EXPECT_EQ(answer.bytes[i], reinterpret_cast<const char *>(&whole)[i]);
    for (size_t i = size; i < sizeof answer; ++i)
      EXPECT_EQ(answer.bytes[i], Untouched);
  }
  release(block);
}

static void userdata() {
  const ScopedHsa hsa;
  int data = 0;
  for (const char *pool : {"vram", "system"}) {
    char *block = allocate(hsa.pool(pool), 100);
    EXPECT_EQ(pointerInfo(block).userData, nullptr);
    EXPECT_OK(hsa_amd_pointer_info_set_userdata(block, &data));
    EXPECT_EQ(pointerInfo(block + 1).userData, &data);
    EXPECT_OK(hsa_amd_agents_allow_access(1, &hsa.gpu, nullptr, block));
    release(block);
    EXPECT(hsa_amd_pointer_info_set_userdata(block, &data) != 0);
  }
}

// ROCm 5.2 lacks the attribute.
static void freeMemory() {
  const ScopedHsa hsa;
  const auto available = [&] {
    constexpr int MemoryAvailable = 0xA015;
    uint64_t bytes = 0;
    EXPECT_OK(hsa_agent_get_info(
        hsa.gpu, static_cast<hsa_agent_info_t>(MemoryAvailable), &bytes));
    return bytes;
  };
  const uint64_t before = available();
  EXPECT(before > 64 * MiB);
  for (const size_t size : {Page, MiB, 64 * MiB + 1}) {
    char *block = allocate(hsa.vram, size);
    EXPECT(available() <= before - size);
    release(block);
    EXPECT(isPoisoned(block));
    EXPECT_EQ(available(), before);
  }
}

static std::string calls;
static char *notified;

static void note(void *address, void *letter) {
  calls += static_cast<const char *>(letter);
  calls += std::to_string(static_cast<char *>(address) - notified);
  EXPECT_EQ(readByte(notified), 42);
}

static void noteToo(void *address, void *letter) { note(address, letter); }

static void callbacks() {
  const ScopedHsa hsa;
  const auto add = [](size_t offset, auto callback, const char *letter) {
    return hsa_amd_register_deallocation_callback(notified + offset, callback,
                                                  const_cast<char *>(letter));
  };
  notified = allocate(hsa.system, 100);
  *notified = 42;
  EXPECT_OK(add(0, note, "a"));
  EXPECT_OK(add(7, note, "b"));
  EXPECT_OK(add(0, noteToo, "c"));
  EXPECT_OK(hsa_amd_deregister_deallocation_callback(notified, noteToo));
  EXPECT_EQ(hsa_amd_deregister_deallocation_callback(notified, noteToo),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
  release(notified);
  EXPECT(calls == "a0b7");
  EXPECT_EQ(add(0, note, "d"), HSA_STATUS_ERROR_INVALID_ALLOCATION);
  __sanitizer_purge_allocator();
  EXPECT(calls == "a0b7");
}

// STATS: Stats: HSA runtime: running
// STATS-NEXT: Stats: device 0: live 1 blocks, 100 bytes; peak 2 blocks, 5100 bytes; quarantined 1 blocks, 16384 bytes
// STATS-NEXT: Stats: device 1: live 1 blocks, 7 bytes; peak 1 blocks, 7 bytes; quarantined 0 blocks, 0 bytes
static void statistics() {
  static const Hsa hsa;
  static char *volatile kept[] = {allocate(hsa.vrams[0], 100),
                                  allocate(hsa.vrams[1], 7)};
  EXPECT(kept[0] != kept[1]);
  release(allocate(hsa.vrams[0], 5000));
}

// UNSTARTED: Stats: HSA runtime: not started
static void neverStarted() {}
// EMPTY: Stats: HSA runtime: running
static void noBlocks() { EXPECT_OK(hsa_init()); }

int main(int, char **argv) {
  return runModes(argv, {{"pointer-info", pointerInfoOfBlocks},
                         {"struct-sizes", structSizes},
                         {"userdata", userdata},
                         {"free-memory", freeMemory},
                         {"callbacks", callbacks},
                         {"statistics", statistics},
                         {"never-started", neverStarted},
                         {"no-blocks", noBlocks}});
}
