//===-- asan_device_range.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks the address ranges that are handed to a device runtime. A range that
// starts in a live device block is compared with the block's bounds, whatever
// its length. Any other range is checked against the released blocks that were
// at its address, and against the shadow.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_device_range.h"

#include <sys/mman.h>

#include "asan/asan_mapping.h"
#include "asan/asan_report.h"
#include "asan/asan_suppressions.h"
#include "asan/check/asan_canary.h"
#include "asan/check/asan_host_access.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_copy_shadow.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_shadow.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_thread_context.h"
#include "asan/kernel/asan_poisoned_place.h"
#include "asan/report/asan_finding.h"
#include "asan/report/asan_report_finding.h"
#include "sanitizer_common/sanitizer_errno.h"

namespace __asan {

// We know only roughly where kernels have poisoned memory. Longer ranges than
// this are not scanned for such poison, because that would be slow.
static constexpr uptr kLongestScanForKernelPoison = 64 << 10;

// With XNACK, the shadow that kernels use is in VRAM, and each read by the host
// moves 2 MiB of it back. So it is read only where there may be poison.
static bool MayHavePoison(const DeviceBlock &block, uptr beg, uptr end) {
  return (block.flags & DeviceBlock::kUserPoisoned) ||
         (end - beg <= kLongestScanForKernelPoison &&
          KernelsMayHavePoisoned(beg, end));
}

static bool IsUnmapped(uptr addr) {
  const int saved_errno = errno;
  const uptr page = RoundDownTo(addr, GetPageSizeCached());
  const bool unmapped = msync(reinterpret_cast<void *>(page), 1, MS_ASYNC) &&
                        errno == errno_ENOMEM;
  errno = saved_errno;
  return unmapped;
}

// There has been no fault, so only this test proves that the address of a
// released block has no new owner.
static bool IsStillVacant(uptr addr) {
  DeviceBlock reservation;
  return FindReservation(addr, &reservation) || IsUnmapped(addr);
}

static uptr FindPoison(uptr beg, uptr end) {
  // Addresses without shadow can only be the device's own.
  if (!AddrIsInMem(beg))
    return 0;
  // Scan in steps, because ASan goes byte by byte through a range that has
  // poison, and a wild length must not lead into the shadow's own addresses.
  constexpr uptr kStep = 1 << 20;
  for (uptr size; beg < end; beg += size) {
    size = Min(end - beg, kStep);
    if (const uptr bad = FindLastingPoison(beg, size))
      return bad;
  }
  return 0;
}

struct BadAddress {
  uptr addr;  // 0 if the range is good.
  bool is_shadowed;
  DeviceBlock block;
};

// The pieces of a pool may follow each other without a gap, so the shadow
// cannot show an overflow from one into the next.
static BadAddress FindBadAddressInPools(uptr beg, uptr end) {
  const bool is_in_graph = ThisThread().graph_node_origin.stack_id;
  DeviceBlock piece;
  if (LIKELY(!FindInPools(beg, &piece, /*with_earlier_uses=*/is_in_graph)))
    return {};
  if (KindOf(piece) == DeviceBlockKind::kSlab) {
    FindNearestPiece(beg, &piece);
    return {beg, false, piece};
  }
  if (piece.IsFreed())
    return {beg, false, piece};
  return {end > piece.End() ? piece.End() : 0, false, piece};
}

static BadAddress FindBadAddress(uptr beg, uptr end) {
  BadAddress bad = {};
  DeviceBlock &block = bad.block;
  const bool is_at_block = GetDeviceAllocator().Find(beg, &block);
  if (!is_at_block || !block.IsUsable() || !block.Contains(beg)) {
    if (is_at_block)
      WriteLatePoison();
    if (FindVacatedBlock(beg, &block) && IsStillVacant(beg))
      return {beg, false, block};
    return {FindPoison(beg, end), true, {}};
  }
  // Freed by the application, but kept in one of HIP's pools.
  if (block.state == DeviceBlock::kCached)
    return {beg, AddressIsPoisoned(beg), block};
  if (const BadAddress in_pool = FindBadAddressInPools(beg, end); in_pool.addr)
    return in_pool;
  for (;;) {
    const uptr inside_end = Min(end, block.End());
    if (MayHavePoison(block, beg, inside_end)) {
      if (const uptr poisoned = FindPoison(beg, inside_end))
        return {poisoned, true, {}};
    }
    if (inside_end == end)
      return bad;
    // A range may continue past its block only from one mapping into the next.
    beg = block.End();
    DeviceBlock next;
    if (KindOf(block) != DeviceBlockKind::kMapping ||
        !GetDeviceAllocator().Find(beg, &next) ||
        KindOf(next) != DeviceBlockKind::kMapping)
      return {beg, beg < block.RealEnd() && AddressIsPoisoned(beg), block};
    if (!next.IsUsable())
      return {beg, true, {}};
    block = next;
  }
}

bool DeviceRangeChecker::ShouldReport(BufferedStackTrace *stack) {
  found_error_ = true;
  // The bad copy may still run, and may then overwrite canaries.
  ExposeCanariesFromNowOn();
  const ScopedHipCall *hip_call = ScopedHipCall::Current();
  if (hip_call && hip_call->ranges_checked() && hip_call->bp() != bp_)
    return false;
  stack->Unwind(pc_, bp_, nullptr, common_flags()->fast_unwind_on_fatal);
  has_reported_ =
      !IsInterceptorSuppressed(function_) &&
      !(HaveStackTraceBasedSuppressions() && IsStackTraceSuppressed(stack));
  return has_reported_;
}

void DeviceRangeChecker::CheckPart(uptr beg, uptr end, uptr size,
                                   bool is_write) {
  const BadAddress bad = FindBadAddress(beg, end);
  if (LIKELY(!bad.addr))
    return;
  BufferedStackTrace stack;
  if (!ShouldReport(&stack))
    return;
  Finding finding =
      DescribeHostAccess(bad.addr, size, is_write, pc_, bp_, stack);
  if (bad.is_shadowed) {
    finding.shadow = ShadowOfBadByte(bad.addr);
    FindPlaceOfPoison(bad.addr, &finding.place);
  } else {
    PlaceInBlock(bad.block, &finding.place);
  }
  ReportFinding(finding);
}

void DeviceRangeChecker::Check(const void *ptr, uptr size, bool is_write) {
  const uptr beg = reinterpret_cast<uptr>(ptr);
  // The runtime deals with null pointers and empty ranges itself.
  if (!beg || !size || found_error_)
    return;
  if (LIKELY(beg + size > beg)) {
    CheckPart(beg, beg + size, size, is_write);
    return;
  }
  BufferedStackTrace stack;
  if (ShouldReport(&stack) && !IsRepeatedCall(stack))
    ReportStringFunctionSizeOverflow(beg, size, &stack);
}

void DeviceRangeChecker::Check(const DeviceBox &box, bool is_write) {
  // Check the rows one by one only if the whole range from the first row to the
  // last has a bad byte.
  if (!box.IsWellFormed() ||
      (box.End() > box.beg && !FindBadAddress(box.beg, box.End()).addr))
    return;
  for (uptr i = 0; i < box.RowCount() && !found_error_; i++)
    Check(reinterpret_cast<void *>(box.Row(i)), box.width, is_write);
}

void DeviceRangeChecker::CheckDisjoint(uptr dst, uptr src, uptr size) {
  // As for memcpy, a copy onto itself is allowed.
  if (found_error_ || dst == src || Max(dst, src) - Min(dst, src) >= size ||
      IsUncheckedHostMemory(dst))
    return;
  BufferedStackTrace stack;
  if (ShouldReport(&stack) && !IsRepeatedCall(stack))
    ReportStringFunctionMemoryRangesOverlap(
        function_, reinterpret_cast<const char *>(dst), size,
        reinterpret_cast<const char *>(src), size, &stack);
}

void DeviceRangeChecker::Copy(const void *dst, const void *src, uptr size) {
  if (!dst || !src)
    return;
  Read(src, size);
  Write(dst, size);
  CheckDisjoint(reinterpret_cast<uptr>(dst), reinterpret_cast<uptr>(src), size);
}

void DeviceRangeChecker::Copy(const DeviceBox &dst, const DeviceBox &src) {
  if (!dst.IsWellFormed() || !src.IsWellFormed())
    return;
  Check(src, /*is_write=*/false);
  Check(dst, /*is_write=*/true);
  if (dst.End() <= src.beg || src.End() <= dst.beg)
    return;
  // Boxes may interleave without sharing a byte. Both have their rows in order.
  for (uptr d = 0, s = 0;
       d < dst.RowCount() && s < src.RowCount() && !found_error_;) {
    CheckDisjoint(dst.Row(d), src.Row(s), dst.width);
    (dst.Row(d) < src.Row(s) ? d : s)++;
  }
}

// The first and the last page of a widened range also hold the neighbours of
// the caller's bytes, so poison there is normal. The page is bad only if it has
// no valid byte at all. Returns its first freed byte in that case, or else 0.
static uptr FindFreedByteInUnusablePage(uptr page) {
  if (!AddrIsInMem(page))
    return 0;
  uptr freed = 0;
  for (uptr addr = page; addr < page + GetPageSizeCached();
       addr += ASAN_SHADOW_GRANULARITY) {
    const u8 shadow =
        WithoutCopyPoison(*reinterpret_cast<const u8 *>(MemToShadow(addr)));
    if (shadow < ASAN_SHADOW_GRANULARITY)
      return 0;
    if (shadow == kAsanHeapFreeMagic && !freed)
      freed = addr;
  }
  return freed;
}

void DeviceRangeChecker::Lock(const void *ptr, uptr size) {
  const uptr page = GetPageSizeCached();
  const uptr beg = reinterpret_cast<uptr>(ptr);
  const uptr end = beg + size;
  if (!beg || end <= beg || !IsAligned(beg | size, page)) {
    Read(ptr, size);
    return;
  }
  const auto check_edge = [&](uptr edge_page) {
    const uptr freed = FindFreedByteInUnusablePage(edge_page);
    if (freed && !found_error_)
      CheckPart(freed, freed + 1, size, /*is_write=*/false);
  };
  check_edge(beg);
  if (size > 2 * page && !found_error_)
    CheckPart(beg + page, end - page, size, /*is_write=*/false);
  check_edge(end - page);
}

}  // namespace __asan
