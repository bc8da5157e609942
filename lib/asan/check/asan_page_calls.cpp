//===-- asan_page_calls.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program may call madvise or mprotect on its own pinned or managed block.
// Those act on whole pages, so they also hit the canaries in the block's last
// page, and would break the filling of the block at its free.
//
//===----------------------------------------------------------------------===//

#include <sys/syscall.h>
#include <unistd.h>

#include "asan/check/asan_canary.h"
#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/report/asan_finding.h"
#include "interception/interception.h"

namespace __asan {

void OnPageCall(uptr addr, bool stays_readable) {
  // The checksum of a copy's source must not read a page that is unreadable.
  if (!stays_readable)
    ForgetPinnedMemory(addr, addr + GetPageSizeCached());
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(addr, &block) || !block.IsHostMemory())
    return;
  // This is the last chance to see what has been written there.
  if ((block.flags & DeviceBlock::kWatched) &&
      !(block.flags & DeviceBlock::kPagesAltered)) {
    // Plant the due canaries now, so that another thread's launch does not
    // plant them while the pages change.
    PlantDueCanaries();
    CheckCanariesIfStillHeld(block.beg, CanaryOccasion::kPageCall);
  }
  GetDeviceAllocator().AddFlags(
      addr, DeviceBlock::kPagesAltered |
                (stays_readable ? 0 : DeviceBlock::kUnreadable));
}

}  // namespace __asan

using namespace __asan;

// The C library's functions are nothing but these system calls.
INTERCEPTOR(int, madvise, void *addr, uptr size, int advice) {
  OnPageCall(reinterpret_cast<uptr>(addr), /*stays_readable=*/true);
  return syscall(SYS_madvise, addr, size, advice);
}

INTERCEPTOR(int, pkey_mprotect, void *addr, uptr size, int prot, int key) {
  OnPageCall(reinterpret_cast<uptr>(addr), /*stays_readable=*/prot && key <= 0);
  return key == -1 ? syscall(SYS_mprotect, addr, size, prot)
                   : syscall(SYS_pkey_mprotect, addr, size, prot, key);
}
