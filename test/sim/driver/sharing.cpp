// Memory shared by IPC handles, dmabufs and virtual memory handles.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 %s -o %t %link_hsa %if rocm-5.2 %{ -DLEGACY_IPC_ONLY %}
// RUN: %run_bare(gpus=2) %t ipc 2>&1 | count 0
// RUN: %run_bare(gpus=2,small_bar=1,xnack=0) %t ipc 2>&1 | count 0
// RUN: %if rocm-6.3 %{ env HSA_ENABLE_IPC_MODE_LEGACY=0 \
// RUN:   %run_bare(gpus=2) %t ipc 2>&1 | count 0 %}
// RUN: %if rocm-6.3 %{ env HSA_ENABLE_IPC_MODE_LEGACY=0 \
// RUN:   HSA_USERPTR_FOR_PAGED_MEM=0 %run_bare(xnack=0) %t ipc-of-system-memory \
// RUN:   2>&1 | count 0 %}
// RUN: %if rocm-6.3 %{ %run_bare(gpus=2,xnack=0) %t vmem-between-processes \
// RUN:   dmabuf vmem 2>&1 | count 0 %}
// RUN: %if rocm-6.3 %{ not --crash %run_bare(xnack=0) %t vmem-unmapped 2>&1 \
// RUN:   | FileCheck %s %}
// CHECK: unmapped [[ADDRESS:0x[0-9a-f]+]]
// CHECK: Memory access fault by GPU node-1 {{.*}} on address [[ADDRESS]].

#include "Inputs/process.h"
#include "Inputs/runtime.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <cstring>

namespace {

constexpr size_t size = 4 * mib;

/// Two processes' way to pass values and to take turns.
struct Channel {
  int ends[2] = {};
  Channel() { OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends)); }

  /// Closing the other end makes a peer's death a failure, not a hang.
  int keep(int side) {
    close(ends[1 - side]);
    return ends[side];
  }
};

template <typename T = char> void send(int socket, const T &value = {}) {
  EXPECT(write(socket, &value, sizeof value) == sizeof value);
}

template <typename T = char> T receive(int socket) {
  T value{};
  EXPECT(read(socket, &value, sizeof value) == sizeof value);
  return value;
}

// The importer uses another GPU, and outlives the exporter.
void ipc() {
  Channel channel;
  const pid_t exporter = startChild([&] {
    const int importer = channel.keep(0);
    const Runtime hsa;
    uint8_t *block = hsa.vram(size);
    hsa.write(block, pattern(size));
    hsa_amd_ipc_memory_t handle;
    OK(hsa_amd_ipc_memory_create(block, size, &handle));
    send(importer, handle);
    receive(importer);
    EXPECT(hsa.read(block, size) == pattern(size, 1));
    OK(hsa_amd_memory_pool_free(block));
  });
  const int socket = channel.keep(1);
  const Runtime hsa;
  const auto handle = receive<hsa_amd_ipc_memory_t>(socket);
  void *block = nullptr;
  OK(hsa_amd_ipc_memory_attach(&handle, size, 1, &hsa.gpus[1].agent, &block));
  EXPECT(cpuCanRead(hsa.vram(page)) || !cpuCanRead(block));
  EXPECT(hsa.read(block, size, 1) == pattern(size));
  hsa.write(block, pattern(size, 1), 1);
  send(socket);
  expectSuccess(exporter);
  EXPECT(hsa.read(block, size, 1) == pattern(size, 1));
  OK(hsa_amd_ipc_memory_detach(block));
  EXPECT(storageBytes() < mib);
}

#ifndef LEGACY_IPC_ONLY

void ipcOfSystemMemory() {
  Channel channel;
  const pid_t exporter = startChild([&] {
    const int importer = channel.keep(0);
    const Runtime hsa;
    uint8_t *block = hsa.pinned(size);
    hsa.write(block, pattern(size));
    hsa_amd_ipc_memory_t handle;
    OK(hsa_amd_ipc_memory_create(block, size, &handle));
    send(importer, handle);
    receive(importer);
  });
  const int socket = channel.keep(1);
  const Runtime hsa;
  const auto handle = receive<hsa_amd_ipc_memory_t>(socket);
  void *block = nullptr;
  OK(hsa_amd_ipc_memory_attach(&handle, size, 0, nullptr, &block));
  EXPECT(memcmp(block, pattern(size).data(), size) == 0);
  EXPECT(hsa.read(block, size) == pattern(size));
  OK(hsa_amd_ipc_memory_detach(block));
  send(socket);
  expectSuccess(exporter);
}

void dmabuf() {
  const Runtime hsa;
  uint8_t *block = hsa.vram(size);
  hsa.write(block, pattern(size));
  int fd = -1;
  uint64_t offset = 0;
  OK(hsa_amd_portable_export_dmabuf(block + page, page, &fd, &offset));
  EXPECT(offset == page);
  OK(hsa_amd_memory_pool_free(block));
  void *view = mmap(nullptr, page, PROT_READ, MAP_SHARED, fd, page);
  EXPECT(view != MAP_FAILED);
  EXPECT(memcmp(view, pattern(page, page).data(), page) == 0);
  OK(munmap(view, page));
  OK(hsa_amd_portable_close_dmabuf(fd));
}

hsa_amd_vmem_alloc_handle_t newHandle(const Runtime &hsa) {
  hsa_amd_vmem_alloc_handle_t handle;
  OK(hsa_amd_vmem_handle_create(hsa.gpus[0].pool, size, MEMORY_TYPE_PINNED, 0,
                                &handle));
  return handle;
}

void *mapFor(hsa_agent_t agent, hsa_amd_vmem_alloc_handle_t handle) {
  void *address = nullptr;
  OK(hsa_amd_vmem_address_reserve(&address, size, 0, 0));
  OK(hsa_amd_vmem_map(address, size, 0, handle, 0));
  const hsa_amd_memory_access_desc_t access{HSA_ACCESS_PERMISSION_RW, agent};
  OK(hsa_amd_vmem_set_access(address, size, &access, 1));
  return address;
}

void vmem() {
  const Runtime hsa;
  const size_t descriptors = countEntries("/proc/self/fd");
  const size_t stored = storageBytes();
  const auto handle = newHandle(hsa);
  void *onFirst = mapFor(hsa.gpus[0].agent, handle);
  void *onSecond = mapFor(hsa.gpus[1].agent, handle);
  void *onCpu = mapFor(hsa.cpu.agent, handle);
  EXPECT(countEntries("/proc/self/fd") == descriptors);
  hsa.write(onFirst, pattern(size));
  EXPECT(hsa.read(onSecond, size, 1) == pattern(size));
  EXPECT(memcmp(onCpu, pattern(size).data(), size) == 0);
  for (void *address : {onFirst, onSecond, onCpu}) {
    OK(hsa_amd_vmem_unmap(address, size));
    OK(hsa_amd_vmem_address_free(address, size));
  }
  OK(hsa_amd_vmem_handle_release(handle));
  EXPECT(storageBytes() < stored + mib);
}

void vmemUnmapped() {
  const Runtime hsa;
  void *address = mapFor(hsa.gpus[0].agent, newHandle(hsa));
  hsa.write(address, pattern(page));
  OK(hsa_amd_vmem_unmap(address, size));
  printf("unmapped %p\n", address);
  hsa.write(address, pattern(page));
}

struct FdMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{nullptr, 0, &data, 1, control, sizeof control, 0};
  cmsghdr *rights = CMSG_FIRSTHDR(&header);
};

// Only the descriptor keeps the memory alive when it is imported.
void vmemBetweenProcesses() {
  Channel channel;
  expectSuccess(startChild([&] {
    const Runtime hsa;
    const auto handle = newHandle(hsa);
    void *address = mapFor(hsa.gpus[0].agent, handle);
    hsa.write(address, pattern(size));
    int fd = -1;
    OK(hsa_amd_vmem_export_shareable_handle(&fd, handle, 0));
    OK(hsa_amd_vmem_unmap(address, size));
    OK(hsa_amd_vmem_handle_release(handle));
    FdMessage message;
    *message.rights = {CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(message.rights), &fd, sizeof fd);
    EXPECT(sendmsg(channel.keep(0), &message.header, 0) == 1);
  }));
  FdMessage message;
  EXPECT(recvmsg(channel.keep(1), &message.header, 0) == 1);
  int fd = -1;
  memcpy(&fd, CMSG_DATA(message.rights), sizeof fd);
  const Runtime hsa;
  hsa_amd_vmem_alloc_handle_t handle;
  OK(hsa_amd_vmem_import_shareable_handle(fd, &handle));
  close(fd);
  EXPECT(hsa.read(mapFor(hsa.gpus[1].agent, handle), size, 1) == pattern(size));
}

#endif

} // namespace

int main(int argc, char **argv) {
  return runModes(argc, argv,
                  {
                      {"ipc", ipc},
#ifndef LEGACY_IPC_ONLY
                      {"ipc-of-system-memory", ipcOfSystemMemory},
                      {"dmabuf", dmabuf},
                      {"vmem", vmem},
                      {"vmem-unmapped", vmemUnmapped},
                      {"vmem-between-processes", vmemBetweenProcesses},
#endif
                  });
}
