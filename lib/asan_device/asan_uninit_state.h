//===-- asan_uninit_state.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For --checks=uninit: reads and updates the state that says whether a byte has
// been written, for bytes in blocks and in shared memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_UNINIT_STATE_H
#define ASAN_UNINIT_STATE_H

#include "asan_shared_shadow.h"
#include "asan_written_layout.h"

// NOLINTBEGIN(misc-definitions-in-headers): they are weak.
DEFINE_SHARED_SHADOW_POOL(ASAN_UNINIT_POOL)
extern "C" {
__attribute__((
    weak, visibility("protected"))) GPU_CONSTANT __asan::uptr ASAN_WRITTEN_MAP =
    0;
}
// NOLINTEND(misc-definitions-in-headers)

namespace __asan {

// A workgroup's shadow starts with a header. Its first word does for shared
// memory what WrittenMap::unseen_writes does for blocks.
constexpr u32 kUninitHeaderSize = 16;

GPU_INLINE WrittenMap *Map() {
  return reinterpret_cast<WrittenMap *>(ASAN_WRITTEN_MAP);
}

GPU_INLINE uptr UntrackedStates() {
  return ASAN_WRITTEN_MAP + __builtin_offsetof(WrittenMap, untracked);
}

// The three StateOf functions return the address of a byte's state. The map's
// pointers do not change while a kernel may use the block, so they are read as
// constant memory.
GPU_INLINE uptr StateOfGlobal(uptr addr) {
  const auto read = [](uptr array, u32 index) {
    // The offset has 32 bits so that it can be an operand of the load.
    const u32 offset = index * u32{sizeof(uptr)};
    return *reinterpret_cast<const GPU_CONSTANT uptr *>(
        reinterpret_cast<const GPU_CONSTANT char *>(array) + offset);
  };
  const uptr leaf = read(ASAN_WRITTEN_MAP, WrittenMap::IndexOf(addr));
  return read(leaf, WrittenLeaf::IndexOf(addr)) +
         static_cast<u32>(addr) % WrittenLeaf::kPageSize / kWordSize;
}

GPU_INLINE uptr StateOfShared(const SharedShadow &shadow, u32 offset) {
  // An offset that is out of bounds gets the spare states after the last one.
  const u32 index =
      (offset < shadow.shared_size ? offset : shadow.shared_size) / kWordSize;
  return (shadow.address ? shadow.address + kUninitHeaderSize
                         : UntrackedStates()) +
         index;
}

GPU_INLINE bool IsShared(uptr addr) {
  return __builtin_amdgcn_is_shared(
      reinterpret_cast<const __attribute__((address_space(0))) void *>(addr));
}

GPU_INLINE uptr StateOfFlat(const SharedShadow &shadow, uptr addr) {
  return IsShared(addr) ? StateOfShared(shadow, addr) : StateOfGlobal(addr);
}

GPU_INLINE bool IsTracked(const SharedShadow &shadow, uptr addr, uptr state) {
  return IsShared(addr)
             ? shadow.Covers(addr, 1)
             : state - UntrackedStates() >= sizeof(WrittenMap::untracked);
}

GPU_INLINE u8 LoadState(uptr state) {
  return __atomic_load_n(GlobalAt<u8>(state), __ATOMIC_RELAXED);
}

// Sets the bits of the state that are in `mask` to `bits`.
GPU_INLINE void ChangeState(uptr state, u32 mask, u32 bits) {
  if ((mask & kWordIsWritten) == kWordIsWritten)
    return __atomic_store_n(GlobalAt<u8>(state), bits, __ATOMIC_RELAXED);
  auto *four = GlobalAt<u32>(state & ~uptr{3});
  const u32 shift = state % 4 * 8;
  // The compare-and-swap fails only when another lane has made progress.
  u32 old = __atomic_load_n(four, __ATOMIC_RELAXED), next;
  do next = (old & ~(mask << shift)) | bits << shift;
  while (next != old &&
         !__atomic_compare_exchange_n(four, &old, next, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
}

// Detects writes that the checks did not see, such as the CPU's. If an
// unwritten byte in the aligned 16 bytes around `addr` has lost its fill value,
// marks all 16 as written and returns true.
GPU_INLINE bool HealIfChanged(uptr addr) {
  constexpr uptr kWindow = 16;
  const uptr beg = addr & ~(kWindow - 1), states = StateOfGlobal(beg);
  bool has_changed = false;
#pragma nounroll
  for (u32 i = 0; i < kWindow; i++) {
    const u8 byte = __atomic_load_n(GlobalAt<u8>(beg + i), __ATOMIC_ACQUIRE);
    // Checked code marks a byte as written before it stores the byte, so the
    // state must be read after the byte.
    const u8 state = LoadState(states + i / kWordSize);
    has_changed |= (state & kWordIsFilled) && !(state >> i % kWordSize & 1) &&
                   byte != Map()->fill_byte;
  }
  if (has_changed)
    *GlobalAt<u32>(states) = kWordIsWritten * 0x01010101;
  return has_changed;
}

// Returns which of the bytes are unwritten, from atomic loads of their states.
// `size` is at most kLongestPeek.
GPU_INLINE Unwritten Peek(const SharedShadow &shadow, uptr addr, u32 size) {
  const u32 *unseen = IsShared(addr) && shadow.address
                          ? reinterpret_cast<const u32 *>(shadow.address)
                          : &Map()->unseen_writes;
  if (__atomic_load_n(unseen, __ATOMIC_ACQUIRE))
    return 0;
  Unwritten found = 0, flag = 0;
  const u32 skipped = addr % kWordSize;
#pragma nounroll
  for (u32 at = 0; at < skipped + size; at += kWordSize) {
    const uptr word = addr - skipped + at, place = StateOfFlat(shadow, word);
    const u8 state = LoadState(place);
    if (!(~state & kWordIsWritten) || !IsTracked(shadow, word, place) ||
        ((state & kWordIsFilled) && !IsShared(word) && HealIfChanged(word)))
      continue;
    found |= Unwritten{~state & 0xfU} << at;
    flag |= state & kWordIsFilled ? kUnwrittenAreFilled : 0;
  }
  found = found >> skipped & ~(~Unwritten{0} << size);
  return found ? found | flag : 0;
}

// Marks up to kLongestPeek bytes as written, except those in `unwritten`. In a
// block, a written byte never becomes unwritten again, since the host may have
// marked it for a copy that is queued behind this kernel.
GPU_INLINE void Poke(const SharedShadow &shadow, uptr addr, u32 size,
                     Unwritten unwritten) {
  const u32 skipped = addr % kWordSize;
  const uptr covered = ~(~uptr{0} << size) << skipped;
  const u32 flag = unwritten & kUnwrittenAreFilled ? kWordIsFilled : 0;
#pragma nounroll
  for (u32 at = 0; at < skipped + size; at += kWordSize) {
    const uptr word = addr - skipped + at, place = StateOfFlat(shadow, word);
    const u32 mask = covered >> at & kWordIsWritten;
    const u32 left_out = unwritten << skipped >> at & mask;
    if (IsTracked(shadow, word, place))
      ChangeState(place, IsShared(word) ? mask : mask & ~left_out,
                  (mask & ~left_out) | (left_out ? flag : 0));
  }
}

}  // namespace __asan

#endif  // ASAN_UNINIT_STATE_H
