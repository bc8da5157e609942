// Squares numbers on the GPU and adds them up on the host. With -DOFF_BY_ONE,
// the kernel writes one element past the end of its buffer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

constexpr int Count = 100;
constexpr int BlockSize = 64;

__global__ void square(int *Squares) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef OFF_BY_ONE
  if (I <= Count)
#else
  if (I < Count)
#endif
    Squares[I] = I * I;
}

static void check(hipError_t Status) {
  if (Status != hipSuccess) {
    std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorString(Status));
    std::exit(EXIT_FAILURE);
  }
}

int main() {
  constexpr size_t Bytes = Count * sizeof(int);
  int *OnDevice = nullptr;
  int *OnHost = nullptr;
  check(hipMalloc(&OnDevice, Bytes));
  check(hipHostMalloc(&OnHost, Bytes));

  square<<<(Count + BlockSize - 1) / BlockSize, BlockSize>>>(OnDevice);
  check(hipGetLastError());
  check(hipMemcpy(OnHost, OnDevice, Bytes, hipMemcpyDeviceToHost));

  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += OnHost[I];
  std::printf("The squares of 0 to %d add up to %d.\n", Count - 1, Sum);

  check(hipHostFree(OnHost));
  check(hipFree(OnDevice));
  constexpr int Expected = (Count - 1) * Count * (2 * Count - 1) / 6;
  return Sum == Expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
