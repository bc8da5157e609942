//===-- asan_canary_record.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What is known of one block's canaries, and the lists that such records are
// in.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_RECORD_H
#define ASAN_CANARY_RECORD_H

#include "asan/kernel/asan_running_work.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

struct Canaries {
  enum Stage : u8 { kInUse, kCachedByPool, kQuarantined, kStageCount };

  struct Links {
    Canaries *previous;
    Canaries *next;
  };

  uptr key;  // The start of the block.
  uptr real_end;
  uptr real_size;
  u64 serial;
  u64 innocent_launch;  // No launch up to this one has changed them.
  // The epoch of RunningWork for which `is_known_intact` holds, or 0.
  u64 compared_in;
  // HIP's free waits for this work of the block's device before HSA's free.
  // Only the lock of the table of records guards it.
  WorkMark awaited_by_free;
  Links in_stage;
  Links in_due;
  DeviceId device;  // Whose lock guards the record.
  Stage stage;
  // What must be planted before anything can write there.
  bool redzones_are_due;
  bool body_is_due;
  bool has_redzones;
  bool has_body;
  bool is_known_intact;

  bool IsDue() const { return redzones_are_due || body_is_due; }
  bool IsPlanted() const { return has_redzones || has_body; }
};

// Oldest first. Unlike IntrusiveList, it removes any record in constant time.
// Usable when zero-initialized.
template <Canaries::Links Canaries::*kLinks>
class CanaryList {
 public:
  Canaries *front() const { return front_; }

  void PushBack(Canaries *record) {
    record->*kLinks = {back_, nullptr};
    (back_ ? (back_->*kLinks).next : front_) = record;
    back_ = record;
  }

  void Remove(Canaries *record) {
    const auto [previous, next] = record->*kLinks;
    (previous ? (previous->*kLinks).next : front_) = next;
    (next ? (next->*kLinks).previous : back_) = previous;
  }

 private:
  Canaries *front_;
  Canaries *back_;
};

}  // namespace __asan

#endif  // ASAN_CANARY_RECORD_H
