//===-- asan_canary_device.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Plants and verifies the canaries of one device's blocks, with few jobs.
//
// Canaries are planted only once something may write to them, and compared only
// if something may have. A job that is needed anyway also compares those that
// are likely to be asked about next.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_DEVICE_H
#define ASAN_CANARY_DEVICE_H

#include "asan/check/asan_canary_batch.h"
#include "asan/check/asan_canary_record.h"
#include "asan/check/asan_canary_report.h"

namespace __asan {

// What one look at a block's canaries has found: a change in each part at most.
struct CanaryFindings {
  uptr count = 0;
  ChangedCanary changes[3];
};

enum class Planting : u8 {
  kAtOnce,
  kWhenExposed,  // At once too if the GPU is at work, and else by PlantDue.
  kByPlantDue,   // Which the caller sees to.
};

// A block's memory must stay mapped until its record is removed. `block` is
// always the record's own. Usable when zero-initialized. Not thread-safe.
class DeviceCanaries {
 public:
  VramWorker &worker() { return worker_; }

  // This is thread-safe. A launch calls it after NoteLaunchBegins. Then either
  // it sees a block that is due, or whoever makes it due sees the launch.
  bool MayHaveDue() const {
    return atomic_load(&may_have_due_, memory_order_seq_cst);
  }

  bool IsEmpty() const;

  void Add(const DeviceBlock &block, Canaries *record, Planting planting);
  void Remove(Canaries *record);
  void RemoveAll();

  void PlantDue();

  // These mend what they find, so that a program that goes on is told once.
  void Verify(const DeviceBlock &block, Canaries *record,
              CanaryOccasion occasion, CanaryFindings *findings);
  // Also moves the record to `stage`, and has the block's own bytes filled now
  // or later.
  void VerifyAndFill(const DeviceBlock &block, Canaries *record,
                     Canaries::Stage stage, Planting planting,
                     CanaryFindings *findings);
  // After that, has `end` remove the records of the intact blocks that are
  // about to leave the quarantine. A change is reported when its block does
  // leave.
  void EndLeaving(void (*end)(Canaries *record));
  // For a block that has been compared.
  void FindDamage(const DeviceBlock &block, Canaries *record,
                  CanaryOccasion occasion, CanaryFindings *findings);

  // Adds the blocks that FindDamage must see to `suspects`. The launches up to
  // `finished_launch` are known to be over.
  void CompareAll(InternalMmapVector<uptr> *suspects, u64 finished_launch);

 private:
  struct Stage {
    CanaryList<&Canaries::in_stage> list;
    uptr real_bytes;
    // The successor of the record that has left last.
    Canaries *next_to_leave;
    // The jobs that were needed in one epoch, and what they have compared.
    u64 epoch;
    uptr jobs;
    uptr compared_bytes;
  };

  void Enter(Canaries *record, Canaries::Stage stage);
  void Leave(Canaries *record);
  CanaryPattern PatternOf(const DeviceBlock &block, const Canaries &record);

  void Begin();
  void Finish();

  void Plant(const DeviceBlock &block, Canaries *record);
  void MakeDue(Canaries *record, bool Canaries::*part);
  void Defer(const DeviceBlock &block, Canaries *record);

  bool MayHaveChanged(const Canaries &record) const;
  void Compare(const DeviceBlock &block, Canaries *record);
  bool CompareIfStale(Canaries *record);
  void CompareWithNeighbors(const DeviceBlock &block, Canaries *record);
  uptr SpareBytes(Canaries::Stage stage);
  void CompareRun(Canaries *first, Canaries *Canaries::Links::*direction,
                  uptr bytes);
  template <class Visitor>
  void ForEachLeaving(Visitor visit);
  void CompareLeavingQuarantine();
  void CompareLeavingPool(const Canaries &newest);

  VramWorker worker_;
  CanaryBatch batch_;
  RunningWork work_;  // As it was when the batch began.
  Stage stages_[Canaries::kStageCount];
  CanaryList<&Canaries::in_due> due_;
  atomic_uint8_t may_have_due_;
};

// Whether a block's own bytes get the pattern when it is freed.
bool IsFilledWhenFreed(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_CANARY_DEVICE_H
