//===-- asan_canary_device.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Plants and verifies the canaries of one device's blocks. The result of a
// comparison stays valid until the next launch, if no work was running when it
// was made. Memory that the CPU or another process can write to is compared
// again every time.
//
//===----------------------------------------------------------------------===//
#include "asan/check/asan_canary_device.h"

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/kernel/asan_kernel_launches.h"

namespace __asan {

static uptr Capped(uptr size) {
  return Min<uptr>(size, flags()->device_canary_max_size);
}

static CanarySpan LeftRedzone(const DeviceBlock &block) {
  return {block.beg - Capped(block.MemoryOffset()), block.beg};
}

static CanarySpan Body(const DeviceBlock &block) {
  return {block.beg, block.beg + Capped(block.size)};
}

// The span ends with the redzone, not with its page: ROCr does not count the
// rest of the last page as allocated.
static CanarySpan RightRedzone(const DeviceBlock &block) {
  const uptr beg = block.flags & DeviceBlock::kPagesAltered
                       ? RoundUpTo(block.End(), GetPageSizeCached())
                       : block.End();
  return {beg, block.End() + Capped(block.right_redzone -
                                    block.GuardSize(DeviceBlock::kRightGuard))};
}

namespace {
// The parts of a block that have the pattern. The others are empty.
struct PlantedParts {
  CanarySpan spans[3];

  PlantedParts(const DeviceBlock &block, const Canaries &record)
      : spans{record.has_body ? Body(block) : CanarySpan{},
              record.has_redzones ? RightRedzone(block) : CanarySpan{},
              record.has_redzones ? LeftRedzone(block) : CanarySpan{}} {}
};
}  // namespace

// Another process may still read an exported block after its free, so such a
// block keeps its contents.
bool IsFilledWhenFreed(const DeviceBlock &block) {
  return !(block.flags &
           (DeviceBlock::kExported | DeviceBlock::kPagesAltered)) &&
         KindOf(block) != DeviceBlockKind::kManaged &&
         block.RealSize() <= DeviceQuarantineLimit();
}

// Returns false if the block has been released. The thread that released it
// verifies its canaries.
static bool FindBlockOf(const Canaries &record, DeviceBlock *block) {
  return GetDeviceAllocator().Find(record.key, block) &&
         block->beg == record.key && block->RealEnd() == record.real_end &&
         (block->flags & DeviceBlock::kWatched);
}

// Whether running work may write to canaries in this stage. Copies are checked
// when they are queued, so they matter only for a freed block: a copy that was
// valid then may run after the free.
static bool IsExposed(Canaries::Stage stage, const RunningWork &work) {
  return work.has_kernels || (work.has_copies && stage != Canaries::kInUse);
}

bool DeviceCanaries::IsEmpty() const {
  for (const Stage &stage : stages_)
    if (stage.list.front())
      return false;
  return true;
}

void DeviceCanaries::Enter(Canaries *record, Canaries::Stage stage) {
  record->stage = stage;
  stages_[stage].list.PushBack(record);
  stages_[stage].real_bytes += record->real_size;
}

void DeviceCanaries::Leave(Canaries *record) {
  Stage &stage = stages_[record->stage];
  stage.next_to_leave = record->in_stage.next;
  stage.list.Remove(record);
  stage.real_bytes -= record->real_size;
}

CanaryPattern DeviceCanaries::PatternOf(const DeviceBlock &block,
                                        const Canaries &record) {
  return {block, record.serial, &worker_};
}

void DeviceCanaries::Begin() {
  work_ = GetRunningWork();
  batch_.Begin(&worker_);
}

void DeviceCanaries::Finish() {
  batch_.Run();
  // Clear the flag only after the batch has run, so that a launch in another
  // thread waits for the planting.
  if (!due_.front())
    atomic_store(&may_have_due_, 0, memory_order_release);
}

// Planting.

void DeviceCanaries::MakeDue(Canaries *record, bool Canaries::*part) {
  if (!record->IsDue())
    due_.PushBack(record);
  record->*part = true;
}

void DeviceCanaries::ClearDue(Canaries *record) {
  if (record->IsDue())
    due_.Remove(record);
  record->redzones_are_due = record->body_is_due = false;
}

void DeviceCanaries::Plant(const DeviceBlock &block, Canaries *record) {
  const CanaryPattern pattern = PatternOf(block, *record);
  if (record->redzones_are_due) {
    record->has_redzones = true;
    batch_.Fill(pattern, LeftRedzone(block), &record->has_redzones);
    batch_.Fill(pattern, RightRedzone(block), &record->has_redzones);
  }
  if (record->body_is_due && IsFilledWhenFreed(block)) {
    record->has_body = true;
    batch_.Fill(pattern, Body(block), &record->has_body);
  }
  if (IsExposed(record->stage, GetRunningWork()))
    record->compared_in = 0;
  ClearDue(record);
}

// Leaves the planting to the next launch, unless one has begun meanwhile.
void DeviceCanaries::Defer(const DeviceBlock &block, Canaries *record) {
  atomic_store(&may_have_due_, 1, memory_order_seq_cst);
  if (GetRunningWork().has_kernels)
    Plant(block, record);
}

void DeviceCanaries::PlantDue() {
  Begin();
  while (Canaries *record = due_.front()) {
    DeviceBlock block;
    if (FindBlockOf(*record, &block))
      Plant(block, record);
    else
      ClearDue(record);
  }
  Finish();
}

void DeviceCanaries::Add(const DeviceBlock &block, Canaries *record,
                         Planting planting) {
  // By the first launch, the program may have left no memory for it.
  worker_.UploadKernel();
  Begin();
  Enter(record, Canaries::kInUse);
  MakeDue(record, &Canaries::redzones_are_due);
  if (planting == Planting::kByPlantDue)
    atomic_store(&may_have_due_, 1, memory_order_seq_cst);
  else if (planting == Planting::kAtOnce || work_.has_kernels)
    Plant(block, record);
  else
    Defer(block, record);
  Finish();
}

void DeviceCanaries::Remove(Canaries *record) {
  ClearDue(record);
  Leave(record);
}

void DeviceCanaries::RemoveAll() {
  for (Stage &stage : stages_) stage = {};
  due_ = {};
  atomic_store_relaxed(&may_have_due_, 0);
}

// Comparing.

bool DeviceCanaries::MayHaveChanged(const Canaries &record) const {
  return record.IsPlanted() && record.compared_in != work_.epoch;
}

void DeviceCanaries::Compare(const DeviceBlock &block, Canaries *record) {
  record->is_known_intact = true;
  record->compared_in = IsExposed(record->stage, work_) ? 0 : work_.epoch;
  const CanaryPattern pattern = PatternOf(block, *record);
  for (const CanarySpan &span : PlantedParts(block, *record).spans) {
    batch_.Compare(pattern, span, &record->is_known_intact);
    stages_[record->stage].compared_bytes += span.Size();
  }
}

// Compares a block ahead of need. A change is reported only when the block
// itself is verified. Returns whether there was anything to compare.
bool DeviceCanaries::CompareIfStale(Canaries *record) {
  DeviceBlock block;
  if (!MayHaveChanged(*record) || !FindBlockOf(*record, &block))
    return false;
  Compare(block, record);
  return true;
}

// Returns how many bytes of other blocks a job may compare ahead of need. The
// more jobs were needed since the last launch, the more are likely to follow.
// The amount is a multiple of what has been compared so far, so at most a fixed
// share of the work is wasted.
uptr DeviceCanaries::SpareBytes(Canaries::Stage which) {
  constexpr uptr kJobsAlone = 2, kGrowth = 3, kMaxBytes = 64 << 20;
  Stage &stage = stages_[which];
  if (!batch_.UsesKernel() || IsExposed(which, work_))
    return 0;
  if (stage.epoch != work_.epoch) {
    stage.epoch = work_.epoch;
    stage.jobs = stage.compared_bytes = 0;
  }
  return stage.jobs++ < kJobsAlone
             ? 0
             : Min(kGrowth * stage.compared_bytes, kMaxBytes);
}

// Compares the records from `first` on in one direction of their list. Stops
// after about `bytes`, or at the first record that needs no comparison.
void DeviceCanaries::CompareRun(Canaries *first,
                                Canaries *Canaries::Links::*direction,
                                uptr bytes) {
  for (Canaries *record = first; record && bytes;
       record = record->in_stage.*direction) {
    const uptr &compared = stages_[record->stage].compared_bytes;
    const uptr before = compared;
    if (!CompareIfStale(record))
      return;
    bytes -= Min(bytes, Max(compared - before, GetPageSizeCached()));
  }
}

void DeviceCanaries::CompareWithNeighbors(const DeviceBlock &block,
                                          Canaries *record) {
  const bool has_other_writers =
      CpuCanReach(block) || (block.flags & DeviceBlock::kExported);
  if (!(has_other_writers ? record->IsPlanted() : MayHaveChanged(*record)))
    return;
  // Programs tend to free blocks in the order of their allocation or in the
  // reverse order, so compare the neighbours on both sides.
  const uptr spare = SpareBytes(record->stage) / 2;
  Compare(block, record);
  CompareRun(record->in_stage.next, &Canaries::Links::next, spare);
  CompareRun(record->in_stage.previous, &Canaries::Links::previous, spare);
}

// Visits the blocks that the last free has pushed out of the quarantine, or
// into its oldest part, from which the allocator reuses blocks. The allocator
// reuses no block that still has canaries. `coming_bytes` count as if they had
// been freed too. `visit` may remove its record.
template <class Visitor>
void DeviceCanaries::ForEachLeaving(uptr coming_bytes, Visitor visit) {
  const uptr limit = DeviceQuarantineLimit();
  const Stage &stage = stages_[Canaries::kQuarantined];
  uptr bytes = stage.real_bytes + coming_bytes;
  for (Canaries *record = stage.list.front(), *next; record; record = next) {
    next = record->in_stage.next;
    const uptr younger_bytes = bytes - record->real_size;
    if (bytes <= limit && younger_bytes < DeviceQuarantine::KeptBytes(limit))
      return;
    bytes = younger_bytes;
    visit(record);
  }
}

void DeviceCanaries::CompareLeavingQuarantine(uptr coming_bytes) {
  Canaries *last = nullptr;
  ForEachLeaving(coming_bytes, [&](Canaries *record) {
    if (!CompareIfStale(record))
      return;
    // This is the block's last comparison, so kernels that still run do not
    // matter.
    record->compared_in = work_.epoch;
    last = record;
  });
  if (last)
    CompareRun(last->in_stage.next, &Canaries::Links::next,
               SpareBytes(Canaries::kQuarantined));
}

void DeviceCanaries::EndLeaving(void (*end)(Canaries *record)) {
  // Without the kernel, the canaries are read when their block is released.
  if (!worker_.Tasks())
    return;
  ForEachLeaving(0, [&](Canaries *record) {
    if (!MayHaveChanged(*record) && record->is_known_intact)
      end(record);
  });
}

// Compares the blocks that a pool is likely to reuse or release next, if a job
// runs anyway.
void DeviceCanaries::CompareLeavingPool(const Canaries &newest) {
  constexpr uptr kMostBytes = 2 << 20;
  const Stage &stage = stages_[Canaries::kCachedByPool];
  if (batch_.IsEmpty() || IsExposed(Canaries::kCachedByPool, work_))
    return;
  // A pool without a quarantine tends to reuse blocks in the order of their
  // frees.
  const uptr margin = 2 * Capped(newest.real_size);
  CompareRun(stage.next_to_leave, &Canaries::Links::next, margin);
  // Otherwise it may take any block that the pools' quarantine has given back.
  // Those are the oldest, and a release moves them to the other quarantine.
  const uptr given_back =
      stage.real_bytes - Min(stage.real_bytes, DeviceQuarantineLimit());
  const uptr bytes = Min(given_back + margin, kMostBytes);
  uptr seen = 0;
  for (Canaries *record = stage.list.front(); record && seen < bytes;
       record = record->in_stage.next) {
    CompareIfStale(record);
    seen += record->real_size;
  }
  if (given_back)
    CompareLeavingQuarantine(seen);
}

void DeviceCanaries::FindDamage(const DeviceBlock &block, Canaries *record,
                                CanaryOccasion occasion,
                                CanaryFindings *findings) {
  if (LIKELY(record->is_known_intact))
    return;
  CanaryPattern pattern = PatternOf(block, *record);
  // One copy must stay within one allocation, and a mapping may span several.
  if (!block.IsAdopted() && (record->has_body || block.Padding()) &&
      !pattern.Prefetch({LeftRedzone(block).beg, RightRedzone(block).end}))
    return;
  for (const CanarySpan &span : PlantedParts(block, *record).spans) {
    CanaryDamage damage;
    if (!pattern.Compare(span, &damage))
      return;
    if (!damage.count)
      continue;
    findings->changes[findings->count++] = {block, damage, occasion,
                                            record->innocent_launch};
    pattern.Fill({damage.first, damage.last + 1});
  }
  record->is_known_intact = true;
}

void DeviceCanaries::Verify(const DeviceBlock &block, Canaries *record,
                            CanaryOccasion occasion, CanaryFindings *findings) {
  Begin();
  CompareWithNeighbors(block, record);
  Finish();
  FindDamage(block, record, occasion, findings);
}

void DeviceCanaries::VerifyAndFill(const DeviceBlock &block, Canaries *record,
                                   Canaries::Stage stage, Planting planting,
                                   CanaryFindings *findings) {
  const u64 last_launch = LastKernelLaunch();
  Begin();
  CompareWithNeighbors(block, record);
  // Without the kernel, FindDamage does the comparing. Do that before the
  // block's own bytes are filled, so that it need not read them.
  const bool uses_kernel = batch_.UsesKernel();
  if (!uses_kernel)
    FindDamage(block, record, CanaryOccasion::kFree, findings);
  Leave(record);
  Enter(record, stage);
  if (!record->has_body) {
    MakeDue(record, &Canaries::body_is_due);
    // If a job runs anyway, fill now, so that the next launch needs no job.
    if (planting == Planting::kAtOnce || IsExposed(stage, work_) ||
        !batch_.IsEmpty())
      Plant(block, record);
    else
      Defer(block, record);
  }
  if (uses_kernel && stage == Canaries::kQuarantined)
    CompareLeavingQuarantine(0);
  else if (uses_kernel)
    CompareLeavingPool(*record);
  Finish();
  if (uses_kernel)
    FindDamage(block, record, CanaryOccasion::kFree, findings);
  if (record->is_known_intact)
    record->innocent_launch = last_launch;
}

void DeviceCanaries::CompareAll(InternalMmapVector<uptr> *suspects,
                                u64 finished_launch) {
  const auto for_each_planted = [&](auto visit) {
    for (const Stage &stage : stages_)
      for (Canaries *record = stage.list.front(); record;
           record = record->in_stage.next)
        if (record->IsPlanted())
          visit(record);
  };
  Begin();
  for_each_planted([&](Canaries *record) {
    if (DeviceBlock block; FindBlockOf(*record, &block))
      Compare(block, record);
    else
      record->is_known_intact = false;
  });
  Finish();
  for_each_planted([&](Canaries *record) {
    if (record->is_known_intact)
      record->innocent_launch = Max(record->innocent_launch, finished_launch);
    else
      suspects->push_back(record->key);
  });
}

}  // namespace __asan
