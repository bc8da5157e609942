// The calls by which AMD's ASan-built libraries report.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.co %hip -O1 -nogpuinc --offload-device-only --no-gpu-bundle-output %S/Inputs/bare.hip
// RUN: llvm-nm %t.co | sed -n 's/ T poke$//p' > %t.address
// RUN: %cxx_asan %s -o %t
// RUN: %cxx_asan_shared %s -o %t.shared
// RUN: llvm-nm -D %t | grep -c 'T __asan_report_nonself_' | grep -x 2
// RUN: %env_asan_opts=halt_on_error=0 not %t %t.co < %t.address 2>&1 | FileCheck %s --implicit-check-not=ERROR
// RUN: %env_asan_opts=halt_on_error=0 not %t.shared %t.co < %t.address 2>&1 | FileCheck %s --implicit-check-not=ERROR

#include "on_threads.h"
#include "test_program.h"

#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

extern "C" {
void __asan_report_nonself_error(uintptr_t *pcs, uint32_t, uintptr_t *addresses,
                                 uint32_t, uint64_t *ids, uint32_t,
                                 bool isWrite, uint32_t size, bool isAbort,
                                 const char *name, int64_t loadBias, int file,
                                 uint64_t codeSize, uint64_t codeOffset);
void __asan_report_nonself_leak(uint64_t pc, uint64_t size, int device,
                                const char *name, int64_t loadBias, int file,
                                uint64_t codeSize, uint64_t codeOffset);
}

constexpr int64_t Bias = 0x7000000000;

int main(int /*argc*/, char **argv) {
  std::ifstream stream(argv[1], std::ios::binary);
  const std::string code(std::istreambuf_iterator<char>(stream), {});
  const auto inMemory = reinterpret_cast<uintptr_t>(code.data());
  constexpr uint64_t InFile = 100;
  FILE *bundle = std::tmpfile();
  const int file = fileno(bundle);
  EXPECT_EQ(pwrite(file, code.data(), code.size(), InFile), code.size());
  uintptr_t entry = 0;
  std::cin >> std::hex >> entry;

  char *block = new char[10];
  const auto end = reinterpret_cast<uintptr_t>(block) + 10;
  uintptr_t addresses[] = {end - 2, end + 2};
  uint64_t ids[] = {3, 2, 1, 0, 70, 71};
  const auto report = [&](uintptr_t offset, int from, uint64_t size,
                          uint64_t where, bool isAbort = false) {
    uintptr_t pc = Bias + entry + offset;
    __asan_report_nonself_error(&pc, 1, addresses, 2, ids, 6, true, 4, isAbort,
                                "amdgpu", Bias, from, size, where);
  };

  report(4, file, code.size(), InFile);
  report(4, file, code.size(), InFile);
  // CHECK:      =={{[0-9]+}}==ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 3 at pc 0x
  // CHECK-NEXT: WRITE of size 4 in workgroup id (2,1,0)
  // CHECK-NEXT: #0 {{.*}} in poke {{.*}}bare.hip:
  // CHECK:      work-items 70..71 at {{.*}}, step 4
  // CHECK:      0 bytes after 10-byte region
  report(8, -1, code.size(), inMemory);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: #0 {{.*}} in poke {{.*}}bare.hip:

  // A code object that is cut short, longer than its file, or nowhere.
  report(12, file, 200, InFile);
  report(16, file, uint64_t{1} << 60, InFile);
  report(20, -1, code.size(), 1);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: #0 {{.*}} (amdgpu code object+0x
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: #0 {{.*}} (amdgpu code object+0x
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: #0 {{.*}} (amdgpu code object+0x
  __asan_report_nonself_error(nullptr, 1, nullptr, 1, nullptr, 5, false, 0,
                              false, nullptr, 0, -1, 0, 0);
  // CHECK: ERROR: AddressSanitizer: unknown-crash on amdgpu device 0

  const auto leak = [&](uintptr_t offset, uint64_t size, int device) {
    __asan_report_nonself_leak(Bias + entry + offset, size, device, "amdgpu",
                               Bias, file, code.size(), InFile);
  };
  leak(8, 7, 0);
  onThreads(8, [&](int) {
    for (int i = 0; i < 100; ++i)
      leak(4, 10, 0);
  });
  leak(0, 0, -1);
  leak(0, 0, -1);
  // CHECK:      ERROR: AddressSanitizer: detected memory leaks of kernels
  // CHECK:      Leak of 8000 byte(s) in 800 object(s) on amdgpu device 0 allocated from:
  // CHECK-NEXT: #0 {{.*}} in poke {{.*}}bare.hip:
  // CHECK-EMPTY:
  // CHECK-NEXT: Leak of 7 byte(s) in 1 object(s)
  // CHECK:      SUMMARY: AddressSanitizer: 8007 byte(s) leaked in 801 allocation(s).

  report(4, file, code.size(), InFile, /*isAbort=*/true);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: ABORTING
  delete[] block;
}
