// Virtual memory behaves as without the sanitizer, and its misuse is reported.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// UNSUPPORTED: rocm-5.2

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run(xnack=0,small_bar=1) %t correct huge-reservation 2>&1 | count 0
// RUN: %cxx %s -o %t.plain %link_hsa
// RUN: %run_bare %t.plain statuses > %t.expected
// RUN: %run %t statuses | diff %t.expected -

// RUN: not %run %t read-unmapped 2>&1 | FileCheck %s -check-prefix=UNMAPPED
// RUN: not %run %t copy-unmapped 2>&1 | FileCheck %s -check-prefix=UNMAPPED
// RUN: not %run %t copy-into-unmapped 2>&1 | FileCheck %s -check-prefix=UNMAPPED
// RUN: %env_asan_opts=device_quarantine_size_mb=0 not %run %t read-unmapped 2>&1 | FileCheck %s -check-prefix=UNMAPPED
// RUN: %env_asan_opts=device_quarantine_size_mb=0 not %run %t copy-unmapped 2>&1 | FileCheck %s -check-prefix=UNMAPPED
// UNMAPPED: ERROR: AddressSanitizer: heap-use-after-free
// UNMAPPED: is located 0 bytes inside of 2097152-byte region
// UNMAPPED-NEXT: {{unmapped|freed}} by thread T0 here:
// UNMAPPED-NEXT: in hsa_amd_vmem_unmap
// UNMAPPED: in hsa_amd_vmem_map

// RUN: not %run %t never-mapped 2>&1 | FileCheck %s -check-prefix=NEVER
// NEVER: ERROR: AddressSanitizer: use-of-unmapped-reservation
// NEVER: reserved by thread T0 here:
// RUN: not %run %t past-mapping 2>&1 | FileCheck %s -check-prefix=PAST
// PAST: ERROR: AddressSanitizer: heap-buffer-overflow
// PAST: is located 0 bytes after 2097152-byte region
// RUN: not %run %t freed 2>&1 | FileCheck %s -check-prefix=FREED
// FREED: ERROR: AddressSanitizer: heap-use-after-free
// FREED: in hsa_amd_vmem_address_free
// RUN: not %run %t free-twice 2>&1 | FileCheck %s -check-prefix=TWICE -DCALL=hsa_amd_vmem_address_free
// RUN: not %run %t release-twice 2>&1 | FileCheck %s -check-prefix=TWICE -DCALL=hsa_amd_vmem_handle_release
// TWICE: ERROR: AddressSanitizer: attempting double-free
// TWICE-NEXT: in [[CALL]]
// TWICE: freed by thread T0 here:
// TWICE-NEXT: in [[CALL]]

#include "vmem_test.h"

#include <sanitizer/asan_interface.h>
#pragma weak __asan_get_alloc_stack

constexpr size_t Size = 2 * MiB;

static void correct() {
  const ScopedHsa hsa;
  const auto first = newHandle(hsa.vram, Size),
             second = newHandle(hsa.vram, Size);
  char *range = reserve(3 * Size);
  for (unsigned round = 0; round < 3; ++round) {
    map(range, Size, first, hsa.gpu);
    map(range + Size, Size, second, hsa.gpu);
    map(range + 2 * Size, Size, first, hsa.gpu);
    hsa.write(range, pattern(2 * Size, round));
    EXPECT(hsa.read(range + 2 * Size, Size) == pattern(Size, round));
    for (size_t offset = 0; offset < 3 * Size; offset += Size)
      EXPECT_OK(hsa_amd_vmem_unmap(range + offset, Size));
  }
  // An address at the range's edge may be ascribed to a neighbouring block.
  const auto hasRecord = [middle = range + Size] {
    void *frame = nullptr;
    return __asan_get_alloc_stack &&
           __asan_get_alloc_stack(middle, &frame, 1, nullptr);
  };
  EXPECT(isPoisoned(range) && hasRecord());
  EXPECT_OK(hsa_amd_vmem_address_free(range, 3 * Size));
  EXPECT(!isPoisoned(range, 3 * Size) && !hasRecord());
  EXPECT_OK(hsa_amd_vmem_handle_release(first));
  EXPECT_OK(hsa_amd_vmem_handle_release(second));
}

// The host writes neither to a reservation nor to its shadow.
static void hugeReservation() {
  const ScopedHsa hsa;
  const size_t before = residentBytes();
  char *range = reserve(8192 * MiB);
  EXPECT(residentBytes() < before + 16 * MiB);
  EXPECT_OK(hsa_amd_vmem_address_free(range, 8192 * MiB));
}

static void statuses() {
  const ScopedHsa hsa;
  const auto print = [](const char *what, uint64_t value) {
    printf("%s: %#lx\n", what, value);
  };
  void *address = nullptr;
  print("aligned",
        hsa_amd_vmem_address_reserve_align(&address, Size, 0, 64 * MiB, 0));
  print("misalignment", uintptr_t(address) % (64 * MiB));
  print("wrong size", hsa_amd_vmem_address_free(address, Size / 2));
  print("interior",
        hsa_amd_vmem_address_free(static_cast<char *>(address) + Page, Size));
  const auto handle = newHandle(hsa.vram, Size);
  map(address, Size, handle, hsa.gpu);
  print("mapped twice", hsa_amd_vmem_map(address, Size, 0, handle, 0));
  print("still mapped", hsa_amd_vmem_address_free(address, Size));
  print("part", hsa_amd_vmem_unmap(address, Size / 2));
  hsa.write(address, pattern(Size));
  print("unmap", hsa_amd_vmem_unmap(address, Size));
  print("unmap again", hsa_amd_vmem_unmap(address, Size));
  print("free", hsa_amd_vmem_address_free(address, Size));
  print("release", hsa_amd_vmem_handle_release(handle));

  constexpr uint64_t Fixed = 0x200000000000, NoRegister = 1;
  print("fixed", hsa_amd_vmem_address_reserve(&address, Size, Fixed, 0));
  print("address", uintptr_t(address));
  print("free", hsa_amd_vmem_address_free(address, Size));
  print("plain memory",
        hsa_amd_vmem_address_reserve(&address, Size, 0, NoRegister));
  char *block = allocate(hsa.system, Page);
  print("copy", hsa_memory_copy(block, address, Page));
  release(block);
  print("free", hsa_amd_vmem_address_free(address, Size));
}

// Two mappings for `agent`, of which the second has ended.
static char *unmappedRange(const Hsa &hsa, hsa_agent_t agent) {
  char *range = reserve(2 * Size);
  map(range, Size, newHandle(hsa.vram, Size), agent);
  map(range + Size, Size, newHandle(hsa.vram, Size), agent);
  EXPECT_OK(hsa_amd_vmem_unmap(range + Size, Size));
  return range + Size;
}

static void readUnmapped() {
  const Hsa hsa;
  readByte(unmappedRange(hsa, hsa.cpu));
}

static void copyUnmapped() {
  const Hsa hsa;
  hsa.read(unmappedRange(hsa, hsa.gpu), 1);
}

static void copyIntoUnmapped() {
  const Hsa hsa;
  hsa.read(unmappedRange(hsa, hsa.gpu) - MiB, Size);
}

static void neverMapped() {
  const Hsa hsa;
  hsa.read(reserve(Size), 1);
}

static void pastMapping() {
  const Hsa hsa;
  char *range = reserve(2 * Size);
  map(range, Size, newHandle(hsa.vram, Size), hsa.gpu);
  hsa.read(range, Size + 1);
}

static char *freedRange() {
  EXPECT_OK(hsa_init());
  char *range = reserve(Size);
  EXPECT_OK(hsa_amd_vmem_address_free(range, Size));
  return range;
}

static void releaseTwice() {
  const auto handle = newHandle(Hsa().vram, Size);
  EXPECT_OK(hsa_amd_vmem_handle_release(handle));
  hsa_amd_vmem_handle_release(handle);
}

int main(int, char **argv) {
  return runModes(
      argv,
      {{"correct", correct},
       {"huge-reservation", hugeReservation},
       {"statuses", statuses},
       {"read-unmapped", readUnmapped},
       {"copy-unmapped", copyUnmapped},
       {"copy-into-unmapped", copyIntoUnmapped},
       {"never-mapped", neverMapped},
       {"past-mapping", pastMapping},
       {"freed", [] { readByte(freedRange()); }},
       {"free-twice", [] { hsa_amd_vmem_address_free(freedRange(), Size); }},
       {"release-twice", releaseTwice}});
}
