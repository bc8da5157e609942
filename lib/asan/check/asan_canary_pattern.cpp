//===-- asan_canary_pattern.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The pattern counts from 0x90 to 0xae, again and again. Few programs store
// those bytes. Read as a half, float or double they are tiny, so that adding to
// one changes it. The period is prime, so that moving elements along changes
// them too.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_pattern.h"

#include "asan/asan_interceptors.h"

namespace __asan {

static constexpr u8 kFirstValue = 0x90;
static constexpr uptr kPeriod = 31;
// A whole number of periods, so that the phase is the same for each piece.
static constexpr uptr kPieceSize = 128 * kPeriod;

namespace {

struct Periods {
  u8 bytes[kPieceSize + kPeriod] = {};

  constexpr Periods() {
    for (uptr i = 0; i < sizeof(bytes); i++)
      bytes[i] = kFirstValue + i % kPeriod;
  }
};

}  // namespace

static constexpr Periods kPeriods;

CanaryPattern::CanaryPattern(const DeviceBlock &block, u64 serial,
                             VramCopier *copier)
    : origin_(block.RealBeg()),
      serial_(serial),
      copier_(CpuCanReach(block) ? nullptr : copier) {}

uptr CanaryPattern::PhaseAt(uptr addr) const {
  return (addr - origin_ + serial_) % kPeriod;
}

void CanaryPattern::Generate(uptr addr, uptr size, u8 *bytes) const {
  const u8 *piece = kPeriods.bytes + PhaseAt(addr);
  for (uptr done = 0; done < size; done += kPieceSize)
    REAL(memcpy)(bytes + done, piece, Min(size - done, kPieceSize));
}

void CanaryPattern::FindDamage(uptr addr, uptr size, const u8 *bytes,
                               CanaryDamage *damage) const {
  const u8 *piece = kPeriods.bytes + PhaseAt(addr);
  for (uptr done = 0; done < size; done += kPieceSize) {
    const uptr piece_size = Min(size - done, kPieceSize);
    if (LIKELY(!REAL(memcmp)(bytes + done, piece, piece_size)))
      continue;
    for (uptr i = 0; i < piece_size; i++) {
      if (bytes[done + i] == piece[i])
        continue;
      damage->last = addr + done + i;
      if (!damage->count++)
        damage->first = damage->last;
      if (damage->last == damage->first + damage->sample_size &&
          damage->sample_size < CanaryDamage::kSampleSize)
        damage->sample[damage->sample_size++] = bytes[done + i];
    }
  }
}

bool CanaryPattern::Fill(CanarySpan span) {
  if (span.IsEmpty())
    return true;
  if (!copier_) {
    Generate(span.beg, span.end - span.beg, reinterpret_cast<u8 *>(span.beg));
    return true;
  }
  fetched_ = {};
  for (uptr size; !span.IsEmpty(); span.beg += size) {
    size = Min(span.end - span.beg, kStagingBufferSize);
    u8 *buffer = copier_->Buffer();
    if (!buffer)
      return false;
    Generate(span.beg, size, buffer);
    if (!copier_->CopyToVram(span.beg, size))
      return false;
  }
  return true;
}

bool CanaryPattern::Prefetch(CanarySpan span) {
  // Up to here the wait for a copy costs more than its bytes.
  constexpr uptr kMaxSize = 32 << 10;
  static_assert(kMaxSize <= kStagingBufferSize);
  if (!copier_ || span.IsEmpty() || span.end - span.beg > kMaxSize)
    return true;
  const bool copied = copier_->CopyFromVram(span.beg, span.end - span.beg);
  fetched_ = copied ? span : CanarySpan{};
  return copied;
}

bool CanaryPattern::Compare(CanarySpan span, CanaryDamage *damage) {
  *damage = {};
  if (span.IsEmpty())
    return true;
  if (!copier_) {
    FindDamage(span.beg, span.end - span.beg,
               reinterpret_cast<const u8 *>(span.beg), damage);
    return true;
  }
  if (fetched_.Includes(span)) {
    FindDamage(span.beg, span.end - span.beg,
               copier_->Buffer() + (span.beg - fetched_.beg), damage);
    return true;
  }
  fetched_ = {};
  for (uptr size; !span.IsEmpty(); span.beg += size) {
    size = Min(span.end - span.beg, kStagingBufferSize);
    if (!copier_->CopyFromVram(span.beg, size))
      return false;
    FindDamage(span.beg, size, copier_->Buffer(), damage);
  }
  return true;
}

}  // namespace __asan
