//===-- asan_freed_shadow.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Poisons large freed blocks quickly, by mapping ready-made poison over their
// shadow. Each such mapping, or view, duplicates one private mapping of an
// in-memory file, the original. mremap does that without a file descriptor,
// which the program could close.
//
//===----------------------------------------------------------------------===//
#include "asan/core/asan_freed_shadow.h"

#include <linux/memfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "asan/asan_mapping.h"
#include "asan/asan_poisoning.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_errno.h"
#include "sanitizer_common/sanitizer_posix.h"
#include "sanitizer_common/sanitizer_record_pool.h"

namespace __asan {

namespace {
struct View {
  uptr beg;  // The start of the memory whose shadow the view is.
};
}  // namespace

// Below this size of shadow, writing it is faster than two changes of the
// address space.
static constexpr uptr kSmallestView = 128 << 10;
static constexpr uptr kOriginalSize = 4 << 20;
// Each view adds to the process's mappings, whose number Linux limits.
static constexpr uptr kMostViews = 1024;

static RecordPool<View> view_records;
static AddressMap<View> views;
static uptr view_count;
static void *original;
static bool views_have_failed;

static void *MapFile(fd_t file, int sharing) {
  const uptr addr = internal_mmap(nullptr, kOriginalSize,
                                  PROT_READ | PROT_WRITE, sharing, file, 0);
  return internal_iserror(addr) ? nullptr : reinterpret_cast<void *>(addr);
}

// Maps an in-memory file that is full of poison. Returns null on failure.
static void *MakeOriginal() {
  // Growing a file beyond the process's limit would raise SIGXFSZ.
  rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < kOriginalSize)
    return nullptr;
  const fd_t file = syscall(SYS_memfd_create, "freed shadow", MFD_CLOEXEC);
  if (file < 0)
    return nullptr;
  void *result = nullptr;
  const bool has_size = !internal_ftruncate(file, kOriginalSize);
  if (void *writable = has_size ? MapFile(file, MAP_SHARED) : nullptr) {
    REAL(memset)(writable, kAsanHeapFreeMagic, kOriginalSize);
    internal_munmap(writable, kOriginalSize);
    result = MapFile(file, MAP_PRIVATE);
  }
  internal_close(file);
  if (result && common_flags()->use_madv_dontdump)
    DontDumpShadowMemory(reinterpret_cast<uptr>(result), kOriginalSize);
  return result;
}

// MREMAP_DONTUNMAP on a file needs Linux 5.13. An older kernel refuses the call
// before it changes anything.
static bool MapView(uptr shadow, uptr size) {
  constexpr int kDontUnmap = 4;
  if (!original) {
    const int saved_errno = errno;
    original = MakeOriginal();
    errno = saved_errno;
  }
  if (!original)
    return false;
  if (internal_mremap(original, size, size,
                      MREMAP_MAYMOVE | MREMAP_FIXED | kDontUnmap,
                      reinterpret_cast<void *>(shadow)) == shadow)
    return true;
  // Some kernels unmap the destination and then fail, so map the shadow again.
  ReserveShadowMemoryRange(shadow, shadow + size - 1, nullptr);
  return false;
}

static void AddView(uptr beg) {
  const View *below = views.Floor(beg);
  if (below && below->beg == beg)
    return;
  View *view = view_records.Allocate();
  view->beg = beg;
  views.Insert(beg, view);
  view_count++;
}

void PoisonAsFreed(uptr beg, uptr size) {
  const uptr end = beg + size;
  const uptr page_span = GetPageSizeCached() * ASAN_SHADOW_GRANULARITY;
  const uptr first = RoundUpTo(beg, page_span);
  const uptr last = RoundDownTo(end, page_span);
  uptr next = first;
  // ASan would clear a shadow below its threshold without replacing the view.
  const uptr smallest =
      Max(kSmallestView, common_flags()->clear_shadow_mmap_threshold);
  if (size / ASAN_SHADOW_GRANULARITY >= smallest && CanPoisonGpuMemory()) {
    while (next < last && view_count < kMostViews && !views_have_failed) {
      const uptr part =
          Min<uptr>(last - next, kOriginalSize * ASAN_SHADOW_GRANULARITY);
      views_have_failed =
          !MapView(MemToShadow(next), part / ASAN_SHADOW_GRANULARITY);
      if (views_have_failed)
        break;
      AddView(next);
      next += part;
    }
  }
  if (next == first)
    return PoisonGpuShadow(beg, size, kAsanHeapFreeMagic);
  if (beg < first)
    PoisonGpuShadow(beg, first - beg, kAsanHeapFreeMagic);
  if (next < end)
    PoisonGpuShadow(next, end - next, kAsanHeapFreeMagic);
}

void ClearShadowOfBlock(uptr beg, uptr size) {
  // For a large range, this maps fresh pages in the place of the views.
  PoisonGpuShadow(beg, size, 0);
  while (View *view = view_count ? views.Floor(beg + size - 1) : nullptr) {
    if (view->beg < beg)
      break;
    views.Erase(view->beg);
    view_records.Free(view);
    view_count--;
  }
}

}  // namespace __asan
