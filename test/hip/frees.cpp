// Bad frees, the flag and the suppressions that let them reach HIP, and leaks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %cxx %s -o %t.plain %link_hip
// RUN: %recover %run %t twice interior families released reset
// RUN: %recover %run(xnack=0,small_bar=1) %t.plain twice interior families released reset

#include "Inputs/hip_test.h"

static hipStream_t stream;

struct Allocator {
  const char *name;
  char *(*allocate)(size_t);
};

static const Allocator Allocators[] = {
    {"hipMalloc", deviceBytes},
    {"hipHostMalloc", pinnedBytes},
    {"hipMallocManaged", managedBytes},
    {"hipMallocAsync", [](size_t size) { return poolBytes(size, stream); }}};

static std::string frame(const char *function) {
  return std::string(" in ") + function + " ";
}

// RUN: not %run %t.plain double-free 2>&1 | FileCheck %s --check-prefix=DOUBLE
static void doubleFree() {
  char *block = nullptr;
  EXPECT_OK(hipMalloc(out(block), 100));
  EXPECT_OK(hipFree(block));
  EXPECT_OK(hipFree(block));
}
// DOUBLE: ERROR: AddressSanitizer: attempting double-free on [[ADDR:0x[0-9a-f]+]] in thread T0:
// DOUBLE-NEXT: #0 {{.*}} in hipFree
// DOUBLE-NEXT: #1 {{.*}} in doubleFree(){{.*}}frees.cpp:[[@LINE-4]]
// DOUBLE: in main
// DOUBLE: [[ADDR]] is located 0 bytes inside of 100-byte region
// DOUBLE-NEXT: freed by thread T0 here:
// DOUBLE-NEXT: #0 {{.*}} in hipFree
// DOUBLE-NEXT: #1 {{.*}} in doubleFree(){{.*}}frees.cpp:[[@LINE-10]]
// DOUBLE: previously allocated by thread T0 here:
// DOUBLE-NEXT: #0 {{.*}} in hipMalloc
// DOUBLE-NEXT: #1 {{.*}} in doubleFree(){{.*}}frees.cpp:[[@LINE-14]]
// DOUBLE: in main
// DOUBLE: SUMMARY: AddressSanitizer: double-free

static void twice() {
  keepPoolMemory();
  for (const Allocator &allocator : Allocators) {
    char *block = allocator.allocate(100);
    EXPECT_OK(hipFree(block));
    for (const char *free : {"hipFree", "hipHostFree", "hipFreeHost"})
      EXPECT_REFUSED(callHip(free, block), "attempting double-free",
                     frame(free), "100-byte region", "freed by",
                     frame("hipFree"), frame(allocator.name));
    EXPECT_REFUSED(hipFreeAsync(block, stream), "attempting double-free");
  }
}

static void interior() {
  for (const Allocator &allocator : Allocators) {
    char *block = allocator.allocate(100);
    EXPECT_REFUSED(hipFree(block + 8), "not malloc()-ed",
                   "8 bytes inside of 100-byte region", frame(allocator.name),
                   "bad-free");
    EXPECT_REFUSED(hipFree(block - 8), "8 bytes before", "bad-free");
    EXPECT_OK(hipFree(block));
  }
  char local = 0;
  EXPECT_REFUSED(hipFree(&local), "not malloc()-ed", "bad-free");
  EXPECT_REFUSED(hipFree(lastReport), "not malloc()-ed", "bad-free");
}

static void families() {
  for (const Allocator &allocator : Allocators) {
    char *block = allocator.allocate(100);
    const std::string mismatch =
        std::string("alloc-dealloc-mismatch (") + allocator.name + " vs ";
    expectReport({mismatch + "free)"}, [&] { std::free(block); });
    expectReport({mismatch + "operator delete)"}, [&] { delete block; });
    expectReport({mismatch + "operator delete [])"}, [&] { delete[] block; });
    EXPECT_REFUSED(hipHostUnregister(block), mismatch + "hipHostUnregister)");
    EXPECT_REFUSED(hipIpcCloseMemHandle(block), mismatch);
    EXPECT_REFUSED(hipMemUnmap(block, 100), mismatch + "hipMemUnmap)");
    // HIP allows this for any of them.
    EXPECT_OK(hipHostFree(block));
  }
  void *heap = std::malloc(100);
  EXPECT_REFUSED(hipFree(heap), "alloc-dealloc-mismatch (malloc vs hipFree)");
  EXPECT_OK(hipHostRegister(heap, 100, 0));
  EXPECT_REFUSED(hipHostFree(heap), "(malloc vs hipHostFree)");
  EXPECT_OK(hipHostUnregister(heap));
  std::free(heap);
}

// Too large for the quarantine.
static void released() {
  for (const auto allocate : {deviceBytes, managedBytes}) {
    char *block = allocate(300 * MiB);
    EXPECT_OK(hipFree(block));
    EXPECT_REFUSED(hipFree(block), "attempting double-free",
                   "314572800-byte region", "freed by", "released");
  }
}

static void reset() {
  char *device = deviceBytes(100);
  char *managed = managedBytes(100);
  EXPECT_OK(hipDeviceReset());
  EXPECT_OK(hipGetLastError());
  EXPECT_REFUSED(hipMemset(device, 0, 1), "heap-use-after-free", "freed by",
                 frame("hipDeviceReset"));
  EXPECT_REFUSED(hipFree(managed), "double-free", frame("hipDeviceReset"));
  EXPECT_OK(hipFree(deviceBytes(100)));
}

// The same answers with the checks off, suppressed, and without a sanitizer.
// RUN: %run_bare(xnack=0) %t.plain error-codes
// RUN: %env_asan_opts=check_hip_calls=0:detect_device_leaks=1 %run(xnack=0) %t error-codes
// RUN: echo 'interceptor_via_fun:errorCodes' > %t.supp
// RUN: %env_asan_opts=suppressions=%t.supp %run(xnack=0) %t error-codes
static void errorCodes() {
  char host[200] = {};
  for (const auto allocate : {deviceBytes, pinnedBytes, managedBytes}) {
    char *block = allocate(100);
    EXPECT_EQ(hipMemset(block, 0, 101), hipErrorInvalidValue);
    EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
    EXPECT_EQ(hipMemcpy(block, host, 101, hipMemcpyHostToDevice),
              hipErrorInvalidValue);
    EXPECT_OK(hipFree(block));
    EXPECT_EQ(hipFree(block), hipErrorInvalidValue);
    EXPECT_EQ(hipMemset(block, 0, 1), hipErrorInvalidValue);
    EXPECT_OK(hipFree(allocate(100) + 8));
  }
  EXPECT_EQ(hipFree(host), hipErrorInvalidValue);
}

// RUN: %run %t leak
// RUN: %env_asan_opts=detect_device_leaks=1 not %run %t leak 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEAK --implicit-check-not='leak of'
// RUN: %env_asan_opts=detect_device_leaks=1:detect_leaks=0 not %run(xnack=0,small_bar=1) %t.plain leak 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEAK --implicit-check-not='leak of'
static void leak() {
  for (int i = 0; i < 3; ++i)
    deviceBytes(10000);
  pinnedBytes(4000);
  managedBytes(300);
  poolBytes(20, stream);
  EXPECT_OK(hipFree(deviceBytes(5)));
  EXPECT_OK(hipFreeAsync(poolBytes(5, stream), stream));
}
// LEAK: ERROR: LeakSanitizer: detected memory leaks
// LEAK: Direct leak of 30000 byte(s) in 3 object(s) allocated from:
// LEAK-NEXT: #0 {{.*}} in hipMalloc
// LEAK: in leak(){{.*}}frees.cpp:[[@LINE-10]]
// LEAK: Direct leak of 4000 byte(s) in 1 object(s)
// LEAK-NEXT: #0 {{.*}} in hipHostMalloc
// LEAK: Direct leak of 300 byte(s) in 1 object(s)
// LEAK-NEXT: #0 {{.*}} in hipMallocManaged
// LEAK: Direct leak of 20 byte(s) in 1 object(s)
// LEAK-NEXT: #0 {{.*}} in hipMallocAsync
// LEAK: SUMMARY: AddressSanitizer: 34320 byte(s) leaked in 6 allocation(s).

// RUN: echo 'leak:deviceBytes' > %t.supp
// RUN: %env_asan_opts=detect_device_leaks=1 LSAN_OPTIONS=suppressions=%t.supp not %run %t leak leak-host 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BOTH
static void leakHost() {
  std::thread([] { EXPECT(std::calloc(1, 77)); }).join();
}
// BOTH: SUMMARY: AddressSanitizer: 4320 byte(s) leaked in 3 allocation(s).
// BOTH: SUMMARY: AddressSanitizer: 77 byte(s) leaked in 1 allocation(s).

// A reset frees what is on its own device, and nothing that comes later.
// RUN: %env_asan_opts=detect_device_leaks=1 %run %t leak just-reset
// RUN: %env_asan_opts=detect_device_leaks=1 not %run(gpus=2) %t leak-on-second 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SECOND
static void leakOnSecond() {
  EXPECT_OK(hipSetDevice(1));
  char *block = deviceBytes(123);
  EXPECT_OK(hipSetDevice(0));
  leak();
  EXPECT_OK(hipDeviceReset());
  EXPECT(!isPoisoned(block, 123));
  const hipChannelFormatDesc format{8, 0, 0, 0, hipChannelFormatKindUnsigned};
  hipArray_t array = nullptr;
  EXPECT_OK(hipMallocArray(&array, &format, 64, 64, 0));
}
// SECOND: #0 {{.*}} in hipMallocArray
// SECOND: Direct leak of 123 byte(s) in 1 object(s)
// SECOND: SUMMARY: AddressSanitizer: {{[0-9]+}} byte(s) leaked in 2 allocation(s).

int main(int, char **argv) {
  stream = newStream();
  if (is(argv[1], "double-free"))
    doubleFree();
  return runHipModes(argv,
                     {{"twice", twice},
                      {"interior", interior},
                      {"families", families},
                      {"released", released},
                      {"reset", reset},
                      {"error-codes", errorCodes},
                      {"leak", leak},
                      {"leak-host", leakHost},
                      {"leak-on-second", leakOnSecond},
                      {"just-reset", [] { EXPECT_OK(hipDeviceReset()); }}});
}
