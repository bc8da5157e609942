//===-- asan_host_copy_races.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks the host's reads, writes and frees of memory that pending copies use.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_host_copy_races.h"

#include "asan/asan_suppressions.h"
#include "asan/check/asan_host_access.h"
#include "asan/check/asan_stream_race_report.h"
#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_copy_shadow.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_stream_race_hooks.h"
#include "asan/core/asan_thread_context.h"

namespace __asan {

// The signal handler of a fault may have interrupted its own thread while that
// holds one of our table locks.
static bool MayLock() { return !ThisThread().locked_tables; }

static bool IsSuppressed(const StackTrace &stack) {
  return HaveStackTraceBasedSuppressions() && IsStackTraceSuppressed(&stack);
}

// `stack` begins in an interceptor.
static bool IsRocmsOwnCall(const StackTrace &stack) {
  return ScopedHipCall::Current() || IsCalledByRocm(stack);
}

// Returns whether a pending copy forbids the access. `pc` is in the function
// that makes it, which may be an interceptor.
static bool JudgeAccess(uptr pc, uptr bp, uptr beg, uptr size, bool is_write,
                        bool is_fatal) {
  const auto use = is_write ? CopyClaims::kWrite : CopyClaims::kRead;
  StreamRace race;
  if (!FindStreamRace(beg, size, use, &race))
    return false;
  BufferedStackTrace stack;
  stack.Unwind(pc, bp, nullptr, common_flags()->fast_unwind_on_fatal);
  // HIP itself makes some copies with the CPU, once the stream has reached
  // them.
  if (!is_fatal && (IsRocmsOwnCall(stack) || IsSuppressed(stack)))
    return true;
  TakeStreamRace(beg, size, use, &race);
  Finding finding = DescribeHostAccess(beg, size, is_write, pc, bp, stack);
  finding.is_fatal = is_fatal;
  ReportStreamRace(race, finding);
  return true;
}

NOINLINE void CheckRangeAgainstCopies(uptr beg, uptr size, bool is_write) {
  if (MayLock())
    JudgeAccess(GET_CALLER_PC(), GET_CURRENT_FRAME(), beg, size, is_write,
                /*is_fatal=*/false);
}

bool JudgePoisonOfCopy(uptr pc, uptr bp, uptr addr, uptr size, bool is_write,
                       bool is_fatal) {
  // For a longer access, `addr` is its first bad byte.
  constexpr uptr kLargestScalar = 16;
  if (!MayLock() || !AddrIsInMem(addr) || !AddrIsInMem(addr + kLargestScalar))
    return false;
  const bool is_covered =
      IsCopyPoison(*reinterpret_cast<u8 *>(MemToShadow(addr)));
  if (FindLastingPoison(addr, is_covered ? 1 : Min(size, kLargestScalar))) {
    // The memory is also poisoned for another reason. ASan's own report reads
    // that reason from the shadow, so remove the copy's poison first.
    LiftCopyPoison(RoundDownTo(addr, ASAN_SHADOW_GRANULARITY), addr + 1);
    return false;
  }
  PinnedRegion region;
  if (!is_covered && !FindPinnedRegion(addr, addr + size, &region))
    return false;
  if (JudgeAccess(pc, bp, addr, size, is_write, is_fatal) || !is_fatal)
    return true;
  // Another thread has waited for the copy since the access hit its poison. The
  // access still came too early, and the instrumented caller cannot continue,
  // so report it without the copy's details.
  BufferedStackTrace stack;
  stack.Unwind(pc, bp, nullptr, common_flags()->fast_unwind_on_fatal);
  Finding finding = DescribeHostAccess(addr, size, is_write, pc, bp, stack);
  finding.is_fatal = true;
  ReportStreamRace({{}, addr, addr + size}, finding);
  return true;
}

void CheckReleaseAgainstCopies(uptr beg, uptr size, const StackTrace &stack) {
  StreamRace race;
  if (TakeStreamRace(beg, size, CopyClaims::kFree, &race) &&
      !IsSuppressed(stack)) {
    Finding finding = {};
    finding.operation = Finding::kFree;
    finding.stack = stack;
    ReportStreamRace(race, finding);
  }
  ForgetPinnedMemory(beg, beg + size);
}

void CheckHostFreeAgainstCopies(uptr beg, uptr size, const StackTrace &stack) {
  if (MayLock())
    CheckReleaseAgainstCopies(beg, size, stack);
}

NOINLINE void CheckUnmapAgainstCopies(uptr beg, uptr size) {
  PinnedRegion region;
  if (!MayLock() || !FindPinnedRegion(beg, beg + size, &region))
    return;
  BufferedStackTrace stack;
  stack.Unwind(GET_CALLER_PC(), GET_CURRENT_FRAME(), nullptr,
               common_flags()->fast_unwind_on_fatal);
  if (IsRocmsOwnCall(stack))
    ForgetPinnedMemory(beg, beg + size);
  else
    CheckReleaseAgainstCopies(beg, size, stack);
}

}  // namespace __asan
