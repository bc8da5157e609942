// Each workgroup has a shadow of its own, and gives it back, whatever else
// runs. One that gets none is warned of, and so is a call to foreign code.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %hip_asan -O2 -fgpu-rdc --checks=race -DOTHER=withMode -c %s -o %t.with.o
// RUN: %hip_asan -O2 -fgpu-rdc -DOTHER=withoutMode -c %s -o %t.without.o
// RUN: %hip_asan -O2 -fgpu-rdc --checks=race %s -c -o %t.o
// RUN: %hip_asan -O2 -fgpu-rdc --hip-link %t.o %t.with.o %t.without.o -o %t %link_hip
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING --check-prefix
// DEFINE: %{one-row} = %env_asan_opts=shared_shadow_size_mb=1

// RUN: not %run(gpus=2) %t together %{check}=TOGETHER
// TOGETHER: correct
// TOGETHER: ERROR: AddressSanitizer: data-race on amdgpu device 1
// TOGETHER-NEXT: in workgroup id (1,1,1)

// A pool with room for 64 workgroups serves many more, one after another.
// RUN: %{one-row} not %run %t reuse %{check}=REUSE
// REUSE: correct
// REUSE: ERROR: AddressSanitizer: data-race

// RUN: %{one-row} %run %t crowd %{check}=CROWD
// CROWD: WARNING: AddressSanitizer: some workgroups of kernel 'crowd(int*)' were not fully checked: there was no room {{.*}} Raise shared_shadow_size_mb
// CROWD: correct
// RUN: %{one-row} not %amdgpu_asan run --sim --require-checks -- %t crowd 2>&1 | FileCheck %s --check-prefix=REQUIRED
// REQUIRED: 1 of 1 launched kernel(s) went unchecked: 'crowd(int*)'

// RUN: not %run %t calls %{check}=CALLS
// CALLS: correct
// CALLS: WARNING: AddressSanitizer: some workgroups of kernel 'calls({{.*}} a call whose barriers cannot be counted
// CALLS: ERROR: AddressSanitizer: data-race

#include "Inputs/kernel_test.h"
#include "on_threads.h"

#include <csignal>
#include <sys/time.h>

#ifdef OTHER

__device__ void OTHER(bool waits) {
  if (waits)
    __syncthreads();
}

#else

__device__ void withMode(bool waits), withoutMode(bool waits);

constexpr int Items = 128;

__device__ __attribute__((noinline)) int mirrored(const int *ids, int item) {
  return ids[Items - 1 - item];
}

// The workgroup with the number `wrong` lacks its barrier.
__global__ void reverse(int *out, int wrong) {
  __shared__ int ids[Items];
  const int group =
      (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int item = threadIdx.y * blockDim.x + threadIdx.x;
  // Workgroups that shared a shadow would seem to race.
  ids[(item + 64 * group) % Items] = item + group;
  if (group != wrong)
    __syncthreads();
  if (item % 50 == 49)
    return;
  out[item] = mirrored(ids, item);
  if (group % 2)
    __builtin_amdgcn_endpgm();
}

// Each needs most of a row, and stays until the other has started.
__global__ void crowd(int *started) {
  __shared__ int large[16000];
  large[threadIdx.x] = 1;
  if (threadIdx.x == 0)
    for (atomicAdd(started, 1); atomicAdd(started, 0) < int(gridDim.x);)
      __builtin_amdgcn_s_sleep(1);
  __syncthreads();
  started[1] = reinterpret_cast<volatile char *>(large)[blockIdx.x] * 2;
}

__global__ void calls(int *out, bool hasMode, bool waits) {
  __shared__ int ids[Items];
  ids[threadIdx.x] = threadIdx.x;
  hasMode ? withMode(waits) : withoutMode(waits);
  out[threadIdx.x] = ids[Items - 1 - threadIdx.x];
}

static void together() {
  std::signal(SIGALRM, [](int) {});
  const itimerval often = {{0, 2000}, {0, 2000}};
  int *outs[2];
  for (int gpu = 0; gpu < 2; ++gpu) {
    EXPECT_OK(hipSetDevice(gpu));
    outs[gpu] = onDevice(Items);
  }
  hipStream_t streams[4];
  for (int i = 0; i < 4; ++i) {
    EXPECT_OK(hipSetDevice(i / 2));
    EXPECT_OK(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
  }
  EXPECT_OK(setitimer(ITIMER_REAL, &often, nullptr));
  onThreads(2, [&](int thread) {
    for (int round = 0; round < 4; ++round) {
      const int gpu = round % 2;
      EXPECT_OK(hipSetDevice(gpu));
      reverse<<<dim3(3, 2, 2), dim3(16, 8), 0, streams[2 * gpu + thread]>>>(
          outs[gpu], -1);
    }
  });
  for (hipStream_t stream : streams)
    EXPECT_OK(hipStreamSynchronize(stream));
  say("correct");
  reverse<<<dim3(3, 2, 2), Items>>>(outs[1], 10);
  finish();
}

static void reuse() {
  hipFuncAttributes attributes;
  EXPECT_OK(hipFuncGetAttributes(&attributes,
                                 reinterpret_cast<const void *>(reverse)));
  EXPECT_EQ(attributes.sharedSizeBytes, Items * sizeof(int));
  int *out = onDevice(Items);
  reverse<<<300, Items>>>(out, -1);
  finish();
  say("correct");
  reverse<<<300, Items>>>(out, 298);
  finish();
}

static void crowded() {
  crowd<<<2, Items>>>(pinned(2));
  finish();
  say("correct");
}

static void foreignCalls() {
  int *out = onDevice(Items);
  calls<<<1, Items>>>(out, true, true);
  finish();
  say("correct");
  calls<<<1, Items>>>(out, false, true);
  finish();
  calls<<<1, Items>>>(out, true, false);
  finish();
}

int main(int, char **argv) {
  return runModes(argv, {{"together", together},
                         {"reuse", reuse},
                         {"crowd", crowded},
                         {"calls", foreignCalls}});
}

#endif
