// IPC, virtual memory, and poison that the program sets itself.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %cxx %s -o %t.plain %link_hip
// RUN: %recover %run %t ipc gaps %if !rocm-5.2 %{ virtual-memory %}
// RUN: %recover %run(xnack=0,small_bar=1) %t.plain ipc gaps %if !rocm-5.2 %{ virtual-memory %}

#include "Inputs/hip_test.h"
#include "channel.h"

static void import(int socket) {
  const auto handle = receive<hipIpcMemHandle_t>(socket);
  char *block = nullptr;
  const unsigned lazyEnablePeerAccess = isHip6() ? 1 : 0;
  EXPECT_OK(hipIpcOpenMemHandle(out(block), handle, lazyEnablePeerAccess));
  EXPECT_EQ(firstByte(block), 4);
  EXPECT_OK(hipMemset(block, 5, 2 * Page));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_REFUSED(hipMemset(block, 0, 2 * Page + 1), "heap-buffer-overflow",
                 "0 bytes after 8192-byte region", "allocated by", "#0",
                 " in hipIpcOpenMemHandle ");
  EXPECT_REFUSED(hipFree(block), "(hipIpcOpenMemHandle vs hipFree)");
  EXPECT_OK(hipIpcCloseMemHandle(block));
  EXPECT_REFUSED(hipIpcCloseMemHandle(block), "attempting double-free",
                 "closed by");
}

// RUN: %if sim %{ %recover %amdgpu_asan run --sim --report %t.json -- %t ipc %}
// RUN: %if sim %{ %python %S/../command/Inputs/query.py %t.json reports.2.block.freed_by.0.function \
// RUN:   reports.2.block.allocated_by.0.function | FileCheck %s --check-prefix=JSON %}
// JSON: hipIpcCloseMemHandle
// JSON-NEXT: hipIpcOpenMemHandle
// Comes first: the child must not inherit a running HIP.
static void ipc() {
  Channel channel;
  const pid_t child = startChild([&] { import(channel.keep(1)); });
  char *block = deviceBytes(2 * Page);
  hipIpcMemHandle_t handle{};
  EXPECT_OK(hipMemset(block, 4, 2 * Page));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipIpcGetMemHandle(&handle, block));
  send(channel.keep(0), handle);
  expectSuccess(child);
  EXPECT_EQ(firstByte(block + 2 * Page - 1), 5);
  EXPECT_OK(hipFree(block));
  EXPECT_REFUSED(hipIpcGetMemHandle(&handle, block), "heap-use-after-free");
}

// A gap is found in a block of any size, and the free clears it.
// RUN: %env_asan_opts=halt_on_error=0:suppress_equal_pcs=0:device_quarantine_size_mb=0 %run %t gaps
static void gaps() {
  hipStream_t stream = newStream();
  keepPoolMemory();
  for (int round = 0; round < 2; ++round) {
    for (char *block : {deviceBytes(MiB), pinnedBytes(MiB), managedBytes(MiB),
                        poolBytes(MiB, stream)}) {
      EXPECT(!isPoisoned(block, MiB));
      __asan_poison_memory_region(block + 256 * KiB, 64);
      EXPECT_OK(hipMemsetAsync(block, 0, 256 * KiB, stream));
      EXPECT_REFUSED(hipMemsetAsync(block, 0, 512 * KiB, stream),
                     "use-after-poison",
                     "262144 bytes inside of 1048576-byte region");
      EXPECT_OK(hipFreeAsync(block, stream));
    }
    EXPECT_OK(hipStreamSynchronize(stream));
  }
}

constexpr size_t Chunk = 2 * MiB;

static hipMemGenericAllocationHandle_t mapNew(char *address) {
  const hipMemAllocationProp properties = propertiesOfVram();
  hipMemGenericAllocationHandle_t handle{};
  EXPECT_OK(hipMemCreate(&handle, Chunk, &properties, 0));
  EXPECT_OK(hipMemMap(address, Chunk, 0, handle, 0));
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, 0},
                                hipMemAccessFlagsProtReadWrite};
  EXPECT_OK(hipMemSetAccess(address, Chunk, &access, 1));
  return handle;
}

static void virtualMemory() {
  char *range = nullptr;
  EXPECT_OK(hipMemAddressReserve(out(range), 3 * Chunk, 0, nullptr, 0));
  const auto first = mapNew(range), second = mapNew(range + Chunk);
  // Whether HIP takes a range across two mappings is its own affair.
  static_cast<void>(hipMemset(range + Chunk - 8, 3, 16));
  EXPECT_OK(hipMemset(range + Chunk, 3, Chunk));
  EXPECT_EQ(firstByte(range + Chunk + 7), 3);
  EXPECT_REFUSED(hipMemset(range + 2 * Chunk - 8, 0, 16),
                 "heap-buffer-overflow", "mapped by", "#0", " in hipMemMap ");
  EXPECT_REFUSED(hipMemset(range + 2 * Chunk, 0, 1),
                 "use-of-unmapped-reservation", " in hipMemAddressReserve ");
  EXPECT_REFUSED(hipFree(range), "(hipMemMap vs hipFree)");

  int descriptor = -1;
  hipMemGenericAllocationHandle_t imported{};
  EXPECT_OK(hipMemExportToShareableHandle(
      &descriptor, second, hipMemHandleTypePosixFileDescriptor, 0));
  // HIP 7 takes the descriptor itself in the place of its address.
  void *shareable =
      isHip7() ? reinterpret_cast<void *>(intptr_t{descriptor}) : &descriptor;
  EXPECT_OK(hipMemImportFromShareableHandle(
      &imported, shareable, hipMemHandleTypePosixFileDescriptor));
  EXPECT_OK(hipMemRelease(imported));
  EXPECT_REFUSED(hipMemRelease(imported), "attempting double-free",
                 " in hipMemImportFromShareableHandle ");

  // A mapping keeps its handle alive, but is no reference to release.
  EXPECT_OK(hipMemRelease(first));
  EXPECT_REFUSED(hipMemRelease(first), "attempting double-free",
                 " in hipMemCreate ");
  EXPECT_OK(hipMemUnmap(range, Chunk));
  EXPECT_OK(hipMemUnmap(range + Chunk, Chunk));
  EXPECT_OK(hipMemRelease(second));
  EXPECT_REFUSED(hipMemRelease(second), "attempting double-free");
  EXPECT_REFUSED(hipMemset(range, 0, 1), "heap-use-after-free", "freed by",
                 "#0", " in hipMemUnmap ");
  EXPECT_REFUSED(hipMemUnmap(range, Chunk), "attempting double-free");
  EXPECT_OK(hipMemAddressFree(range, 3 * Chunk));
  EXPECT_REFUSED(hipMemAddressFree(range, 3 * Chunk), "attempting double-free");
}

// A release that fails leaves the program with its reference.
// RUN: %if !rocm-5.2 %{ %cc -shared -fPIC %S/Inputs/failing_release.c -o %t.so %}
// RUN: %if !rocm-5.2 %{ %recover LD_PRELOAD=%t.so %run %t failed-release %}
static void failedRelease() {
  char *range = nullptr;
  EXPECT_OK(hipMemAddressReserve(out(range), Chunk, 0, nullptr, 0));
  const auto handle = mapNew(range);
  EXPECT_OK(hipMemUnmap(range, Chunk));
  EXPECT_EQ(hipMemRelease(handle), hipErrorInvalidValue);
  EXPECT_OK(hipMemRelease(handle));
  EXPECT_REFUSED(hipMemRelease(handle), "attempting double-free");
  EXPECT_OK(hipMemAddressFree(range, Chunk));
}

// RUN: %if !rocm-5.2 %{ %env_asan_opts=detect_device_leaks=1 not %run %t leak 2>&1 | FileCheck %s %}
static void leak() {
  char *range = nullptr;
  EXPECT_OK(hipMemAddressReserve(out(range), 3 * Chunk, 0, nullptr, 0));
  EXPECT_OK(hipMemRelease(mapNew(range)));
  // HIP 7 refuses to unmap a part, so the mapping keeps its handle alive.
  if (isHip7())
    EXPECT_EQ(hipMemUnmap(range, Chunk / 2), hipErrorInvalidValue);
  EXPECT_OK(hipMemRelease(mapNew(range + Chunk)));
  hipMemGenericAllocationHandle_t retained{};
  EXPECT_OK(hipMemRetainAllocationHandle(&retained, range + Chunk));
  EXPECT_OK(hipMemUnmap(range + Chunk, Chunk));
  EXPECT_OK(hipMemRelease(mapNew(range + 2 * Chunk)));
  EXPECT_OK(hipMemUnmap(range + 2 * Chunk, Chunk));
}
// CHECK: SUMMARY: AddressSanitizer: 4194304 byte(s) leaked in 2 allocation(s).

int main(int, char **argv) {
  return runHipModes(argv, {{"ipc", ipc},
                            {"gaps", gaps},
                            {"virtual-memory", virtualMemory},
                            {"failed-release", failedRelease},
                            {"leak", leak}});
}
