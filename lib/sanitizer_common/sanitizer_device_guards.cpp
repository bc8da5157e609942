//===-- sanitizer_device_guards.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reserves the guard pages around a device block. The driver's user-space
// library leaves a page unmapped on either side of each allocation. We map
// those pages without access, so that no other memory gets their addresses.
//
//===----------------------------------------------------------------------===//
#include "sanitizer_common/sanitizer_device_guards.h"

#include <sys/mman.h>

#include "sanitizer_common/sanitizer_posix.h"

namespace __sanitizer {

bool ReserveAddresses(uptr beg, uptr size) {
  const uptr mapped = internal_mmap(
      reinterpret_cast<void *>(beg), size, PROT_NONE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  // Linux before 4.17 takes the address only as a hint.
  if (mapped != beg && !internal_iserror(mapped))
    internal_munmap(reinterpret_cast<void *>(mapped), size);
  return mapped == beg;
}

bool ReserveGuardPages(DeviceBlock *block) {
  const u8 wanted = block->guards;
  const uptr size = GetPageSizeCached();
  if ((block->guards & DeviceBlock::kLeftGuard) &&
      !ReserveAddresses(block->RealBeg(), size)) {
    block->guards &= ~DeviceBlock::kLeftGuard;
    block->left_redzone -= size;
  }
  if ((block->guards & DeviceBlock::kRightGuard) &&
      !ReserveAddresses(block->MemoryEnd(), size)) {
    block->guards &= ~DeviceBlock::kRightGuard;
    block->right_redzone -= size;
  }
  return block->guards == wanted;
}

void ReleaseGuardPages(const DeviceBlock &block) {
  const uptr size = GetPageSizeCached();
  if (block.guards & DeviceBlock::kLeftGuard)
    internal_munmap(reinterpret_cast<void *>(block.RealBeg()), size);
  if (block.guards & DeviceBlock::kRightGuard)
    internal_munmap(reinterpret_cast<void *>(block.MemoryEnd()), size);
}

}  // namespace __sanitizer
