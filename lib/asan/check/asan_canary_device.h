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

// The changes that one check of a block has found: at most one in each redzone,
// and one in the block's own bytes.
struct CanaryFindings {
  uptr count = 0;
  ChangedCanary changes[3];
};

enum class Planting : u8 {
  kAtOnce,
  kWhenExposed,  // At once if work may be running, or else by PlantDue.
  kByPlantDue,   // The caller will call PlantDue.
};

// A block's memory must stay mapped until its record is removed. Where a
// function takes `block` and `record`, the record is that block's. Usable when
// zero-initialized. Not thread-safe.
class DeviceCanaries {
 public:
  VramWorker &worker() { return worker_; }

  // This is thread-safe. A launch calls it after NoteLaunchBegins. So either
  // the launch sees that canaries are due, or the thread that makes them due
  // sees the launch and plants them itself.
  bool MayHaveDue() const {
    return atomic_load(&may_have_due_, memory_order_seq_cst);
  }

  bool IsEmpty() const;

  void Add(const DeviceBlock &block, Canaries *record, Planting planting);
  void Remove(Canaries *record);
  void RemoveAll();

  void PlantDue();

  // These restore the pattern where it has changed, so that a program that
  // continues gets only one report of the change.
  void Verify(const DeviceBlock &block, Canaries *record,
              CanaryOccasion occasion, CanaryFindings *findings);
  // Also moves the record to `stage`, and fills the block's own bytes with the
  // pattern, now or when they may first be written.
  void VerifyAndFill(const DeviceBlock &block, Canaries *record,
                     Canaries::Stage stage, Planting planting,
                     CanaryFindings *findings);
  // Call this after VerifyAndFill. It calls `end` to remove the record of each
  // intact block that is about to leave the quarantine. A block with a change
  // keeps its record, and is reported when it does leave.
  void EndLeaving(void (*end)(Canaries *record));
  // Finds the changed bytes, unless the last comparison found the block intact.
  void FindDamage(const DeviceBlock &block, Canaries *record,
                  CanaryOccasion occasion, CanaryFindings *findings);

  // Adds the blocks that FindDamage must see to `suspects`. The launches up to
  // `finished_launch` are known to be over.
  void CompareAll(InternalMmapVector<uptr> *suspects, u64 finished_launch);

 private:
  struct Stage {
    CanaryList<&Canaries::in_stage> list;
    uptr real_bytes;
    // The record that followed the one that left this stage last.
    Canaries *next_to_leave;
    // How many jobs were needed in the RunningWork epoch `epoch`, and how many
    // bytes they have compared.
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
  void ClearDue(Canaries *record);
  void Defer(const DeviceBlock &block, Canaries *record);

  bool MayHaveChanged(const Canaries &record) const;
  void Compare(const DeviceBlock &block, Canaries *record);
  bool CompareIfStale(Canaries *record);
  void CompareWithNeighbors(const DeviceBlock &block, Canaries *record);
  uptr SpareBytes(Canaries::Stage stage);
  void CompareRun(Canaries *first, Canaries *Canaries::Links::*direction,
                  uptr bytes);
  template <class Visitor>
  void ForEachLeaving(uptr coming_bytes, Visitor visit);
  void CompareLeavingQuarantine(uptr coming_bytes);
  void CompareLeavingPool(const Canaries &newest);

  VramWorker worker_;
  CanaryBatch batch_;
  RunningWork work_;  // The running work when the batch began.
  Stage stages_[Canaries::kStageCount];
  CanaryList<&Canaries::in_due> due_;
  atomic_uint8_t may_have_due_;
};

// Whether a block's own bytes get the pattern when it is freed.
bool IsFilledWhenFreed(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_CANARY_DEVICE_H
