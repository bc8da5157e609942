//===-- asan_copy_shadow.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Poisons the destination of a pending asynchronous copy, for
// detect_stream_races, and removes that poison again.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_copy_shadow.h"

#include "asan/asan_interface_internal.h"
#include "asan/core/asan_stream_race_hooks.h"

namespace __asan {

static constexpr uptr kGranule = ASAN_SHADOW_GRANULARITY;

static u8 &ShadowOf(uptr addr) {
  return *reinterpret_cast<u8 *>(MEM_TO_SHADOW(addr));
}

void AddCopyPoison(uptr beg, uptr end) {
  for (uptr addr = RoundUpTo(beg, kGranule); addr < end; addr += kGranule) {
    const u8 shadow = ShadowOf(addr);
    if (shadow < kGranule && addr + (shadow ? shadow : kGranule) <= end)
      ShadowOf(addr) = kPendingCopyMagic + shadow;
  }
}

void LiftCopyPoison(uptr beg, uptr end) {
  for (uptr addr = RoundUpTo(beg, kGranule); addr < end; addr += kGranule)
    if (IsCopyPoison(ShadowOf(addr)))
      ShadowOf(addr) -= kPendingCopyMagic;
}

uptr FindLastingPoison(uptr beg, uptr size) {
  const uptr first = __asan_region_is_poisoned(beg, size);
  if (!first || !DetectsStreamRaces() || !AddrIsInMem(first))
    return first;
  // Scan again from `first`, and read each shadow byte only once, since another
  // thread may remove a copy's poison meanwhile.
  const uptr end = beg + size;
  for (uptr addr = RoundDownTo(first, kGranule); addr < end; addr += kGranule) {
    const u8 shadow = WithoutCopyPoison(ShadowOf(addr));
    const uptr bad = Max(first, addr + (shadow < kGranule ? shadow : 0));
    if (shadow && bad < end)
      return bad;
  }
  return 0;
}

}  // namespace __asan
