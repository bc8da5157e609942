// Canaries give the GPU few jobs. Each limit allows for five that do not depend
// on the number of rounds, such as the loading of the kernel and the exit.
// benchmarks/canary_costs.py runs these loops too.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %link_hip
// DEFINE: %{at-most} = %env_asan_opts=device_quarantine_size_mb=1 %python %S/Inputs/count_jobs.py
// DEFINE: %{run} = %run(stats=1,xnack=0,small_bar=1) %t

#include "../hip/Inputs/hip_test.h"

#include <hip/hip_runtime.h>

#include <random>
#include <vector>

namespace {

__global__ void touch(char *data) { *data = 1; }

std::minstd_rand generator; // NOLINT(cert-msc*)

size_t anySize() { return 1 + generator() % (64 * KiB); }

char *allocate(size_t size = anySize()) {
  char *block = nullptr;
  EXPECT_OK(hipMalloc(&block, size));
  return block;
}

void replace(char *&block) {
  EXPECT_OK(hipFree(block));
  block = allocate();
}

// RUN: %{at-most} 125 %{run} launching 60
void launching() {
  char *blocks[] = {allocate(), allocate(), allocate(), allocate()};
  for (long round = nextNumber(); round > 0; round--) {
    char *&block = blocks[generator() % std::size(blocks)];
    replace(block);
    touch<<<1, 1>>>(block);
  }
}

// Each allocation meets a kernel that may be running.
// RUN: %{at-most} 125 %{run} overlapping 60
void overlapping() {
  char *block = allocate();
  for (long round = nextNumber(); round > 0; round--) {
    touch<<<1, 1>>>(block);
    char *next = allocate();
    EXPECT_OK(hipFree(block));
    block = next;
  }
}

void usePool(bool waits) {
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreate(&stream));
  void *kept = nullptr, *block = nullptr;
  // This block keeps HIP 7 from unmapping the pool's heap.
  EXPECT_OK(hipMallocAsync(&kept, 1, stream));
  for (long round = nextNumber(); round > 0; round--) {
    EXPECT_OK(hipMallocAsync(&block, anySize(), stream));
    touch<<<1, 1, 0, stream>>>(static_cast<char *>(block));
    EXPECT_OK(hipFreeAsync(block, stream));
    if (waits)
      EXPECT_OK(hipStreamSynchronize(stream));
  }
}

// Older pools may need a third job: which block HIP 5 reuses cannot be foreseen,
// and this quarantine is too small to compare HIP 6's released blocks early.
// RUN: %{at-most} %if rocm-7 %{ 125 %} %else %{ 185 %} %{run} pooled 60
void pooled() { usePool(/*waits=*/true); }

// RUN: %{at-most} 125 %{run} pipelined 60
void pipelined() { usePool(/*waits=*/false); }

// The one kernel may have changed every live and every quarantined block.
// RUN: %{at-most} 25 %{run} idle 1000
void idle() {
  std::vector<char *> blocks(300);
  for (char *&block : blocks) {
    block = allocate();
    replace(block);
  }
  touch<<<1, 1>>>(blocks[0]);
  for (long round = nextNumber(); round > 0; round--) {
    char *&block = blocks[generator() % blocks.size()];
    replace(block);
    if (round % 8 == 0)
      EXPECT_OK(hipMemset(block, 0, 1));
  }
}

// The blocks are allocated after a wait, and freed in the reverse order.
// RUN: %{at-most} 15 %{run} unwinding 300
void unwinding() {
  std::vector<char *> blocks(nextNumber());
  touch<<<1, 1>>>(allocate());
  EXPECT_OK(hipStreamSynchronize(nullptr));
  for (char *&block : blocks)
    block = allocate(1);
  touch<<<1, 1>>>(blocks[0]);
  for (; !blocks.empty(); blocks.pop_back())
    EXPECT_OK(hipFree(blocks.back()));
}

// RUN: %{at-most} 5 %{run} live-at-exit %if long %{ 10000 %} %else %{ 1000 %}
void liveAtExit() {
  for (long count = nextNumber(); count > 1; count--)
    allocate(1);
  touch<<<1, 1>>>(allocate(1));
}

} // namespace

int main(int, char **argv) {
  return runModes(argv, {{"launching", launching},
                         {"overlapping", overlapping},
                         {"keep-pool", keepPoolMemory},
                         {"pooled", pooled},
                         {"pipelined", pipelined},
                         {"idle", idle},
                         {"unwinding", unwinding},
                         {"live-at-exit", liveAtExit}});
}
