// The host's own mistakes with GPU memory: a free of what is still registered,
// and an access to VRAM that the CPU cannot reach.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %cxx -O1 -fno-builtin %s -o %t.plain %link_hip
// RUN: %run(gpus=2) %t correct threads reset 2>&1 | count 0
// RUN: %run %t freed 2>&1 | FileCheck %s --check-prefix=FREED --implicit-check-not=Sanitizer
// RUN: %run %t.plain freed 2>&1 | FileCheck %s --check-prefix=FREED --implicit-check-not=Sanitizer
// RUN: %env_asan_opts=check_hip_calls=0 %run %t freed 2>&1 | count 0

#include "Inputs/hip_test.h"

#include <cerrno>
#include <csignal>
#include <sys/mman.h>
#include <sys/time.h>
#include <vector>

template <typename T> static T *pin(T *block, size_t size) {
  EXPECT_OK(hipHostRegister(block, size, hipHostRegisterDefault));
  return block;
}

static char *heapBytes(size_t size) {
  return static_cast<char *>(std::calloc(1, size));
}

static char *pageOf(char *address) {
  return address - reinterpret_cast<uintptr_t>(address) % Page;
}

static void correct() {
  char *whole = pin(heapBytes(5000), 5000);
  EXPECT_OK(hipHostUnregister(whole));
  std::free(whole);

  // The other blocks in a registered page may be freed.
  std::vector<char *> small(200);
  for (char *&block : small)
    block = heapBytes(100);
  char *kept = small[100];
  char *page = pin(pageOf(kept), Page);
  for (char *block : small)
    if (block != kept)
      std::free(block);
  EXPECT_OK(hipHostUnregister(page));
  std::free(kept);

  char *refused = heapBytes(100);
  EXPECT(hipHostRegister(refused, 0, hipHostRegisterDefault));
  // A child has none of its parent's registrations.
  pin(refused, 100);
  expectSuccess(startChild([&] { std::free(refused); }));
  EXPECT_OK(hipHostUnregister(refused));
  std::free(refused);
}

static void threads() {
  std::signal(SIGALRM, [](int) { __asan_unpoison_memory_region(nullptr, 0); });
  const itimerval often{{0, 500}, {0, 500}};
  const itimerval never{};
  EXPECT_OK(setitimer(ITIMER_REAL, &often, nullptr));
  const auto churn = [](int device) {
    EXPECT_OK(hipSetDevice(device));
    for (int round = 0; round < 100; ++round) {
      char *block = pin(heapBytes(3 * Page), 3 * Page);
      std::free(heapBytes(3 * Page));
      EXPECT_OK(hipHostUnregister(block));
      std::free(block);
    }
  };
  std::thread other(churn, 1);
  churn(0);
  other.join();
  EXPECT_OK(setitimer(ITIMER_REAL, &never, nullptr));
}

static void reset() {
  char *block = pin(heapBytes(Page), Page);
  EXPECT_OK(hipDeviceReset());
  std::free(block);
}

static void freed() {
  // FREED:      WARNING: AddressSanitizer: the 8192-byte region at [[AT:0x[0-9a-f]+]] is freed while 8192 bytes at [[AT]] are still registered. Call hipHostUnregister first.
  // FREED-NEXT: freed by thread T0 here:
  // FREED-NEXT: #0 {{.*}} in free
  // FREED-NEXT: #1 {{.*}}host-memory.cpp:[[@LINE+7]]
  // FREED:      registered by thread T0 here:
  // FREED-NEXT: #0 {{.*}} in hipHostRegister
  // FREED:      in freed{{.*}}host-memory.cpp:[[@LINE+2]]
  for (int round = 0; round < 3; ++round) {
    char *block = pin(heapBytes(8192), 8192);
    errno = EDOM;
    std::free(block);
    EXPECT_EQ(errno, EDOM);
  }

  // FREED: WARNING: AddressSanitizer: the 8-byte region
  // FREED: in operator delete(
  delete pin(new long, sizeof(long));

  // Two parts of a block, of which one is still registered.
  // FREED: WARNING: AddressSanitizer: the 40000-byte region {{.*}} while 100 bytes
  // FREED: in operator delete[](
  char *parts = new char[40000];
  pin(parts + 10000, 200);
  pin(parts + 30000, 100);
  EXPECT_OK(hipHostUnregister(parts + 10000));
  delete[] parts;

  // FREED: WARNING: AddressSanitizer: the 300-byte region
  // FREED: in realloc
  std::free(std::realloc(pin(heapBytes(300), 300), 600));

  // FREED: WARNING: AddressSanitizer: the 1048576-byte region {{.*}} while 8192 bytes
  // FREED: freed by thread T{{[1-9][0-9]*}} here:
  // FREED: registered by thread T0 here:
  char *large = heapBytes(MiB);
  pin(pageOf(large), 2 * Page);
  std::thread([&] { std::free(large); }).join();
  EXPECT_OK(hipGetLastError());
}

// DEFINE: %{fault} = not %run(gpus=2,small_bar=1)
// RUN: not %amdgpu_asan run --sim=gpus=2,small_bar=1 --report %t.json -- %t load 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=FAULT,LOAD -DACCESS=READ
// RUN: %python %S/../command/Inputs/query.py %t.json reports.0.kind reports.0.block.size reports.0.block.offset \
// RUN:   | FileCheck %s --check-prefix=RECORD
// RUN: %{fault} %t.plain copy 2>&1 | FileCheck %s --check-prefixes=FAULT,COPY -DACCESS=WRITE
// RUN: %run %t load copy 2>&1 | count 0
// FAULT:      ERROR: AddressSanitizer: SEGV on address
// FAULT-NEXT: [[ACCESS]] of unknown size
// LOAD:       in load{{.*}}host-memory.cpp
// COPY:       #{{[12]}} {{.*}}copy{{.*}}host-memory.cpp
// FAULT:      is located 20 bytes inside of 256-byte region
// FAULT-NEXT: allocated by thread T0 here:
// FAULT-NEXT: in hipMalloc
// FAULT:      The region is memory of amdgpu device [[#]].
// FAULT:      Hint: the region is live, but the CPU cannot reach it: it is VRAM, {{.*}} large BAR.
// RECORD:      "SEGV"
// RECORD-NEXT: 256
// RECORD-NEXT: 20
static void load() {
  char *block = deviceBytes(256);
  readByte(block + 20);
  EXPECT_OK(hipFree(block));
}

static void copy() {
  char *block = deviceBytes(256);
  volatile size_t size = 1;
  std::memcpy(block + 20, "x", size);
  EXPECT_OK(hipFree(block));
}

// RUN: %{fault} %t.plain stale 2>&1 | FileCheck %s --check-prefix=STALE --implicit-check-not=Hint
// STALE: ERROR: AddressSanitizer: heap-use-after-free
// STALE: in hipFree
static void stale() {
  char *block = deviceBytes(256);
  EXPECT_OK(hipFree(block));
  readByte(block);
}

// RUN: %{fault} %t pool 2>&1 | FileCheck %s --check-prefix=POOL
// POOL: inside of 100-byte region
// POOL: in hipMallocAsync
// POOL: the CPU cannot reach it
static void pool() {
  char *block = poolBytes(100, newStream());
  EXPECT_OK(hipDeviceSynchronize());
  readByte(block);
}

// The BAR is not to blame for a fault in pinned memory.
// RUN: not %run %t protected 2>&1 | FileCheck %s --check-prefix=PROTECTED --implicit-check-not=BAR
// PROTECTED: SEGV on unknown address
static void protect() {
  char *block = pinnedBytes(Page);
  EXPECT_OK(mprotect(block, Page, PROT_NONE));
  readByte(block);
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"correct", correct},
                         {"threads", threads},
                         {"reset", reset},
                         {"freed", freed},
                         {"load", load},
                         {"copy", copy},
                         {"stale", stale},
                         {"pool", pool},
                         {"protected", protect}});
}
