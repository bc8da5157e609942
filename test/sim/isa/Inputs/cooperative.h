// Kernels whose work-items work together, against plain loops on the CPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness.h"

#ifndef WAVE_SIZE
#define WAVE_SIZE 64
#endif
/// The lanes that a shuffle spans: on a Radeon, 32 in a wave of either size.
#ifdef RADEON
constexpr int shuffleWidth = 32;
#else
constexpr int shuffleWidth = 64;
#endif

constexpr unsigned groupSize = 192;
constexpr unsigned groupCount = 3;
constexpr unsigned itemCount = groupSize * groupCount;

/// `expected` gives result i from the inputs.
template <typename T, typename Expected>
void checkKernel(const char *name, void (*kernel)(const T *, T *),
                 Expected expected) {
  const Shared<T> in(itemCount), gpu(itemCount), cpu(itemCount);
  fillRandomly(in.get(), shapeOf<T>, itemCount);
  kernel<<<groupCount, groupSize, groupSize * sizeof(T)>>>(in.get(), gpu.get());
  for (unsigned i = 0; i < itemCount; ++i)
    cpu[i] = expected(in.get(), i);
  require(hipDeviceSynchronize());
  expectSame(name, shapeOf<T>, gpu.get(), cpu.get(), itemCount);
}

__device__ inline unsigned item() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

template <typename T> __global__ void prefixSums(const T *in, T *out) {
  __shared__ T sums[groupSize];
  const unsigned i = threadIdx.x;
  sums[i] = in[item()];
  for (unsigned step = 1; step < groupSize; step *= 2) {
    __syncthreads();
    const T before = i >= step ? sums[i - step] : T{};
    __syncthreads();
    sums[i] += before;
  }
  out[item()] = sums[i];
}

template <typename T> void checkPrefixSums() {
  checkKernel<T>("prefix sums", prefixSums<T>, [](const T *in, unsigned i) {
    T sum{};
    for (unsigned j = i - i % groupSize; j <= i; ++j)
      sum += in[j];
    return sum;
  });
}

[[gnu::noinline]] __device__ inline unsigned through(const unsigned *pointer) {
  return *pointer;
}

/// One flat load whose lanes reach LDS, scratch and global memory.
static __global__ void apertures(const unsigned *in, unsigned *out) {
  extern __shared__ unsigned dynamic[];
  const unsigned i = item();
  const unsigned local = in[i] + 1;
  dynamic[groupSize - 1 - threadIdx.x] = in[i] + 2;
  __syncthreads();
  const unsigned *pointers[] = {&in[i], &local,
                                &dynamic[groupSize - 1 - threadIdx.x]};
  out[i] = through(pointers[i % 3]);
}

static __global__ void shuffles(const int *in, int *out) {
  const int x = in[item()];
  constexpr int reverseQuad = 0x1b;
  constexpr int swapRows = 0x401f;
  constexpr int rowShiftRight = 0x110;
  out[item()] = __shfl(x, x & 63, shuffleWidth) + 3 * __shfl_xor(x, 5) +
                5 * __shfl_up(x, 2, shuffleWidth) +
                7 * __builtin_amdgcn_readlane(x, 9) +
                9 * __builtin_amdgcn_mov_dpp(x, reverseQuad, 0xf, 0xf, false) +
                11 * __builtin_amdgcn_ds_swizzle(x, swapRows) +
                13 * __builtin_amdgcn_update_dpp(1, x, rowShiftRight + 3, 0xf,
                                                 0xf, false) +
                15 * __builtin_amdgcn_ds_permute(int(threadIdx.x + 1) * 4, x) +
                __popcll(__ballot(x < 0));
}

inline int shuffled(const int *in, unsigned i) {
  const unsigned lane = i % shuffleWidth;
  const int *span = in + i - lane;
  const int *wave = in + i - i % WAVE_SIZE;
  int negatives = 0;
  for (unsigned other = 0; other < WAVE_SIZE; ++other)
    negatives += wave[other] < 0;
  return span[in[i] & (shuffleWidth - 1)] + 3 * span[lane ^ 5] +
         5 * span[lane < 2 ? lane : lane - 2] + 7 * wave[9] +
         9 * span[lane ^ 3] + 11 * span[lane ^ 16] +
         13 * (lane % 16 < 3 ? 1 : span[lane - 3]) +
         15 * span[(lane - 1) % shuffleWidth] + negatives;
}

/// Operations whose outcome does not depend on their order, on either side.
constexpr unsigned totalCount = 8;
template <typename T> __host__ __device__ void accumulate(T *totals, T x) {
  __atomic_fetch_add(&totals[0], x, __ATOMIC_RELAXED);
  __atomic_fetch_sub(&totals[1], x, __ATOMIC_SEQ_CST);
  __atomic_fetch_min(&totals[2], x / 3, __ATOMIC_RELAXED);
  __atomic_fetch_max(&totals[3], x / 3, __ATOMIC_RELAXED);
  __atomic_fetch_or(&totals[4], x & 0x5555, __ATOMIC_RELAXED);
  __atomic_fetch_xor(&totals[5], x, __ATOMIC_RELAXED);
  // Each ticket is returned once.
  const T ticket = __atomic_fetch_add(&totals[6], 1, __ATOMIC_RELAXED);
  T seen = 0;
  while (!__atomic_compare_exchange_n(&totals[7], &seen, seen + ticket * ticket,
                                      false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
}

/// The first totals are of all work-items; the next, of the first workgroup.
template <typename T> __global__ void atomics(const T *in, T *out) {
  __shared__ T totals[totalCount];
  accumulate(out, in[item()]);
  if (threadIdx.x < totalCount)
    totals[threadIdx.x] = 0;
  __syncthreads();
  accumulate(totals, in[item()]);
  __syncthreads();
  if (item() < totalCount)
    out[totalCount + item()] = totals[item()];
}

template <typename T> void checkAtomics() {
  checkKernel<T>("atomics", atomics<T>, [](const T *in, unsigned i) {
    T totals[totalCount] = {};
    if (i < 2 * totalCount)
      for (unsigned j = 0; j < (i < totalCount ? itemCount : groupSize); ++j)
        accumulate(totals, in[j]);
    return totals[i % totalCount];
  });
}

template <typename T> __global__ void realAtomics(const T * /*in*/, T *out) {
  __shared__ T total;
  total = 0;
  __syncthreads();
  __hip_atomic_fetch_add(&total, T(threadIdx.x), __ATOMIC_RELAXED,
                         __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  atomicAdd(&out[0], total / 32);
}

template <typename T> void checkRealAtomics() {
  checkKernel<T>("real atomics", realAtomics<T>, [](const T *, unsigned i) {
    constexpr unsigned share = groupSize * (groupSize - 1) / 2 / 32;
    return T(i == 0 ? itemCount * share : 0);
  });
}

/// Each workgroup waits for the one that starts after it.
static __global__ void waitForNext(const unsigned *in, unsigned *out) {
  const unsigned i = item();
  unsigned next = 0;
  if (blockIdx.x + 1 < gridDim.x)
    while ((next = __atomic_load_n(&out[i + groupSize], __ATOMIC_ACQUIRE)) ==
           0) {
    }
  __atomic_store_n(&out[i], (next + in[i]) | 1, __ATOMIC_RELEASE);
}

inline unsigned chained(const unsigned *in, unsigned i) {
  return i < itemCount ? (chained(in, i + groupSize) + in[i]) | 1 : 0;
}

static __global__ void coordinates(unsigned *out) {
  const unsigned group =
      (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned index =
      ((group * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) *
          blockDim.x +
      threadIdx.x;
  atomicAdd(&out[index], index + 1);
}

inline void checkCoordinates() {
  constexpr unsigned count = (2 * 3 * 4) * (7 * 5 * 3);
  const Shared<unsigned> gpu(count), cpu(count);
  coordinates<<<dim3(2, 3, 4), dim3(7, 5, 3)>>>(gpu.get());
  for (unsigned i = 0; i < count; ++i)
    cpu[i] = i + 1;
  require(hipDeviceSynchronize());
  expectSame("coordinates", shapeOf<unsigned>, gpu.get(), cpu.get(), count);
}

inline void checkCooperative() {
  checkCoordinates();
  checkPrefixSums<int8_t>();
  checkPrefixSums<uint16_t>();
  checkPrefixSums<uint64_t>();
  checkPrefixSums<Vector<unsigned, 4>>();
  checkKernel<unsigned>(
      "apertures", apertures,
      [](const unsigned *in, unsigned i) { return in[i] + i % 3; });
  checkKernel<int>("shuffles", shuffles, shuffled);
  checkKernel<unsigned>("waiting", waitForNext, chained);
  checkAtomics<int>();
  checkAtomics<uint64_t>();
  checkRealAtomics<float>();
  checkRealAtomics<double>();
}
