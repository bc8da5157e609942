// A caching allocator carves one hipMalloc block into pieces, and declares them
// to the sanitizer with three calls.
// With the argument "overflow" or "stale", a kernel misuses a piece.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime.h>
#include <sanitizer/amdgpu_asan_interface.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

static void check(hipError_t Status) {
  if (Status != hipSuccess) {
    std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorString(Status));
    std::exit(EXIT_FAILURE);
  }
}

// The __amdgpu_asan_ calls compile to nothing in a build without the sanitizer.
class CachingAllocator {
public:
  explicit CachingAllocator(hipStream_t Stream) : Stream(Stream) {
    check(hipMalloc(&Arena, SlotCount * SlotSize));
    __amdgpu_asan_pool_add(Arena, SlotCount * SlotSize);
    for (size_t Slot = SlotCount; Slot > 0; --Slot)
      FreeSlots.push_back(Arena + (Slot - 1) * SlotSize);
  }

  // The slab ends with its block.
  ~CachingAllocator() { check(hipFree(Arena)); }

  void *allocate(size_t Size) {
    if (Size > SlotSize || FreeSlots.empty())
      return nullptr;
    char *Piece = FreeSlots.back();
    FreeSlots.pop_back();
    __amdgpu_asan_pool_alloc_async(Piece, Size, Stream);
    return Piece;
  }

  // Kernels that are already queued in the stream may still use the piece.
  void deallocate(void *Piece) {
    __amdgpu_asan_pool_free_async(Piece, Stream);
    FreeSlots.push_back(static_cast<char *>(Piece));
  }

private:
  static constexpr size_t SlotSize = 1024;
  static constexpr size_t SlotCount = 256;

  hipStream_t Stream;
  char *Arena = nullptr;
  std::vector<char *> FreeSlots;
};

__global__ void count(int *Numbers) { Numbers[threadIdx.x] = threadIdx.x; }

int main(int Argc, char **Argv) {
  const std::string_view Bug = Argc > 1 ? Argv[1] : "";
  constexpr int Count = 50;
  CachingAllocator Allocator(/*Stream=*/nullptr);
  auto *Numbers = static_cast<int *>(Allocator.allocate(Count * sizeof(int)));

  count<<<1, Bug == "overflow" ? Count + 1 : Count>>>(Numbers);
  int Last = 0;
  check(hipMemcpy(&Last, Numbers + Count - 1, sizeof Last,
                  hipMemcpyDeviceToHost));
  Allocator.deallocate(Numbers);
  if (Bug == "stale")
    count<<<1, 1>>>(Numbers);
  check(hipDeviceSynchronize());
  std::printf("The last number is %d.\n", Last);
}
