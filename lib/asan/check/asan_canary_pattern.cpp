//===-- asan_canary_pattern.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes and compares the pattern of canaries on the CPU. VRAM is reached by
// copies to and from a staging buffer.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_pattern.h"

#include "asan/asan_interceptors.h"

namespace __asan {

// A whole number of periods, so that the phase is the same for each piece.
static constexpr uptr kPieceSize = uptr{128} * kCanaryPeriod;

namespace {

struct Periods {
  u8 bytes[kPieceSize + kCanaryPeriod] = {};

  constexpr Periods() {
    for (uptr i = 0; i < sizeof(bytes); i++) bytes[i] = CanaryByte(i);
  }
};

}  // namespace

static constexpr Periods kPeriods;

CanaryPattern::CanaryPattern(const DeviceBlock &block, u64 serial,
                             VramWorker *worker)
    : origin_(block.RealBeg()),
      serial_(serial),
      worker_(CpuCanReach(block) ? nullptr : worker) {}

uptr CanaryPattern::PhaseAt(uptr addr) const {
  return (addr - origin_ + serial_) % kCanaryPeriod;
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
  if (!worker_) {
    Generate(span.beg, span.end - span.beg, reinterpret_cast<u8 *>(span.beg));
    return true;
  }
  fetched_ = {};
  for (uptr size; !span.IsEmpty(); span.beg += size) {
    size = Min(span.end - span.beg, kStagingBufferSize);
    u8 *buffer = worker_->Buffer();
    if (!buffer)
      return false;
    Generate(span.beg, size, buffer);
    if (!worker_->CopyToVram(span.beg, size))
      return false;
  }
  return true;
}

bool CanaryPattern::Prefetch(CanarySpan span) {
  // Up to this size, the wait for a copy costs more than moving its bytes.
  constexpr uptr kMaxSize = 32 << 10;
  static_assert(kMaxSize <= kStagingBufferSize);
  if (!worker_ || span.IsEmpty() || span.end - span.beg > kMaxSize)
    return true;
  const bool copied = worker_->CopyFromVram(span.beg, span.end - span.beg);
  fetched_ = copied ? span : CanarySpan{};
  return copied;
}

bool CanaryPattern::Compare(CanarySpan span, CanaryDamage *damage) {
  *damage = {};
  if (span.IsEmpty())
    return true;
  if (!worker_) {
    FindDamage(span.beg, span.end - span.beg,
               reinterpret_cast<const u8 *>(span.beg), damage);
    return true;
  }
  if (fetched_.Includes(span)) {
    FindDamage(span.beg, span.end - span.beg,
               worker_->Buffer() + (span.beg - fetched_.beg), damage);
    return true;
  }
  fetched_ = {};
  for (uptr size; !span.IsEmpty(); span.beg += size) {
    size = Min(span.end - span.beg, kStagingBufferSize);
    if (!worker_->CopyFromVram(span.beg, size))
      return false;
    FindDamage(span.beg, size, worker_->Buffer(), damage);
  }
  return true;
}

}  // namespace __asan
