//===-- sanitizer_device_registry.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The registry of device blocks: their records, which are kept on the host, and
// the index that finds a record by address.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_DEVICE_REGISTRY_H
#define SANITIZER_DEVICE_REGISTRY_H

#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_device_guards.h"
#include "sanitizer_common/sanitizer_device_quarantine.h"
#include "sanitizer_common/sanitizer_device_stats.h"

namespace __sanitizer {

// Owns the blocks' records and moves them between states, keeping the index,
// the quarantine, the history and the statistics in step. It never touches a
// block's memory or calls a runtime. The tool follows each move through:
//   Observer::OnLive(block)         The program may use the block.
//   Observer::OnFreed(block)        It no longer may.
//   Observer::OnQuarantined(block)  The freed block is kept for a while.
//   Observer::OnGone(block)         Its addresses may get any other use.
// Usable when zero-initialized. Only IsRecord() and IsEmpty() are thread-safe.
template <class Observer>
class DeviceRegistry {
 public:
  bool IsRecord(const void *p) const { return records_.Owns(p); }
  bool IsEmpty() const { return !atomic_load_relaxed(&block_count_); }

  // The block whose memory, redzones included, holds `addr`.
  DeviceBlock *Find(uptr addr) const {
    DeviceBlock *&hint = hints_[addr / kHintGranularity % kHintCount];
    if (hint && hint->is_indexed && hint->RealContains(addr))
      return hint;
    DeviceBlock *block = index_.Floor(addr);
    return block && block->RealContains(addr) ? hint = block : nullptr;
  }

  // The highest block that overlaps [beg, end).
  DeviceBlock *FindLast(uptr beg, uptr end) const {
    DeviceBlock *block = beg < end ? index_.Floor(end - 1) : nullptr;
    return block && block->RealEnd() > beg ? block : nullptr;
  }

  template <class Visitor>
  void ForEach(Visitor visit) const {
    index_.ForEach(visit);
  }

  DeviceBlock *AddLive(const DeviceBlock &description) {
    // The runtime has handed out these addresses, so whatever we still have
    // there is an ended mapping, or belongs to a lifetime that has ended.
    while (DeviceBlock *stale =
               FindLast(description.RealBeg(), description.RealEnd()))
      Remove(stale);
    DeviceBlock *block = records_.Allocate();
    *block = description;
    index_.Insert(block->RealBeg(), block);
    atomic_store_relaxed(&block_count_, atomic_load_relaxed(&block_count_) + 1);
    MakeLive(block);
    return block;
  }

  // Moves a block among the states in which it is usable.
  void Move(DeviceBlock *block, DeviceBlock::State state) {
    CHECK(block->IsAllocated());
    block->state = state;
    CHECK(block->IsUsable());
  }

  void Quarantine(DeviceBlock *block) {
    LeaveState(block);
    block->state = DeviceBlock::kQuarantined;
    stats_.Add(*block);
    quarantines_[block->source.device].Push(block);
    Observer::OnQuarantined(*block);
  }

  // Gives a quarantined block's memory to a new block with the same padded
  // size.
  void Revive(DeviceBlock *block, const DeviceBlock &description) {
    LeaveState(block);
    Observer::OnGone(*block);
    const uptr beg = block->beg;
    *block = description;
    block->beg = beg;
    MakeLive(block);
  }

  // Changes a live block's size, by moving bytes between the block and its
  // slack. The size never exceeds what the runtime's caller asked for, and the
  // right redzone must fit in 32 bits. The observer is not told.
  void Resize(DeviceBlock *block, uptr size) {
    const uptr capacity = block->size + block->slack;
    const u32 redzone = block->right_redzone - block->slack;
    stats_.Subtract(*block);
    block->slack = Min<uptr>(capacity - Min(size, capacity), ~u32{0} - redzone);
    block->size = capacity - block->slack;
    block->right_redzone = redzone + block->slack;
    stats_.Add(*block);
  }

  void Orphan(DeviceBlock *block) {
    LeaveState(block);
    GiveUpAddresses(*block);
    block->state = DeviceBlock::kOrphaned;
  }

  // Removes the block, adds a copy to the history, and returns that copy. Pass
  // `is_free` if the removal is itself the block's free, so that the copy
  // becomes kReleased although the block was not in a freed state.
  DeviceBlock Remove(DeviceBlock *block, bool is_free = false) {
    LeaveState(block);
    if (block->state != DeviceBlock::kOrphaned)
      GiveUpAddresses(*block);
    DeviceBlock removed = *block;
    if (is_free || removed.IsFreed())
      removed.state = DeviceBlock::kReleased;
    history_.Add(removed);
    index_.Erase(block->RealBeg());
    block->is_indexed = false;
    records_.Free(block);
    atomic_store_relaxed(&block_count_, atomic_load_relaxed(&block_count_) - 1);
    return removed;
  }

  DeviceBlock *OldestQuarantined(DeviceId device) {
    return quarantines_[device].Oldest();
  }
  DeviceQuarantine &quarantine(DeviceId device) { return quarantines_[device]; }
  uptr QuarantinedBytes(DeviceId device) const {
    return quarantines_[device].bytes();
  }
  DeviceHistory &history() { return history_; }
  const DeviceStats &stats() const { return stats_; }

 private:
  static constexpr uptr kHintGranularity = 4096;
  // A prime, so that blocks at any regular distance get different hints.
  static constexpr uptr kHintCount = 8191;

  void MakeLive(DeviceBlock *block) {
    block->is_indexed = true;
    block->state = DeviceBlock::kLive;
    stats_.Add(*block);
    Observer::OnLive(*block);
  }

  static void GiveUpAddresses(const DeviceBlock &block) {
    Observer::OnGone(block);
    if (block.guards)
      ReleaseGuardPages(block);
  }

  void LeaveState(DeviceBlock *block) {
    stats_.Subtract(*block);
    if (block->IsUsable())
      Observer::OnFreed(*block);
    else if (block->state == DeviceBlock::kQuarantined)
      quarantines_[block->source.device].Remove(block);
  }

  atomic_uintptr_t block_count_;
  RecordPool<DeviceBlock> records_;
  AddressMap<DeviceBlock> index_;
  // A cache for Find(), indexed by a hash of the page. An entry may point to a
  // record that has since been freed or reused. As blocks never overlap, an
  // indexed record that holds the address is the right one.
  mutable DeviceBlock *hints_[kHintCount];
  DeviceQuarantine quarantines_[kDeviceIdCount];
  DeviceStats stats_;
  DeviceHistory history_;
};

}  // namespace __sanitizer

#endif  // SANITIZER_DEVICE_REGISTRY_H
