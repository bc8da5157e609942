// Memory shared by IPC handles, dmabufs and virtual memory handles.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 %s -o %t %link_hsa %if rocm-5.2 %{ -DLEGACY_IPC_ONLY %}
// RUN: env HSA_ENABLE_IPC_MODE_LEGACY=1 \
// RUN:   %run_bare(gpus=2) %t ipc nothing-stored 2>&1 | count 0
// RUN: %run_bare(gpus=2,small_bar=1,xnack=0) %t ipc 2>&1 | count 0
// In the dmabuf mode, which is its default, ROCm 7.2 never lets go of an import.
// RUN: %if rocm-6.3 %{ env HSA_ENABLE_IPC_MODE_LEGACY=0 \
// RUN:   %run_bare(gpus=2) %t ipc nothing-stored 2>&1 | count 0 %}
// RUN: %if rocm-7 %{ %run_bare %t metadata 2>&1 \
// RUN:   | FileCheck %s --check-prefix=METADATA %}
// METADATA: IPC Attach: Invalid IPC handle! {{[1-9][0-9]*}} and 0
// RUN: %if !rocm-5.2 %{ env HSA_ENABLE_IPC_MODE_LEGACY=0 \
// RUN:   HSA_USERPTR_FOR_PAGED_MEM=0 %run_bare(xnack=0) %t ipc-of-system-memory \
// RUN:   2>&1 | count 0 %}
// RUN: %if !rocm-5.2 %{ %run_bare(gpus=2,xnack=0) %t vmem-between-processes \
// RUN:   dmabuf vmem 2>&1 | count 0 %}
// RUN: %if !rocm-5.2 %{ not --crash %run_bare(xnack=0) %t vmem-unmapped 2>&1 \
// RUN:   | FileCheck %s %}
// CHECK: unmapped [[ADDRESS:0x[0-9a-f]+]]
// CHECK: Memory access fault by GPU node-1 {{.*}} on address [[ADDRESS]].

#include "Inputs/process.h"
#include "channel.h"
#include "hsa_test.h"
#ifndef LEGACY_IPC_ONLY
#include "vmem_test.h"
#endif

#include <sys/mman.h>

#include <cstring>

namespace {

constexpr size_t size = 4 * MiB;

// The importer uses another GPU, and outlives the exporter.
void ipc() {
  Channel channel;
  const pid_t exporter = startChild([&] {
    const int importer = channel.keep(0);
    const ExportingHsa hsa;
    char *block = allocate(hsa.vram, size);
    hsa.write(block, pattern(size));
    hsa_amd_ipc_memory_t handle;
    EXPECT_OK(hsa_amd_ipc_memory_create(block, size, &handle));
    send(importer, handle);
    receive(importer);
    EXPECT(hsa.read(block, size) == pattern(size, 1));
    EXPECT_OK(hsa_amd_memory_pool_free(block));
  });
  const int socket = channel.keep(1);
  const ScopedHsa hsa;
  const auto handle = receive<hsa_amd_ipc_memory_t>(socket);
  void *block = nullptr;
  EXPECT_OK(hsa_amd_ipc_memory_attach(&handle, size, 1, &hsa.gpus[1], &block));
  EXPECT(cpuCanRead(allocate(hsa.vram, Page)) || !cpuCanRead(block));
  EXPECT(hsa.read(block, size, 1) == pattern(size));
  hsa.write(block, pattern(size, 1), 1);
  send(socket);
  expectSuccess(exporter);
  EXPECT(hsa.read(block, size, 1) == pattern(size, 1));
  EXPECT_OK(hsa_amd_ipc_memory_detach(block));
}

void nothingStored() { EXPECT(storageBytes() < MiB); }

#ifndef LEGACY_IPC_ONLY

// ROCm 7.2 keeps the handle's last word in the buffer's metadata until the
// block is freed.
void metadata() {
  Channel channel;
  const pid_t exporter = startChild([&] {
    const int importer = channel.keep(0);
    const ExportingHsa hsa;
    char *block = allocate(hsa.vram, Page);
    allocate(hsa.vram, Page); // It keeps the buffer alive.
    hsa_amd_ipc_memory_t handle;
    EXPECT_OK(hsa_amd_ipc_memory_create(block, Page, &handle));
    int fd = -1;
    uint64_t offset = 0;
    EXPECT_OK(hsa_amd_portable_export_dmabuf(block, Page, &fd, &offset));
    send(importer, handle);
    sendDescriptor(importer, fd);
    receive(importer);
    release(block);
    send(importer);
    receive(importer);
  });
  const int socket = channel.keep(1);
  ScopedHsa hsa;
  const auto handle = receive<hsa_amd_ipc_memory_t>(socket);
  size_t mapped = 0;
  size_t length = 0;
  void *block = nullptr;
  const void *stored = nullptr;
  EXPECT_OK(hsa_amd_interop_map_buffer(1, &hsa.gpu, receiveDescriptor(socket),
                                       0, &mapped, &block, &length, &stored));
  EXPECT_EQ(length, sizeof(uint32_t));
  EXPECT_OK(memcmp(stored, std::end(handle.handle) - 1, length));
  EXPECT_OK(hsa_amd_interop_unmap_buffer(block));
  send(socket);
  receive(socket);
  EXPECT_EQ(hsa_amd_ipc_memory_attach(&handle, Page, 1, &hsa.gpu, &block),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
  send(socket);
  expectSuccess(exporter);
}

void ipcOfSystemMemory() {
  Channel channel;
  const pid_t exporter = startChild([&] {
    const int importer = channel.keep(0);
    const ExportingHsa hsa;
    char *block = hsa.pinned(size);
    hsa.write(block, pattern(size));
    hsa_amd_ipc_memory_t handle;
    EXPECT_OK(hsa_amd_ipc_memory_create(block, size, &handle));
    send(importer, handle);
    receive(importer);
  });
  const int socket = channel.keep(1);
  const ScopedHsa hsa;
  const auto handle = receive<hsa_amd_ipc_memory_t>(socket);
  void *block = nullptr;
  EXPECT_OK(hsa_amd_ipc_memory_attach(&handle, size, 0, nullptr, &block));
  EXPECT(memcmp(block, pattern(size).data(), size) == 0);
  EXPECT(hsa.read(block, size) == pattern(size));
  EXPECT_OK(hsa_amd_ipc_memory_detach(block));
  send(socket);
  expectSuccess(exporter);
}

void dmabuf() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, size);
  hsa.write(block, pattern(size));
  int fd = -1;
  uint64_t offset = 0;
  EXPECT_OK(hsa_amd_portable_export_dmabuf(block + Page, Page, &fd, &offset));
  EXPECT(offset == Page);
  EXPECT_OK(hsa_amd_memory_pool_free(block));
  void *view = mmap(nullptr, Page, PROT_READ, MAP_SHARED, fd, Page);
  EXPECT(view != MAP_FAILED);
  EXPECT(memcmp(view, pattern(Page, Page).data(), Page) == 0);
  EXPECT_OK(munmap(view, Page));
  EXPECT_OK(hsa_amd_portable_close_dmabuf(fd));
}

void *mapFor(hsa_agent_t agent, hsa_amd_vmem_alloc_handle_t handle) {
  void *address = reserve(size);
  map(address, size, handle, agent);
  return address;
}

void vmem() {
  const ScopedHsa hsa;
  const size_t descriptors = countEntries("/proc/self/fd");
  const size_t stored = storageBytes();
  const auto handle = newHandle(hsa.vram, size);
  void *onFirst = mapFor(hsa.gpus[0], handle);
  void *onSecond = mapFor(hsa.gpus[1], handle);
  void *onCpu = mapFor(hsa.cpu, handle);
  EXPECT(countEntries("/proc/self/fd") == descriptors);
  hsa.write(onFirst, pattern(size));
  EXPECT(hsa.read(onSecond, size, 1) == pattern(size));
  EXPECT(memcmp(onCpu, pattern(size).data(), size) == 0);
  for (void *address : {onFirst, onSecond, onCpu}) {
    EXPECT_OK(hsa_amd_vmem_unmap(address, size));
    EXPECT_OK(hsa_amd_vmem_address_free(address, size));
  }
  EXPECT_OK(hsa_amd_vmem_handle_release(handle));
  EXPECT(storageBytes() < stored + MiB);
}

void vmemUnmapped() {
  const ScopedHsa hsa;
  void *address = mapFor(hsa.gpus[0], newHandle(hsa.vram, size));
  hsa.write(address, pattern(Page));
  EXPECT_OK(hsa_amd_vmem_unmap(address, size));
  printf("unmapped %p\n", address);
  hsa.write(address, pattern(Page));
}

// Only the descriptor keeps the memory alive when it is imported.
void vmemBetweenProcesses() {
  Channel channel;
  expectSuccess(startChild([&] {
    const ScopedHsa hsa;
    const auto handle = newHandle(hsa.vram, size);
    void *address = mapFor(hsa.gpus[0], handle);
    hsa.write(address, pattern(size));
    int fd = -1;
    EXPECT_OK(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0));
    EXPECT_OK(hsa_amd_vmem_unmap(address, size));
    EXPECT_OK(hsa_amd_vmem_handle_release(handle));
    sendDescriptor(channel.keep(0), fd);
  }));
  const int fd = receiveDescriptor(channel.keep(1));
  const ScopedHsa hsa;
  hsa_amd_vmem_alloc_handle_t handle;
  EXPECT_OK(hsa_amd_vmem_import_shareable_handle(fd, &handle));
  close(fd);
  EXPECT(hsa.read(mapFor(hsa.gpus[1], handle), size, 1) == pattern(size));
}

#endif

} // namespace

int main(int, char **argv) {
  return runModes(argv, {
                            {"ipc", ipc},
                            {"nothing-stored", nothingStored},
#ifndef LEGACY_IPC_ONLY
                            {"ipc-of-system-memory", ipcOfSystemMemory},
                            {"metadata", metadata},
                            {"dmabuf", dmabuf},
                            {"vmem", vmem},
                            {"vmem-unmapped", vmemUnmapped},
                            {"vmem-between-processes", vmemBetweenProcesses},
#endif
                        });
}
