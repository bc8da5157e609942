// One small bug of each kind, chosen by the argument, for amdgpu-asan doctor.
// Apart from "fault", each stays inside memory that the sanitizer owns.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int Count = 10;

__device__ int Table[Count];

__global__ void copyOne(int *To, const int *From) { *To = *From; }

__global__ void setTable(int Index) { Table[Index] = 1; }

__global__ void useShared(int *To, int Index) {
  __shared__ int Tile[Count];
  Tile[Index] = 1;
  __syncthreads();
  *To = Tile[Count - 1];
}

__global__ void useLocal(int *To, int Index) {
  int Own[Count] = {};
  Own[Index] = 1;
  *To = Own[Count - 1];
}

__global__ void broadcast(int *To, bool Waits) {
  __shared__ int Value;
  if (threadIdx.x == 0)
    Value = *To;
  if (Waits)
    __syncthreads();
  if (threadIdx.x == blockDim.x - 1)
    To[1] = Value;
}

__global__ void setAt(int *Block, ptrdiff_t Index) { Block[Index] = 1; }

static void check(hipError_t Status) {
  if (Status != hipSuccess) {
    std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorName(Status));
    std::exit(EXIT_FAILURE);
  }
}

static void copyOnGpu(int *To, const int *From) {
  copyOne<<<1, 1>>>(To, From);
  check(hipGetLastError());
  check(hipDeviceSynchronize());
}

int main(int Argc, char **Argv) {
  const auto Is = [&](const char *Bug) {
    return Argc > 1 && std::strcmp(Argv[1], Bug) == 0;
  };
  // Each of these is right at 0, and one element too far at 1.
  const auto Excess = [&](const char *Bug) { return Is(Bug) ? 1 : 0; };
  int *Device = nullptr, *Pinned = nullptr;
  check(hipMalloc(&Device, Count * sizeof(int)));
  check(hipHostMalloc(&Pinned, Count * sizeof(int)));
  std::memset(Pinned, 0, Count * sizeof(int));

  check(hipMemcpy(Device + Excess("copy"), Pinned,
                  (Count - Excess("uninit")) * sizeof(int),
                  hipMemcpyHostToDevice));
  copyOnGpu(Pinned, Device + Count - 1 + Excess("read"));
  copyOnGpu(Is("fault") ? nullptr : Device + Count - 1 + Excess("write"),
            Pinned);
  setTable<<<1, 1>>>(Count - 1 + Excess("global"));
  useShared<<<1, 1>>>(Device, Count - 1 + Excess("shared"));
  useLocal<<<1, 1>>>(Device, Count - 1 + Excess("local"));
  broadcast<<<1, 128>>>(Device, !Is("race"));
  // The jump lands in the other block.
  const auto Distance =
      static_cast<ptrdiff_t>(reinterpret_cast<uintptr_t>(Pinned) -
                             reinterpret_cast<uintptr_t>(Device));
  setAt<<<1, 1>>>(Device, Is("jump") ? Distance / ptrdiff_t{sizeof(int)} : 0);
  check(hipDeviceSynchronize());
  const int Last = Pinned[Count - 1 + Excess("host")];

  if (Is("mismatch"))
    std::free(Device);
  else if (!Is("leak"))
    check(hipFree(Device));
  if (Is("double-free"))
    check(hipFree(Device));
  if (Is("freed"))
    copyOnGpu(Device, Pinned);
  check(hipHostFree(Pinned));
  return Last;
}
