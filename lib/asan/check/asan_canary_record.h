//===-- asan_canary_record.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The record of one block's canaries, and the linked lists of such records.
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
  u64 innocent_launch;  // No launch up to this one changed the canaries.
  // The epoch of RunningWork for which `is_known_intact` holds, or 0.
  u64 compared_in;
  // The work on the block's device that HIP's free waits for before it calls
  // HSA's free. Unlike the other fields, this is guarded by the lock of the
  // table of records.
  WorkMark awaited_by_free;
  Links in_stage;
  Links in_due;
  DeviceId device;  // This device's lock guards the record.
  Stage stage;
  // The parts that have yet to be filled, before anything can write to them.
  // The body is the block's own bytes, which are filled after its free.
  bool redzones_are_due;
  bool body_is_due;
  bool has_redzones;
  bool has_body;
  bool is_known_intact;

  bool IsDue() const { return redzones_are_due || body_is_due; }
  bool IsPlanted() const { return has_redzones || has_body; }
};

// A list of records, oldest first. Unlike IntrusiveList, it removes any record
// in constant time. Usable when zero-initialized.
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
