//===-- asan_canary.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Which blocks have canaries, and when they are verified.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary.h"

#include "asan/check/asan_canary_pattern.h"
#include "asan/check/asan_canary_report.h"
#include "asan/check/asan_canary_transfer.h"
#include "asan/check/asan_canary_wait.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_table.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_exit.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_flag_parser.h"
#include "sanitizer_common/sanitizer_placement_new.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

namespace {

enum class Mode : u8 { kNever, kAuto, kAlways };

// What is known of one watched block's canaries.
struct Canaries {
  uptr key;  // The start of the block.
  uptr real_end;
  u64 serial;
  u64 innocent_launch;  // No launch up to this one has changed them.
  bool body_is_filled;
  DeviceId device;  // Whose lock guards the record.
};

// Found by some thread, and not yet reported.
atomic_uint32_t pending_findings;

// What one look at a block's canaries has found.
class Findings {
 public:
  void Add(const ChangedCanary &finding) {
    findings_[count_++] = finding;
    atomic_fetch_add(&pending_findings, 1, memory_order_relaxed);
  }

  void Report() const {
    for (uptr i = 0; i < count_; i++) {
      ReportChangedCanary(findings_[i]);
      atomic_fetch_sub(&pending_findings, 1, memory_order_release);
      FutexWake(&pending_findings, 1);
    }
  }

 private:
  uptr count_ = 0;
  ChangedCanary findings_[3];
};

}  // namespace

static Mode mode;
static atomic_uint8_t saw_unchecked_kernel;
static atomic_uint8_t stopped;
static atomic_uint8_t exit_check_registered;
static atomic_uint8_t verified_at_exit;

namespace {
struct DeviceState {
  // Guards the canaries of the device's blocks, whose memory stays ours while
  // it is held. Its holder may wait for a copy, for a bounded time, but neither
  // calls a runtime nor reports.
  Mutex mutex{MutexUnchecked};
  VramCopier copier = {};
};
}  // namespace

static DeviceState devices[kDeviceIdCount];
// Its own lock is held only briefly, so that fork need not wait.
static RecordTable<Canaries> table;
static atomic_uint64_t last_serial;

// For the parts of a pool's heap, only HIP's number of the device is known.
static DeviceId DeviceOf(const DeviceBlock &block) {
  if (CpuCanReach(block))
    return kHostDevice;
  return block.source.device == kUnknownDevice ? HipDeviceOf(block)
                                               : block.source.device;
}

static CanaryPattern PatternOf(const DeviceBlock &block,
                               const Canaries &canaries) {
  return {block, canaries.serial, &devices[canaries.device].copier};
}

// Runs `use` under the device's lock, unless the runtime or the GPU is past
// use.
template <class Use>
static void WithDevice(DeviceId device, Use use) {
  const ScopedHsaCall call(HsaFunction::hsa_memory_copy);
  if (!call.admitted() || !DeviceChecksAreOn() || atomic_load_relaxed(&stopped))
    return;
  const ScopedSignalDeferral deferral;
  if (device != kHostDevice)
    devices[device].copier.AcquireBuffer();
  const Lock lock(&devices[device].mutex);
  use();
}

// kUnknownDevice if the block has no canaries.
static DeviceId DeviceOfCanaries(uptr beg) {
  const TableLock lock(&table);
  const Canaries *canaries = table.Find(beg);
  return canaries ? canaries->device : kUnknownDevice;
}

// Needs the device's lock.
static Canaries *Find(uptr beg, DeviceId device) {
  const TableLock lock(&table);
  Canaries *canaries = table.Find(beg);
  return canaries && canaries->device == device ? canaries : nullptr;
}

// Lets `check` look at the canaries of the block at `beg`, if it has any, and
// then reports what it has found.
template <class Check>
static void CheckAndReport(uptr beg, DeviceId device, Check check) {
  if (device == kUnknownDevice)
    return;
  Findings findings;
  WithDevice(device, [&] {
    if (Canaries *canaries = Find(beg, device))
      check(canaries, &findings);
  });
  findings.Report();
}

// The same, with the block as it is by then.
template <class Check>
static void CheckCurrentBlock(uptr beg, Check check) {
  CheckAndReport(
      beg, DeviceOfCanaries(beg), [&](Canaries *canaries, Findings *findings) {
        DeviceBlock block;
        if (GetDeviceAllocator().Find(beg, &block) && block.beg == beg)
          check(block, canaries, findings);
      });
}

static void Erase(Canaries *canaries) {
  const TableLock lock(&table);
  table.Erase(canaries);
}

static void Insert(const Canaries &description) {
  const TableLock lock(&table);
  *table.FindOrAdd(description.key) = description;
}

static uptr Capped(uptr size) {
  return Min<uptr>(size, flags()->device_canary_max_size);
}

static CanarySpan LeftRedzone(const DeviceBlock &block) {
  return {block.beg - Capped(block.MemoryOffset()), block.beg};
}

static CanarySpan Body(const DeviceBlock &block) {
  return {block.beg, block.beg + Capped(block.size)};
}

// The rest of the last page is left out: ROCr does not count it as allocated.
static CanarySpan RightRedzone(const DeviceBlock &block) {
  const uptr beg = block.flags & DeviceBlock::kPagesAltered
                       ? RoundUpTo(block.End(), GetPageSizeCached())
                       : block.End();
  return {beg, block.End() + Capped(block.right_redzone -
                                    block.GuardSize(DeviceBlock::kRightGuard))};
}

// Mends what it finds, so that a program that goes on is told only once.
static void Verify(const DeviceBlock &block, Canaries *canaries,
                   CanaryOccasion occasion, u64 finished_launch,
                   Findings *findings) {
  CanaryPattern pattern = PatternOf(block, *canaries);
  // A copy must stay within one allocation, which a mapping need not be.
  if (!(block.flags & DeviceBlock::kAdopted) &&
      (canaries->body_is_filled || block.Padding()) &&
      !pattern.Prefetch({LeftRedzone(block).beg, RightRedzone(block).end}))
    return;
  const CanarySpan spans[] = {
      canaries->body_is_filled ? Body(block) : CanarySpan{},
      RightRedzone(block), LeftRedzone(block)};
  for (const CanarySpan &span : spans) {
    CanaryDamage damage;
    if (!pattern.Compare(span, &damage))
      return;
    if (!damage.count)
      continue;
    findings->Add({block, damage, occasion, canaries->innocent_launch});
    pattern.Fill({damage.first, damage.last + 1});
  }
  canaries->innocent_launch = Max(canaries->innocent_launch, finished_launch);
}

static void VerifyAll(CanaryOccasion occasion, u64 finished_launch = 0) {
  InternalMmapVector<uptr> begs;
  {
    const TableLock lock(&table);
    table.ForEach([&](Canaries *canaries) { begs.push_back(canaries->key); });
  }
  // A block that has been released is verified by whoever releases it.
  for (const uptr beg : begs)
    CheckCurrentBlock(beg, [&](const DeviceBlock &block, Canaries *canaries,
                               Findings *findings) {
      if (block.flags & DeviceBlock::kWatched)
        Verify(block, canaries, occasion, finished_launch, findings);
    });
}

static void VerifyAtExit() {
  if (!atomic_load_relaxed(&stopped))
    AwaitRunningKernels();
  VerifyAll(CanaryOccasion::kExit);
  atomic_store_relaxed(&verified_at_exit, 1);
  // The process must not end well while another thread is about to report.
  while (const u32 pending = atomic_load_relaxed(&pending_findings))
    if (!WaitForChange(&pending_findings, pending))
      break;
}

void InitializeCanaries() {
  const char *value = flags()->device_canaries;
  bool on;
  if (!internal_strcmp(value, "auto")) {
    mode = Mode::kAuto;
  } else if (ParseBool(value, &on)) {
    mode = on ? Mode::kAlways : Mode::kNever;
  } else {
    Report("ERROR: %s: device_canaries=%s is not auto, 0 or 1\n",
           SanitizerToolName, value);
    Die();
  }
}

bool CanariesAreForced() { return mode == Mode::kAlways; }

// What lies around an imported or mapped block is not ours to write.
static bool CanHaveCanaries(const DeviceBlock &block) {
  return block.IsAllocated() && !block.IsFreed() &&
         !(block.flags & DeviceBlock::kWatched) &&
         (IsPaddedThroughHip(block) ||
          (block.source.device != kUnknownDevice &&
           !(block.flags & DeviceBlock::kAdopted)));
}

static void Plant(uptr beg) {
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(beg, &block))
    return;
  const DeviceId device = DeviceOf(block);
  bool planted = false;
  WithDevice(device, [&] {
    if (!WatchBlock(beg, CanHaveCanaries, &block))
      return;
    const Canaries canaries = {
        beg,
        block.RealEnd(),
        atomic_fetch_add(&last_serial, 1, memory_order_relaxed) + 1,
        LastKernelLaunch(),
        /*body_is_filled=*/false,
        device};
    CanaryPattern pattern = PatternOf(block, canaries);
    planted =
        pattern.Fill(LeftRedzone(block)) && pattern.Fill(RightRedzone(block));
    if (planted)
      Insert(canaries);
  });
  // Only now, so that it runs before the destructors of ROCm's own objects.
  if (planted &&
      !atomic_exchange(&exit_check_registered, 1, memory_order_relaxed))
    Atexit(VerifyAtExit);
}

void PlantCanaries(const void *ptr) {
  if (mode == Mode::kAlways ||
      (mode == Mode::kAuto &&
       (atomic_load(&saw_unchecked_kernel, memory_order_seq_cst) ||
        !KernelsAreChecked())))
    Plant(reinterpret_cast<uptr>(ptr));
}

void PlantCanariesForUncheckedKernel() {
  if (LIKELY(atomic_load_relaxed(&saw_unchecked_kernel)) ||
      mode != Mode::kAuto ||
      atomic_exchange(&saw_unchecked_kernel, 1, memory_order_seq_cst))
    return;
  InternalMmapVector<uptr> begs;
  GetDeviceAllocator().ForEach([&](const DeviceBlock &block) {
    if (IsApplicationHipBlock(block) && CanHaveCanaries(block))
      begs.push_back(block.beg);
  });
  for (const uptr beg : begs) Plant(beg);
}

// Another process may still have a right to an exported block's contents.
static bool IsFilledWhenFreed(const DeviceBlock &block) {
  return !(block.flags &
           (DeviceBlock::kExported | DeviceBlock::kPagesAltered)) &&
         KindOf(block) != DeviceBlockKind::kManaged &&
         block.RealSize() <=
             static_cast<uptr>(flags()->device_quarantine_size_mb) << 20;
}

static void VerifyAndFill(const DeviceBlock &block, Canaries *canaries,
                          Findings *findings) {
  Verify(block, canaries, CanaryOccasion::kFree, LastKernelLaunch(), findings);
  if (IsFilledWhenFreed(block))
    canaries->body_is_filled = PatternOf(block, *canaries).Fill(Body(block));
  else
    Erase(canaries);
}

void CheckCanariesAtFree(const DeviceBlock &block) {
  CheckAndReport(block.beg, DeviceOfCanaries(block.beg),
                 [&](Canaries *canaries, Findings *findings) {
                   VerifyAndFill(block, canaries, findings);
                 });
}

// A new use retires the canaries first, for which it needs the lock.
void CheckCanariesOfCachedBlock(uptr beg) {
  CheckCurrentBlock(beg, [](const DeviceBlock &block, Canaries *canaries,
                            Findings *findings) {
    if (block.state == DeviceBlock::kCached)
      VerifyAndFill(block, canaries, findings);
  });
}

void CheckCanariesIfStillHeld(uptr beg, CanaryOccasion occasion) {
  CheckCurrentBlock(beg, [&](const DeviceBlock &block, Canaries *canaries,
                             Findings *findings) {
    if (block.IsAllocated())
      Verify(block, canaries, occasion, /*finished_launch=*/0, findings);
  });
}

bool RetireCanaries(const DeviceBlock &block) {
  // A pool may have carved another block at the same address since `block` was
  // copied.
  const auto are_its_own = [&](const Canaries *canaries) {
    return canaries && canaries->real_end == block.RealEnd();
  };
  // Canaries that are being planted have no record yet, so the block tells the
  // device.
  const DeviceId device = DeviceOf(block);
  CheckAndReport(block.beg, device,
                 [&](Canaries *canaries, Findings *findings) {
                   if (are_its_own(canaries))
                     Verify(block, canaries, CanaryOccasion::kLeavingQuarantine,
                            /*finished_launch=*/0, findings);
                 });
  const ScopedSignalDeferral deferral;
  const Lock lock(&devices[device].mutex);
  if (Canaries *canaries = Find(block.beg, device); are_its_own(canaries))
    Erase(canaries);
  return !devices[device].copier.IsPending(block.RealBeg(), block.RealEnd());
}

void VerifyCanariesAfterKernel(u64 finished_launch) {
  VerifyAll(CanaryOccasion::kAfterKernel, finished_launch);
}

void FinishCanaries() {
  if (!atomic_load_relaxed(&verified_at_exit))
    VerifyAll(CanaryOccasion::kShutdown);
  StopCanaries();
  for (DeviceState &device : devices) device.copier.ReleaseBuffer();
}

void StopCanaries() { atomic_store_relaxed(&stopped, 1); }

static void ForgetRecordsOf(DeviceId device) {
  const TableLock lock(&table);
  table.EraseIf(
      [&](const Canaries *canaries) { return canaries->device == device; });
}

void ForgetCanaries() {
  const ScopedSignalDeferral deferral;
  for (uptr device = 0; device < kDeviceIdCount; device++) {
    const Lock lock(&devices[device].mutex);
    devices[device].copier.ForgetBuffer();
    if (device < GetAmdgpuTopology().gpu_count() || device == kHostDevice)
      ForgetRecordsOf(device);
  }
  atomic_store_relaxed(&stopped, 0);
}

void ForgetCanaryThreads() {
  for (DeviceState &device : devices) new (&device) DeviceState();
  atomic_store_relaxed(&pending_findings, 0);
}

}  // namespace __asan
