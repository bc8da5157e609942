//===-- asan_uninit_checks.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions that the compiler pass calls for --checks=uninit. The inlined
// ones handle the usual case, an aligned access to bytes that are already
// written. Everything else takes a call.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS

#include "asan_bounds_frames.h"
#include "asan_gpu_report.h"
#include "asan_uninit_state.h"

using namespace __asan;

#define UNINIT_INLINE extern "C" __attribute__((always_inline))

using Words = SharedShadow::Words;

GPU_INTERFACE Words __asan_uninit_enter() {
  return ClaimSharedShadow(ASAN_UNINIT_POOL,
                           kUninitHeaderSize +
                               (GetSharedSize() + 2 * kLongestPeek) / kWordSize)
      .ToWords();
}

GPU_INTERFACE Words __asan_uninit_find() {
  return FindSharedShadow(ASAN_UNINIT_POOL).ToWords();
}

GPU_INTERFACE void __asan_uninit_leave(Words shadow) {
  LeaveSharedShadow(SharedShadow::From(shadow));
}

UNINIT_INLINE uptr __asan_uninit_state_of_global(uptr addr) {
  return StateOfGlobal(addr);
}

UNINIT_INLINE uptr __asan_uninit_state_of_shared(Words shadow, u32 offset) {
  return StateOfShared(SharedShadow::From(shadow), offset);
}

UNINIT_INLINE uptr __asan_uninit_state_of_flat(Words shadow, uptr addr) {
  return StateOfFlat(SharedShadow::From(shadow), addr);
}

// Returns nonzero if any of the bytes is unwritten. The bytes must lie within
// one word.
UNINIT_INLINE u32 __asan_uninit_test_bytes(uptr state, u32 addr, u32 size) {
  return ~*GlobalAt<u8>(state) >> addr % kWordSize & ((1 << size) - 1);
}

GPU_INTERFACE Unwritten __asan_uninit_peek(Words shadow, uptr addr, u32 size) {
  return Peek(SharedShadow::From(shadow), addr, size);
}

GPU_INTERFACE void __asan_uninit_poke(Words shadow, uptr addr, u32 size,
                                      Unwritten unwritten) {
  Poke(SharedShadow::From(shadow), addr, size, unwritten);
}

// Copies the state of a range, as memmove copies its bytes. If `from` is zero,
// all bytes are marked as written.
GPU_INTERFACE void __asan_uninit_copy(Words words, uptr to, uptr from,
                                      uptr size) {
  const SharedShadow shadow = SharedShadow::From(words);
  const bool goes_down = to - from < size;
#pragma nounroll
  for (uptr done = 0; done < size; done += kLongestPeek) {
    const u32 part = Min(size - done, kLongestPeek);
    const uptr at = goes_down ? size - done - part : done;
    Poke(shadow, to + at, part, from ? Peek(shadow, from + at, part) : 0);
  }
}

// Called before code whose writes cannot be tracked. It turns reports off, for
// this workgroup's shared memory and for all blocks.
GPU_INTERFACE void __asan_uninit_give_up(Words words) {
  if (const uptr shadow = SharedShadow::From(words).address)
    __atomic_store_n(reinterpret_cast<u32 *>(shadow), 1, __ATOMIC_RELAXED);
  __atomic_store_n(&Map()->unseen_writes, WrittenMap::kSome, __ATOMIC_RELAXED);
}

// Counts the consecutive unwritten bytes from `addr` on. `step` is 1 to count
// upwards, and -1 to count downwards.
static GPU_INLINE u32 CountUnwritten(const SharedShadow &shadow, uptr addr,
                                     int step) {
  u32 count = 0;
#pragma nounroll
  while (count < UnwrittenRun::kFarthest) {
    const uptr place = StateOfFlat(shadow, addr);
    const u8 state = LoadState(place);
    if (!IsTracked(shadow, addr, place) || (state >> addr % kWordSize & 1))
      break;
    const bool takes_word = !(state & kWordIsWritten) && !IsShared(addr) &&
                            addr % kWordSize == (step > 0 ? 0 : kWordSize - 1);
    const int length = takes_word ? kWordSize : 1;
    count += length;
    addr += static_cast<uptr>(step) * length;
  }
  return count;
}

GPU_INTERFACE void __asan_uninit_report(uptr site, u32 frames, Words words,
                                        uptr addr, u32 size,
                                        Unwritten unwritten, uptr description,
                                        u32 begin, u32 variable_size) {
  const uptr pc = GET_CALLER_PC();
  const SharedShadow shadow = SharedShadow::From(words);
  const uptr bad_byte = addr + __builtin_ctzll(unwritten);
  SharedVariable variable = {description, begin, variable_size};
  uptr base = 0;
  if (IsShared(addr)) {
    FindSharedVariable(frames, bad_byte, shadow.shared_size, &variable);
    base = (addr & ~uptr{0xffffffff}) + variable.begin;
  } else {
    variable = {};
  }
  ReportError(site, addr - base, size, kKernelRead, /*is_fatal=*/false,
              [&](KernelErrorRecord *record, BoundsDetails *details) {
                DescribeBadByte(record, bad_byte - base, kKernelUninitMagic);
                details->site = site;
                details->description = variable.description;
                details->begin = 0;
                details->size = variable.size;
                CopyStack(pc, frames, &details->stack);
                KernelMailbox *mailbox = GetMailbox();
                mailbox->unwritten[record - mailbox->records] = {
                    CountUnwritten(shadow, bad_byte - 1, -1),
                    CountUnwritten(shadow, bad_byte + 1, 1)};
              });
}
