// Packets that wait, packets that are wrong, and a GPU with nothing to do.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 %s -o %t %link_hsa
// RUN: %run_bare %t barriers blocked-copy wrap-around idle 2>&1 | count 0
// RUN: %run_bare %t signals exit-while-busy 2>&1 | count 0

// A runtime that has enabled exceptions ignores errors in the inactive signal.
// DEFINE: %{gives} = FileCheck %s --check-prefix=ERROR -D
// RUN: %run_bare %t dispatch 0 0 1 1 | %{gives}NAME=INCOMPATIBLE_ARGUMENTS
// RUN: %run_bare %t dispatch 1 65537 1 1 | %{gives}NAME=INVALID_ALLOCATION
// RUN: %run_bare %t dispatch 1 0 0 1 | %{gives}NAME=INVALID_CODE_OBJECT
// RUN: %run_bare %t dispatch 1 0 1 1025 | %{gives}NAME=INVALID_ARGUMENT
// RUN: %run_bare %t wrap-around dispatch 1 0 0 1 \
// RUN:   | %{gives}NAME=INVALID_CODE_OBJECT
// RUN: env HSA_ENABLE_INTERRUPT=0 %run_bare %t dispatch 1 0 0 1 \
// RUN:   | %{gives}NAME=INVALID_CODE_OBJECT
// ERROR: queue error: HSA_STATUS_ERROR_[[NAME]]:

// RUN: not --crash %run_bare %t unknown 2>&1 | FileCheck %s
// CHECK: packet at [[SLOT:0x[0-9a-f]+]]
// CHECK-NEXT: amdgpu-sim: unknown AQL packet type 99 at [[SLOT]]

#include "hsa_test.h"

#include <unistd.h>

#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace {

constexpr uint32_t queueSize = 64;

void reportError(hsa_status_t status, hsa_queue_t * /*queue*/,
                 void * /*data*/) {
  const char *text = nullptr;
  EXPECT_OK(hsa_status_string(status, &text));
  printf("queue error: %s\n", text);
  _exit(EXIT_SUCCESS);
}

struct Queue {
  hsa_queue_t *queue = nullptr;

  explicit Queue(const ScopedHsa &hsa) {
    EXPECT_OK(hsa_queue_create(hsa.gpus[0], queueSize, HSA_QUEUE_TYPE_MULTI,
                               reportError, nullptr, 0, 0, &queue));
  }
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;
  ~Queue() { EXPECT_OK(hsa_queue_destroy(queue)); }

  template <typename Packet> void submit(uint16_t type, Packet packet) const {
    const uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    auto *slot =
        static_cast<Packet *>(queue->base_address) + index % queue->size;
    packet.header = HSA_PACKET_TYPE_INVALID;
    *slot = packet;
    __atomic_store_n(&slot->header, type, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal,
                               static_cast<hsa_signal_value_t>(index));
  }

  hsa_signal_t barrier(uint16_t type, hsa_signal_t first = {},
                       hsa_signal_t second = {}) const {
    hsa_barrier_and_packet_t packet{};
    packet.dep_signal[0] = first;
    packet.dep_signal[4] = second;
    packet.completion_signal = newSignal();
    submit(type, packet);
    return packet.completion_signal;
  }

  /// Queues take turns, so afterwards all others have had several.
  void roundTrips(unsigned count = 8) const {
    for (unsigned i = 0; i < count; ++i) {
      const hsa_signal_t done = barrier(HSA_PACKET_TYPE_BARRIER_AND);
      waitForZero(done);
      EXPECT_OK(hsa_signal_destroy(done));
    }
  }
};

void barriers() {
  const ScopedHsa hsa;
  const Queue andQueue(hsa);
  const Queue orQueue(hsa);
  const Queue other(hsa);
  const hsa_signal_t first = newSignal();
  const hsa_signal_t second = newSignal();
  const auto both =
      andQueue.barrier(HSA_PACKET_TYPE_BARRIER_AND, first, second);
  const auto either =
      orQueue.barrier(HSA_PACKET_TYPE_BARRIER_OR, first, second);
  other.roundTrips();
  EXPECT(hsa_signal_load_scacquire(either) == 1);
  hsa_signal_store_screlease(first, 0);
  waitForZero(either);
  other.roundTrips();
  EXPECT(hsa_signal_load_scacquire(both) == 1);
  hsa_signal_store_screlease(second, 0);
  waitForZero(both);
  for (const hsa_signal_t signal : {first, second, both, either})
    EXPECT_OK(hsa_signal_destroy(signal));
}

void blockedCopy() {
  const ScopedHsa hsa;
  const Queue other(hsa);
  char *from = hsa.pinned(Page);
  char *to = allocate(hsa.vram, Page);
  const hsa_signal_t start = newSignal();
  const hsa_signal_t done = newSignal();
  EXPECT_OK(hsa_amd_memory_async_copy(to, hsa.gpus[0], from, hsa.cpu, 1, 1,
                                      &start, done));
  other.roundTrips();
  *from = 1;
  hsa_signal_store_screlease(start, 0);
  waitForZero(done);
  EXPECT(*to == 1);
  EXPECT_OK(hsa_signal_destroy(start));
  EXPECT_OK(hsa_signal_destroy(done));
}

void wrapAround() {
  const ScopedHsa hsa;
  const Queue queue(hsa);
  const unsigned packets = 3 * queue.queue->size;
  queue.roundTrips(packets);
  EXPECT(hsa_queue_load_read_index_scacquire(queue.queue) == packets);
}

// Counts processor time, which a loaded machine does not add to.
void idle() {
  const ScopedHsa hsa;
  const Queue queue(hsa);
  queue.roundTrips();
  constexpr clock_t microseconds = 400'000;
  const clock_t before = clock();
  usleep(microseconds);
  EXPECT(clock() - before < microseconds / 10);
  queue.roundTrips();
}

void signals() {
  const ScopedHsa hsa;
  const Queue queue(hsa);
  queue.roundTrips();
  unsigned long blocked = 0;
  for (const auto &task :
       std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || line != "Name:\tamdgpu-sim")
      continue;
    while (status >> line && line != "SigBlk:") {
    }
    status >> std::hex >> blocked;
  }
  for (const int signal : {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1})
    EXPECT((blocked >> (signal - 1) & 1) != 0);
}

void exitWhileBusy() {
  const ScopedHsa hsa;
  constexpr size_t size = 16 * MiB;
  constexpr int copies = 100;
  char *from = hsa.pinned(size);
  char *to = allocate(hsa.vram, size);
  const hsa_signal_t done = newSignal(copies);
  for (int i = 0; i < copies; ++i)
    EXPECT_OK(hsa_amd_memory_async_copy(to, hsa.gpus[0], from, hsa.cpu, size, 0,
                                        nullptr, done));
  std::exit(EXIT_SUCCESS);
}

/// Takes the dimensions, the group memory, the code and the workgroup's size.
void dispatch() {
  const ScopedHsa hsa;
  const Queue queue(hsa);
  hsa_kernel_dispatch_packet_t packet{};
  packet.setup = nextNumber();
  packet.group_segment_size = nextNumber();
  packet.kernel_object = nextNumber();
  packet.workgroup_size_x = nextNumber();
  packet.workgroup_size_y = packet.workgroup_size_z = 1;
  packet.grid_size_x = packet.grid_size_y = packet.grid_size_z = 1;
  packet.completion_signal = newSignal();
  queue.submit(HSA_PACKET_TYPE_KERNEL_DISPATCH, packet);
  waitForZero(packet.completion_signal);
}

void unknown() {
  const ScopedHsa hsa;
  const Queue queue(hsa);
  constexpr uint16_t noSuchType = 99;
  printf("packet at %p\n", queue.queue->base_address);
  waitForZero(queue.barrier(noSuchType));
}

} // namespace

int main(int, char **argv) {
  return runModes(argv, {{"barriers", barriers},
                         {"blocked-copy", blockedCopy},
                         {"wrap-around", wrapAround},
                         {"idle", idle},
                         {"signals", signals},
                         {"exit-while-busy", exitWhileBusy},
                         {"dispatch", dispatch},
                         {"unknown", unknown}});
}
