// Eight threads use the allocator, while others race them with init, shutdown,
// fork, purge and exit. Each run of the races is a process with its own seed.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan -O1 %s -o %t %rocr_shim %link_hsa
// RUN: %run %t operations %if long %{ 1000000 %} %else %{ 40000 %} 2>&1 | count 0
// RUN: %run %t races %t %if long %{ 1000 %} %else %{ 8 %} 2>&1 | count 0

#include "hsa_test.h"
#include "on_threads.h"
#include "rocr_shim.h"

#include <random>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>
#include <string>

constexpr int Workers = 8;
constexpr unsigned HangSeconds = 60;

static void work(const Hsa &hsa, unsigned seed, long operations) {
  struct Block {
    char *begin;
    size_t size;
    uint64_t stamp;
  } blocks[16] = {};
  constexpr size_t Sizes[] = {8, 8, Page, Page, 5 * Page + 1, MiB, 4 * MiB};
  std::mt19937_64 random(seed);
  for (long done = 0; done < operations; ++done) {
    Block &block = blocks[random() % std::size(blocks)];
    if (!block.begin) {
      block.size = Sizes[random() % std::size(Sizes)];
      block.begin = allocate(random() % 8 ? hsa.vram : hsa.system, block.size);
      block.stamp = random();
      memcpy(block.begin, &block.stamp, sizeof block.stamp);
      continue;
    }
    uint64_t stamp = 0;
    switch (random() % 4) {
    case 0:
      EXPECT_OK(hsa_memory_copy(&stamp, block.begin, sizeof stamp));
      EXPECT_EQ(stamp, block.stamp);
      break;
    case 1:
      EXPECT_EQ(pointerInfo(block.begin + block.size - 1).agentBaseAddress,
                block.begin);
      EXPECT(isPoisoned(block.begin + block.size));
      break;
    default:
      EXPECT_OK(memcmp(block.begin, &block.stamp, sizeof stamp));
      release(block.begin);
      block = {};
    }
  }
  for (const Block &block : blocks)
    release(block.begin);
}

static void expectNothingLeft() {
  EXPECT_EQ(shim::liveAllocationCount(), 0);
  EXPECT_EQ(shim::lateCallCount(), 0);
}

static void operations() {
  const long count = nextNumber();
  {
    const ScopedHsa hsa;
    onThreads(Workers, [&](int worker) { work(hsa, worker, count / Workers); });
  }
  expectNothingLeft();
}

static std::atomic<bool> stopping;
static std::atomic<int> finishedRounds;
static std::thread *racers;

// HSA allows a call only to a thread that holds a reference.
static void race(int role, unsigned seed) {
  std::mt19937 random(seed * 100 + role);
  while (!stopping) {
    if (role < Workers) {
      work(ScopedHsa(), random(), 1 + random() % 20);
      ++finishedRounds;
    } else if (role == Workers) {
      __sanitizer_purge_allocator();
    } else {
      expectSuccess(startChild([] {
        alarm(HangSeconds);
        const long before = shim::callCount();
        __sanitizer_purge_allocator();
        EXPECT_EQ(shim::callCount(), before);
      }));
    }
    // Pauses of different lengths let the last reference go now and then.
    usleep(random() % (1000 << seed % 6));
  }
}

static void oneRace() {
  const unsigned seed = nextNumber();
  alarm(HangSeconds);
  shim::raiseShutdownEvent(seed % 2);
  racers = new std::thread(
      [seed] { onThreads(Workers + 2, [&](int role) { race(role, seed); }); });
  while (finishedRounds < 2 * Workers)
    usleep(1000);
  if (seed % 4 < 2) {
    __lsan_do_leak_check();
    _exit(EXIT_SUCCESS);
  }
  // ROCr cannot be used during its own static destructors, which come later.
  atexit([] {
    stopping = true;
    racers->join();
    expectNothingLeft();
  });
}

static void races() {
  const char *self = nextArgument();
  for (long seed = nextNumber(); seed > 0; --seed)
    expectSuccess(startChild([&] {
      EXPECT_OK(
          execl(self, self, "race", std::to_string(seed).c_str(), nullptr));
    }));
}

int main(int, char **argv) {
  return runModes(
      argv, {{"operations", operations}, {"races", races}, {"race", oneRace}});
}
