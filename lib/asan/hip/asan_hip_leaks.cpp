//===-- asan_hip_leaks.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements detect_device_leaks: keeps a table of the application's HIP
// allocations, and at exit reports those that were never freed, along with the
// live pieces of the program's pools.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_leaks.h"

#include "asan/asan_descriptions.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_table.h"
#include "asan/report/asan_report_copy.h"
#include "lsan/lsan_common.h"

namespace __asan {

using Allocation = CountedHipFree::Record;

static RecordTable<Allocation> allocations;

static void Store(const Allocation &allocation) {
  const TableLock lock(&allocations);
  *allocations.FindOrAdd(allocation.key) = allocation;
}

void NoteHipAllocation(const void *key, uptr size, ThreadAndStack allocation,
                       HipStream stream) {
  if (!flags()->detect_device_leaks || __lsan::DisabledInThisThread())
    return;
  const int device = stream ? DeviceOfStream(stream) : CurrentHipDevice();
  Store({reinterpret_cast<uptr>(key), size, allocation.stack_id, device});
}

void NoteHipFree(const void *key) { CountedHipFree().Begin(key); }

void CountedHipFree::Begin(const void *key) {
  if (allocations.IsEmpty())
    return;
  const TableLock lock(&allocations);
  if (Allocation *allocation = allocations.Find(key)) {
    record_ = *allocation;
    allocations.Erase(allocation);
  }
}

void CountedHipFree::Undo() const {
  if (record_.key)
    Store(record_);
}

void NoteHipDeviceReset(int device) {
  const TableLock lock(&allocations);
  allocations.EraseIf([&](const Allocation *allocation) {
    return allocation->device == device;
  });
}

static bool PrintLeaks() {
  __lsan::LeakedChunks leaks;
  {
    const TableLock lock(&allocations);
    allocations.ForEach([&](const Allocation *leak) {
      leaks.push_back(
          {leak->key, leak->stack_id, leak->size, __lsan::kDirectlyLeaked});
    });
  }
  InternalMmapVector<DeviceBlock> pieces;
  ListLeakedPieces(&pieces);
  for (const DeviceBlock &piece : pieces)
    leaks.push_back({piece.beg, GetDeviceChunkStart(piece).stack_id, piece.size,
                     __lsan::kDirectlyLeaked});
  __lsan::LeakReport report;
  report.AddLeakedChunks(leaks);
  // LeakSanitizer reads its suppressions only if it is on.
  if (common_flags()->detect_leaks)
    report.ApplySuppressions();
  if (!report.UnsuppressedLeakCount())
    return false;
  CountError();
  Decorator d;
  Printf(
      "\n=================================================================\n");
  Printf("%s", d.Error());
  Report("ERROR: LeakSanitizer: detected memory leaks\n");
  Printf(
      "%sThe application allocated these through HIP%s and never freed them.\n",
      d.Default(), pieces.empty() ? "" : " or from its pools");
  report.ReportTopLeaks(__lsan::flags()->max_leaks);
  report.PrintSummary();
  return true;
}

static void CheckHipLeaks() {
  // A forked child has none of its parent's device memory.
  if (AmdgpuMemFuncs::State() == AmdgpuRuntimeState::kForked || !PrintLeaks() ||
      !common_flags()->exitcode)
    return;
  // Die() would skip the host's leak check, which comes later, so run it here.
  if (common_flags()->detect_leaks && common_flags()->leak_check_at_exit)
    __lsan::DoRecoverableLeakCheckVoid();
  Die();
}

// Registered this early, the check runs after the program's destructors.
void InitializeHipLeakCheck() {
  if (flags()->detect_device_leaks)
    Atexit(CheckHipLeaks);
}

}  // namespace __asan
