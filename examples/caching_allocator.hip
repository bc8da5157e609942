// A caching allocator carves one hipMalloc block into pieces. It poisons what
// it has not handed out, so that the sanitizer sees the pieces too.
// With the argument "overflow" or "stale", a kernel misuses a piece.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime.h>
#include <sanitizer/asan_interface.h>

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

// The ASAN_ macros do nothing in a build without the sanitizer.
class CachingAllocator {
public:
  CachingAllocator() {
    check(hipMalloc(&Arena, SlotCount * SlotSize));
    ASAN_POISON_MEMORY_REGION(Arena, SlotCount * SlotSize);
    for (size_t Slot = SlotCount; Slot > 0; --Slot)
      FreeSlots.push_back(Arena + (Slot - 1) * SlotSize);
  }

  // The free takes the poison with it.
  ~CachingAllocator() { check(hipFree(Arena)); }

  // The rest of the slot stays poisoned, as the piece's redzone.
  void *allocate(size_t Size) {
    if (Size > SlotSize - Gap || FreeSlots.empty())
      return nullptr;
    char *Piece = FreeSlots.back();
    FreeSlots.pop_back();
    ASAN_UNPOISON_MEMORY_REGION(Piece, Size);
    return Piece;
  }

  // Poison takes effect at once, so the piece's kernels must have finished.
  void deallocate(void *Piece, hipStream_t LastUser) {
    check(hipStreamSynchronize(LastUser));
    ASAN_POISON_MEMORY_REGION(Piece, SlotSize);
    FreeSlots.push_back(static_cast<char *>(Piece));
  }

private:
  static constexpr size_t SlotSize = 1024;
  static constexpr size_t SlotCount = 256;
  static constexpr size_t Gap = 64;

  char *Arena = nullptr;
  std::vector<char *> FreeSlots;
};

__global__ void count(int *Numbers) { Numbers[threadIdx.x] = threadIdx.x; }

int main(int Argc, char **Argv) {
  const std::string_view Bug = Argc > 1 ? Argv[1] : "";
  constexpr int Count = 50;
  CachingAllocator Allocator;
  auto *Numbers = static_cast<int *>(Allocator.allocate(Count * sizeof(int)));

  count<<<1, Bug == "overflow" ? Count + 1 : Count>>>(Numbers);
  int Last = 0;
  check(hipMemcpy(&Last, Numbers + Count - 1, sizeof Last,
                  hipMemcpyDeviceToHost));
  Allocator.deallocate(Numbers, nullptr);
  if (Bug == "stale")
    count<<<1, 1>>>(Numbers);
  check(hipDeviceSynchronize());
  std::printf("The last number is %d.\n", Last);
}
