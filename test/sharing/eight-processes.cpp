// Eight processes on eight GPUs all map and use one another's segments at once.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa %if !rocm-5.2 %{ -DHAS_VMEM %}
// RUN: %run(gpus=8) %t 2>&1 | count 0
// RUN: %if !rocm-5.2 %{ env HSA_ENABLE_IPC_MODE_LEGACY=0 %run(gpus=8) %t 2>&1 | count 0 %}

#include "channel.h"
#include "hsa_test.h"
#ifdef HAS_VMEM
#include "vmem_test.h"
#endif

#include <pthread.h>
#include <sys/mman.h>

constexpr int Processes = 8, Segments = 3, Rounds = 10;
constexpr size_t Sizes[Segments] = {Page, MiB, 3 * MiB};
constexpr size_t VmemSize = 2 * MiB;

struct Board {
  pthread_barrier_t barrier;
  hsa_amd_ipc_memory_t handles[Processes][Segments];
};

static Board *board;
static Channel (*descriptorsFromTo)[Processes];

class Rank {
public:
  explicit Rank(int rank) : rank(rank) {}

  void shareByIpc(int round) const {
    char *own[Segments];
    for (int segment = 0; segment < Segments; ++segment) {
      own[segment] = allocate(hsa.vrams[rank], Sizes[segment]);
      stamp(own[segment], Sizes[segment], round + segment);
      EXPECT_OK(hsa_amd_ipc_memory_create(own[segment], Sizes[segment],
                                          &board->handles[rank][segment]));
    }
    pthread_barrier_wait(&board->barrier);
    forEachPeer([&](int peer) {
      for (int segment = 0; segment < Segments; ++segment) {
        void *theirs = nullptr;
        EXPECT_OK(hsa_amd_ipc_memory_attach(&board->handles[peer][segment],
                                            Sizes[segment], 1, &hsa.gpus[rank],
                                            &theirs));
        expectStamp(theirs, Sizes[segment], round + segment, peer);
        EXPECT_OK(hsa_amd_ipc_memory_detach(theirs));
      }
    });
    pthread_barrier_wait(&board->barrier);
    for (char *block : own)
      release(block);
  }

#ifdef HAS_VMEM
  void shareByHandles(int round) const {
    char *range = reserve(VmemSize);
    for (int segment = 0; segment < Segments; ++segment) {
      const auto own = newHandle(hsa.vrams[rank], VmemSize);
      int descriptor = -1;
      EXPECT_OK(hsa_amd_vmem_export_shareable_handle(&descriptor, own, 0));
      use(range, own, [&] { stamp(range, VmemSize, round + segment); });
      forEachPeer([&](int peer) {
        sendDescriptor(descriptorsFromTo[rank][peer].ends[0], descriptor);
      });
      close(descriptor);
    }
    forEachPeer([&](int peer) {
      for (int segment = 0; segment < Segments; ++segment) {
        const int descriptor =
            receiveDescriptor(descriptorsFromTo[peer][rank].ends[1]);
        hsa_amd_vmem_alloc_handle_t theirs;
        EXPECT_OK(hsa_amd_vmem_import_shareable_handle(descriptor, &theirs));
        close(descriptor);
        use(range, theirs,
            [&] { expectStamp(range, VmemSize, round + segment, peer); });
      }
    });
    EXPECT_OK(hsa_amd_vmem_address_free(range, VmemSize));
    pthread_barrier_wait(&board->barrier);
  }

  template <typename Body>
  void use(char *range, hsa_amd_vmem_alloc_handle_t handle, Body body) const {
    map(range, VmemSize, handle, hsa.gpus[rank]);
    body();
    EXPECT_OK(hsa_amd_vmem_unmap(range, VmemSize));
    EXPECT_OK(hsa_amd_vmem_handle_release(handle));
  }
#endif

private:
  static constexpr size_t StampSize = 64;

  template <typename Body> void forEachPeer(Body body) const {
    for (int step = 1; step < Processes; ++step)
      body((rank + step) % Processes);
  }

  void stamp(char *segment, size_t size, int seed) const {
    for (char *place : {segment, segment + size - StampSize})
      hsa.write(place, pattern(StampSize, seed * Processes + rank), rank);
  }

  void expectStamp(void *segment, size_t size, int seed, int owner) const {
    for (const size_t offset : {size_t{0}, size - StampSize})
      EXPECT(hsa.read(static_cast<char *>(segment) + offset, StampSize, rank) ==
             pattern(StampSize, seed * Processes + owner));
  }

  const int rank;
  const ExportingHsa hsa;
};

int main() {
  board =
      static_cast<Board *>(mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  pthread_barrierattr_t shared;
  EXPECT_OK(pthread_barrierattr_init(&shared));
  EXPECT_OK(pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED));
  EXPECT_OK(pthread_barrier_init(&board->barrier, &shared, Processes));
  Channel channels[Processes][Processes];
  descriptorsFromTo = channels;

  pid_t children[Processes];
  for (int number = 0; number < Processes; ++number)
    children[number] = startChild([&] {
      const Rank rank(number);
      for (int round = 0; round < Rounds; ++round) {
        rank.shareByIpc(round);
#ifdef HAS_VMEM
        rank.shareByHandles(round);
#endif
      }
    });
  for (const pid_t child : children)
    expectSuccess(child);
}
