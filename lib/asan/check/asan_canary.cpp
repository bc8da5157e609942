//===-- asan_canary.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides which blocks have canaries, and when they are verified.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary.h"

#include "asan/check/asan_canary_device.h"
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
#include "sanitizer_common/sanitizer_elf_module.h"
#include "sanitizer_common/sanitizer_flag_parser.h"
#include "sanitizer_common/sanitizer_placement_new.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

namespace {

enum class Mode : u8 { kNever, kAuto, kAlways };

struct DeviceState {
  // Guards the canaries of the device's blocks. While it is held, no block with
  // canaries goes back to the runtime. Its holder may wait for a job, for a
  // bounded time, but must not call a runtime or print an error report.
  Mutex mutex{MutexUnchecked};
  DeviceCanaries canaries = {};
};

}  // namespace

static Mode mode;
static bool plants_for_host_code;
static atomic_uint8_t saw_unchecked_kernel;
static atomic_uint8_t saw_unseen_writer;
static atomic_uint8_t stopped;
static atomic_uint8_t exit_check_registered;
static atomic_uint8_t verified_at_exit;
// The number of changed canaries that were found but not yet reported.
static atomic_uint32_t pending_findings;

static DeviceState devices[kDeviceIdCount];
// The records of all canaries. The table's own lock is held only briefly, so
// that fork need not wait.
static RecordTable<Canaries> table;
static atomic_uint64_t last_serial;

// kUnknownDevice has no canary kernel, so its blocks are reached only through
// copies.
template <class Visitor>
static void ForEachDevice(Visitor visit) {
  for (uptr gpu = 0; gpu < GetAmdgpuTopology().gpu_count(); gpu++) visit(gpu);
  visit(kHostDevice);
  visit(kUnknownDevice);
}

// Returns the device whose lock and worker serve the block. For a block in the
// heap of one of HIP's pools, only the runtime knows which GPU owns it.
static DeviceId DeviceOf(const DeviceBlock &block) {
  if (CpuCanReach(block))
    return kHostDevice;
  if (block.source.device != kUnknownDevice)
    return block.source.device;
  HsaPointerOwner owner = {};
  owner.info.size = sizeof(owner);
  if (real::hsa_amd_pointer_info(reinterpret_cast<void *>(block.beg),
                                 &owner.info, nullptr, nullptr, nullptr))
    return kUnknownDevice;
  const DeviceId device = GetAmdgpuTopology().DeviceOfAgent(owner.agent);
  return device == kHostDevice ? kUnknownDevice : device;
}

// Runs `use` under the device's lock. Does nothing once the runtime is shutting
// down or canaries have been stopped, as after a GPU fault.
template <class Use>
static void WithDevice(DeviceId device, Use use) {
  const ScopedHsaCall call(HsaFunction::hsa_memory_copy);
  if (!call.admitted() || !DeviceChecksAreOn() || atomic_load_relaxed(&stopped))
    return;
  const ScopedSignalDeferral deferral;
  if (device != kHostDevice)
    devices[device].canaries.worker().Prepare(device);
  const Lock lock(&devices[device].mutex);
  use(devices[device].canaries);
}

// Returns false if the block has no canaries.
static bool FindDeviceOfCanaries(uptr beg, DeviceId *device) {
  const TableLock lock(&table);
  const Canaries *record = table.Find(beg);
  if (record)
    *device = record->device;
  return record;
}

// Needs the device's lock.
static Canaries *Find(uptr beg, DeviceId device) {
  const TableLock lock(&table);
  Canaries *record = table.Find(beg);
  return record && record->device == device ? record : nullptr;
}

// Needs the device's lock.
static void Erase(Canaries *record) {
  devices[record->device].canaries.Remove(record);
  const TableLock lock(&table);
  table.Erase(record);
}

// Lets `check` look at the canaries of the block at `beg`, if it has any, and
// then reports what it has found.
template <class Check>
static void CheckAndReport(uptr beg, Check check) {
  DeviceId device;
  if (!FindDeviceOfCanaries(beg, &device))
    return;
  // A change is undone once it is found, so a handler that called exit before
  // the report would lose it.
  const ScopedSignalDeferral deferral;
  CanaryFindings findings;
  WithDevice(device, [&](DeviceCanaries &canaries) {
    if (Canaries *record = Find(beg, device))
      check(canaries, record, &findings);
    if (findings.count)
      atomic_fetch_add(&pending_findings, findings.count, memory_order_relaxed);
  });
  for (uptr i = 0; i < findings.count; i++) {
    ReportChangedCanary(findings.changes[i]);
    atomic_fetch_sub(&pending_findings, 1, memory_order_release);
    FutexWake(&pending_findings, 1);
  }
}

// The same, but also looks the block up under the device's lock, and passes its
// current state to `check`.
template <class Check>
static void CheckCurrentBlock(uptr beg, Check check) {
  CheckAndReport(beg, [&](DeviceCanaries &canaries, Canaries *record,
                          CanaryFindings *findings) {
    DeviceBlock block;
    if (GetDeviceAllocator().Find(beg, &block) && block.beg == beg)
      check(canaries, block, record, findings);
  });
}

static bool HasRecords(DeviceId device) {
  const ScopedSignalDeferral deferral;
  const Lock lock(&devices[device].mutex);
  return !devices[device].canaries.IsEmpty();
}

static void VerifyAll(CanaryOccasion occasion, u64 finished_launch = 0) {
  InternalMmapVector<uptr> suspects;
  ForEachDevice([&](DeviceId device) {
    if (HasRecords(device))
      WithDevice(device, [&](DeviceCanaries &canaries) {
        canaries.CompareAll(&suspects, finished_launch);
      });
  });
  Sort(suspects.data(), suspects.size());
  // A block that has been released is verified by whoever releases it.
  for (const uptr beg : suspects)
    CheckCurrentBlock(beg, [&](DeviceCanaries &canaries,
                               const DeviceBlock &block, Canaries *record,
                               CanaryFindings *findings) {
      if (!(block.flags & DeviceBlock::kWatched))
        return;
      canaries.FindDamage(block, record, occasion, findings);
      if (record->is_known_intact)
        record->innocent_launch = Max(record->innocent_launch, finished_launch);
    });
}

static void VerifyAtExit() {
  if (!atomic_load_relaxed(&stopped))
    AwaitRunningKernels();
  VerifyAll(CanaryOccasion::kExit);
  atomic_store_relaxed(&verified_at_exit, 1);
  // The process must not exit with success while another thread is about to
  // report a changed canary.
  while (const u32 pending = atomic_load_relaxed(&pending_findings))
    if (!WaitForChange(&pending_findings, pending))
      break;
}

static bool ExecutableIsInstrumented() {
  return ElfModule::FindIf([](const ElfModule &module) {
    return !module.path()[0] &&
           (module.Imports("__asan_init") || module.FindExport("__asan_init"));
  });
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
  // Instrumented host code is checked through the shadow, and needs no
  // canaries.
  plants_for_host_code = mode == Mode::kAlways || !ExecutableIsInstrumented();
  // Copies that are not checked may write anywhere.
  if (!flags()->check_hip_calls)
    ExposeCanariesFromNowOn();
}

bool CanariesAreForced() { return mode == Mode::kAlways; }

// The memory around an imported or mapped block is not ours, so we must not
// write canaries there.
static bool CanHaveCanaries(const DeviceBlock &block) {
  return block.IsAllocated() && !block.IsFreed() &&
         !(block.flags & DeviceBlock::kWatched) &&
         (IsPaddedThroughHip(block) ||
          (block.source.device != kUnknownDevice && !block.IsAdopted()));
}

// Marks the block kWatched and adds its record, both under the table's lock, so
// that a thread that sees the flag also finds the record. Returns null if the
// block is to have no canaries. Needs the device's lock.
static Canaries *AddRecord(uptr beg, DeviceId device, DeviceBlock *block) {
  const TableLock lock(&table);
  if (table.Find(beg) || !WatchBlock(beg, CanHaveCanaries, block))
    return nullptr;
  Canaries *record = table.FindOrAdd(beg);
  record->real_end = block->RealEnd();
  record->real_size = block->RealSize();
  record->serial = atomic_fetch_add(&last_serial, 1, memory_order_relaxed) + 1;
  record->innocent_launch = LastKernelLaunch();
  record->device = device;
  record->is_known_intact = true;
  return record;
}

// An earlier block at this address may have been released without our noticing,
// and left its record behind.
static void DropStaleRecord(uptr beg) {
  DeviceId device;
  if (LIKELY(!FindDeviceOfCanaries(beg, &device)))
    return;
  WithDevice(device, [&](DeviceCanaries &) {
    Canaries *record = Find(beg, device);
    DeviceBlock block;
    if (record && GetDeviceAllocator().Find(beg, &block) &&
        !(block.flags & DeviceBlock::kWatched))
      Erase(record);
  });
}

static Planting PlantingOf(const DeviceBlock &block) {
  return plants_for_host_code && CpuCanReach(block) ? Planting::kAtOnce
                                                    : Planting::kWhenExposed;
}

static void Watch(uptr beg, bool is_deferred) {
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(beg, &block) || !CanHaveCanaries(block))
    return;
  // We see neither the launches nor the waits of a program that uses HSA.
  if (!IsApplicationHipBlock(block))
    ExposeCanariesFromNowOn();
  DropStaleRecord(beg);
  const DeviceId device = DeviceOf(block);
  WithDevice(device, [&](DeviceCanaries &canaries) {
    if (Canaries *record = AddRecord(beg, device, &block))
      canaries.Add(block, record,
                   is_deferred ? Planting::kByPlantDue : PlantingOf(block));
  });
  // Register the exit handler this late, so that it runs before the destructors
  // of ROCm's own objects.
  if (UNLIKELY(!atomic_load_relaxed(&exit_check_registered)) &&
      !atomic_exchange(&exit_check_registered, 1, memory_order_relaxed))
    Atexit(VerifyAtExit);
}

void PlantCanaries(const void *ptr) {
  if (mode == Mode::kAlways ||
      (mode == Mode::kAuto &&
       (atomic_load(&saw_unchecked_kernel, memory_order_seq_cst) ||
        !KernelsAreChecked())))
    Watch(reinterpret_cast<uptr>(ptr), /*is_deferred=*/false);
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
  for (const uptr beg : begs) Watch(beg, /*is_deferred=*/true);
  PlantDueCanaries();
}

void PlantDueCanaries() {
  ForEachDevice([](DeviceId device) {
    if (devices[device].canaries.MayHaveDue())
      WithDevice(device, [](DeviceCanaries &canaries) { canaries.PlantDue(); });
  });
}

void ExposeCanariesFromNowOn() {
  if (!atomic_load(&saw_unseen_writer, memory_order_acquire)) {
    NoteUnseenWork();
    atomic_store(&saw_unseen_writer, 1, memory_order_release);
  }
  PlantDueCanaries();
}

void SetWorkAwaitedByFree(uptr beg, WorkMark mark) {
  const TableLock lock(&table);
  if (Canaries *record = table.Find(beg))
    record->awaited_by_free = mark;
}

static WorkMark TakeWorkAwaitedByFree(uptr beg) {
  const TableLock lock(&table);
  Canaries *record = table.Find(beg);
  if (!record)
    return WorkMark::kNone;
  const WorkMark mark = record->awaited_by_free;
  record->awaited_by_free = WorkMark::kNone;
  return mark;
}

static void StopWatching(Canaries *record) {
  const uptr beg = record->key;
  // Erase the record first. Once the block is not kWatched, its addresses may
  // be reused.
  Erase(record);
  UnwatchFreedBlock(beg);
}

static void EndUse(DeviceCanaries &canaries, const DeviceBlock &block,
                   Canaries *record, Canaries::Stage stage,
                   CanaryFindings *findings) {
  if (IsFilledWhenFreed(block)) {
    canaries.VerifyAndFill(block, record, stage, PlantingOf(block), findings);
    if (stage == Canaries::kQuarantined)
      canaries.EndLeaving(StopWatching);
    return;
  }
  canaries.Verify(block, record, CanaryOccasion::kFree, findings);
  Erase(record);
}

void CheckCanariesAtFree(const DeviceBlock &block) {
  NoteDeviceIsDone(HipDeviceOf(block), TakeWorkAwaitedByFree(block.beg));
  CheckAndReport(block.beg, [&](DeviceCanaries &canaries, Canaries *record,
                                CanaryFindings *findings) {
    EndUse(canaries, block, record, Canaries::kQuarantined, findings);
  });
}

// The block cannot be reused during the check, because a new use first retires
// the canaries, which needs the device's lock.
void CheckCanariesOfCachedBlock(uptr beg) {
  CheckCurrentBlock(beg, [](DeviceCanaries &canaries, const DeviceBlock &block,
                            Canaries *record, CanaryFindings *findings) {
    if (block.state == DeviceBlock::kCached)
      EndUse(canaries, block, record, Canaries::kCachedByPool, findings);
    else if (block.state == DeviceBlock::kQuarantined &&
             record->stage != Canaries::kQuarantined)
      EndUse(canaries, block, record, Canaries::kQuarantined, findings);
  });
}

void CheckCanariesIfStillHeld(uptr beg, CanaryOccasion occasion) {
  // Most blocks are no longer allocated by now, so test that before taking the
  // canaries' locks.
  if (DeviceBlock now;
      !GetDeviceAllocator().Find(beg, &now) || !now.IsAllocated())
    return;
  CheckCurrentBlock(beg, [&](DeviceCanaries &canaries, const DeviceBlock &block,
                             Canaries *record, CanaryFindings *findings) {
    if (block.IsAllocated())
      canaries.Verify(block, record, occasion, findings);
  });
}

bool RetireCanaries(const DeviceBlock &block) {
  // A pool may have carved another block at the same address since `block` was
  // copied.
  const auto is_its_own = [&](const Canaries *record) {
    return record && record->real_end == block.RealEnd();
  };
  CheckAndReport(block.beg, [&](DeviceCanaries &canaries, Canaries *record,
                                CanaryFindings *findings) {
    if (is_its_own(record))
      canaries.Verify(block, record, CanaryOccasion::kLeavingQuarantine,
                      findings);
  });
  // A job that has timed out may still touch the block, even if its record is
  // gone.
  DeviceId device = block.source.device;
  FindDeviceOfCanaries(block.beg, &device);
  const ScopedSignalDeferral deferral;
  const Lock lock(&devices[device].mutex);
  if (Canaries *record = Find(block.beg, device); is_its_own(record))
    Erase(record);
  return !devices[device].canaries.worker().IsPending(block.RealBeg(),
                                                      block.RealEnd());
}

void VerifyCanariesAfterKernel(u64 finished_launch) {
  VerifyAll(CanaryOccasion::kAfterKernel, finished_launch);
}

void FinishCanaries() {
  if (!atomic_load_relaxed(&verified_at_exit))
    VerifyAll(CanaryOccasion::kShutdown);
  StopCanaries();
  for (DeviceState &device : devices) device.canaries.worker().Release();
}

void StopCanaries() { atomic_store_relaxed(&stopped, 1); }

void ForgetCanaries() {
  const ScopedSignalDeferral deferral;
  ForEachDevice([](DeviceId device) {
    const Lock device_lock(&devices[device].mutex);
    devices[device].canaries.worker().Forget();
    devices[device].canaries.RemoveAll();
    const TableLock lock(&table);
    table.EraseIf(
        [&](const Canaries *record) { return record->device == device; });
  });
  atomic_store_relaxed(&stopped, 0);
}

void ForgetCanaryThreads() {
  for (DeviceState &device : devices) new (&device) DeviceState();
  atomic_store_relaxed(&pending_findings, 0);
}

}  // namespace __asan
