// The shadow is neither read nor written without need.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %recover %run %t copies annotated large-free

#include "Inputs/hip_test.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>

#include <sys/mman.h>
#include <sys/syscall.h>

// Bytes in a block that have a page of shadow to themselves.
struct UnreadableShadow {
  UnreadableShadow() {
    size_t scale = 0, offset = 0;
    __asan_get_shadow_mapping(&scale, &offset);
    const size_t span = Page << scale;
    bytes = deviceBytes(3 * span);
    bytes += span - reinterpret_cast<uintptr_t>(bytes) % span;
    shadow = (reinterpret_cast<uintptr_t>(bytes) >> scale) + offset;
    EXPECT_OK(syscall(SYS_mprotect, shadow, Page, PROT_NONE));
  }
  ~UnreadableShadow() {
    EXPECT_OK(syscall(SYS_mprotect, shadow, Page, PROT_READ | PROT_WRITE));
  }

  char *bytes;
  uintptr_t shadow;
};

static void copies() {
  const UnreadableShadow source, destination;
  char *from = source.bytes, *to = destination.bytes;
  hipStream_t stream = newStream();
  for (const size_t size : {size_t{8}, Page, 32 * KiB}) {
    EXPECT_OK(hipMemset(from, 1, size));
    EXPECT_OK(hipMemcpy(to, from, size, hipMemcpyDeviceToDevice));
    EXPECT_OK(hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream));
    EXPECT_OK(hipStreamSynchronize(stream));
  }
}

// A container's annotations are poison that the program has made.
static void annotated() {
  char *pinned = pinnedBytes(64), *device = deviceBytes(64);
  __sanitizer_annotate_contiguous_container(pinned, pinned + 64, pinned + 64,
                                            pinned + 32);
  EXPECT_REFUSED(hipMemcpy(device, pinned, 64, hipMemcpyHostToDevice),
                 "container-overflow");
}

static void poisonIsExact() {
  constexpr size_t Size = 70 * MiB + 8;
  char *first = deviceBytes(Size), *second = deviceBytes(Size);
  EXPECT_OK(hipFree(first));
  EXPECT_OK(hipFree(second));
  // One block's shadow is not another's.
  __asan_unpoison_memory_region(first, Size);
  EXPECT(!isPoisoned(first, Size));
  for (size_t offset = 0; offset < Size; offset += 2 * Page)
    EXPECT(isPoisoned(second + offset));
  EXPECT_REFUSED(hipMemset(second + Size - 1, 0, 1), "heap-use-after-free");
}

static void largeFree() {
  poisonIsExact();
  char *block = deviceBytes(200 * MiB);
  const size_t before = residentBytes();
  EXPECT_OK(hipFree(block));
  EXPECT(residentBytes() < before + 8 * MiB);
  EXPECT(isPoisoned(block + 100 * MiB));
  // This pushes it out of the quarantine.
  EXPECT_OK(hipFree(deviceBytes(200 * MiB)));
  EXPECT(!isPoisoned(block, 200 * MiB));
}

int main(int, char **argv) {
  return runHipModes(argv, {{"copies", copies},
                            {"annotated", annotated},
                            {"large-free", largeFree}});
}
