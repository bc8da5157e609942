//===-- asan_registrations.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parts of the host's heap that hipHostRegister has pinned. Freeing one
// leaves HIP with a mapping of addresses that will get a new use.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_registrations.h"

#include "asan/asan_mapping.h"
#include "asan/asan_stack.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_table.h"
#include "asan/report/asan_warning.h"

namespace __asan {

static RecordTable<Registration> registrations;

// Counts the registrations by a hash of their block, so that threads which
// free other blocks do not contend for the table's lock.
static constexpr uptr kFilterBits = 14;
static atomic_uint32_t filter[1 << kFilterBits];

static atomic_uint32_t *CounterOf(uptr block) {
  return &filter[(block * 0x9e3779b97f4a7c15) >> (64 - kFilterBits)];
}

static void Erase(Registration *record) SANITIZER_REQUIRES(registrations) {
  atomic_fetch_sub(CounterOf(record->block), 1, memory_order_relaxed);
  registrations.Erase(record);
  atomic_store_relaxed(&host_heap_has_registrations, !registrations.IsEmpty());
}

void RestoreRegistration(const Registration &taken) {
  const TableLock lock(&registrations);
  if (Registration *old = registrations.Find(taken.key))
    Erase(old);
  *registrations.FindOrAdd(taken.key) = taken;
  atomic_fetch_add(CounterOf(taken.block), 1, memory_order_relaxed);
  atomic_store_relaxed(&host_heap_has_registrations, 1);
}

// Whether the range was registered for this heap block. Programs often round a
// range to whole pages. It then also covers less than a page of each
// neighbouring block, and the program may free those blocks.
static bool IsMeantFor(const AsanChunkView &chunk, uptr beg, uptr end) {
  const uptr page = GetPageSizeCached();
  if (chunk.Beg() <= beg && end <= chunk.End())
    return true;
  return beg >= RoundDownTo(chunk.Beg(), page) &&
         Max(beg, chunk.Beg()) + page <= Min(end, chunk.End());
}

void AddRegistration(uptr beg, uptr size, int hip_device,
                     ThreadAndStack origin) {
  const uptr middle = beg + size / 2;
  if (!size || !AddrIsInMem(middle))
    return;
  const AsanChunkView chunk = FindHeapChunkByAddress(middle);
  if (chunk.IsValid() && chunk.IsAllocated() &&
      !IsDeviceAllocType(chunk.GetAllocType()) &&
      IsMeantFor(chunk, beg, beg + size))
    RestoreRegistration({beg, size, chunk.Beg(), hip_device, origin});
}

bool TakeRegistration(uptr addr, Registration *taken) {
  const TableLock lock(&registrations);
  Registration *record = registrations.Floor(addr);
  if (!record || addr - record->key >= record->size)
    return false;
  *taken = *record;
  Erase(record);
  return true;
}

// Visits the records that begin in [beg, end), from the last one down. `visit`
// may erase its record.
template <class Visitor>
static void ForEachIn(uptr beg, uptr end, Visitor visit)
    SANITIZER_REQUIRES(registrations) {
  while (Registration *record = registrations.Floor(end - 1)) {
    if (record->key < beg)
      return;
    end = record->key;
    visit(record);
  }
}

void ForgetRegistrationsOfDevice(int hip_device) {
  const TableLock lock(&registrations);
  ForEachIn(0, ~uptr{0},
            [&](Registration *record) SANITIZER_REQUIRES(registrations) {
              if (record->hip_device == hip_device)
                Erase(record);
            });
}

void ForgetRegistrations() {
  const TableLock lock(&registrations);
  ForEachIn(0, ~uptr{0}, Erase);
}

// Removes all registrations of the block, and copies the lowest into `first`.
static bool TakeRegistrationsOf(uptr block, uptr size, Registration *first) {
  bool found = false;
  const TableLock lock(&registrations);
  ForEachIn(RoundDownTo(block, GetPageSizeCached()), block + size,
            [&](Registration *record) SANITIZER_REQUIRES(registrations) {
              if (record->block != block)
                return;
              *first = *record;
              found = true;
              Erase(record);
            });
  return found;
}

void WarnIfStillRegistered(uptr beg, uptr size, const StackTrace *stack) {
  Registration first;
  if (LIKELY(!atomic_load_relaxed(CounterOf(beg))) ||
      !TakeRegistrationsOf(beg, size, &first))
    return;
  // The free's own stack may be truncated or come from the fast unwinder, so it
  // is unwound again.
  BufferedStackTrace whole;
  whole.Unwind(stack->size ? stack->trace[0] : StackTrace::GetCurrentPc(),
               GET_CURRENT_FRAME(), nullptr, /*request_fast=*/false);
  const Warning warning = {
      nullptr, {{"freed", RecordStack(whole)}, {"registered", first.origin}}};
  if (!IsNewWarning(warning))
    return;
  InternalScopedString headline;
  headline.AppendF(
      "the %zu-byte region at %p is freed while %zu bytes at %p are still "
      "registered. Call hipHostUnregister first.",
      size, reinterpret_cast<void *>(beg), first.size,
      reinterpret_cast<void *>(first.key));
  PrintWarning(warning, headline);
}

}  // namespace __asan
