//===-- asan_kernel_mailbox.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes errors out of the mailbox: after synchronizing calls, at exit, and from
// a thread of its own for a program that makes no such call.
//
// The mailbox is our memory, pinned for each lifetime of the HSA runtime. So it
// can be read at any time, with no call into that runtime.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_mailbox.h"

#include "asan/core/asan_thread_context.h"
#include "asan/core/asan_turn.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_report.h"
#include "asan/report/asan_report_copy.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

static atomic_uintptr_t mailbox_address;
static atomic_uintptr_t address_on_gpus;
static atomic_uint32_t pin_count;
// The value of the mailbox's `published` counter before the mailbox was last
// emptied. While the two are equal, there is nothing to print.
static atomic_uint32_t handled;
static Turn emptying;

static KernelMailbox *GetMailbox() {
  return reinterpret_cast<KernelMailbox *>(
      atomic_load(&mailbox_address, memory_order_acquire));
}

template <class T>
static T Load(const T *shared) {
  return __atomic_load_n(shared, __ATOMIC_ACQUIRE);
}

static KernelErrorRecord *OldestReadyRecord(KernelMailbox *mailbox) {
  KernelErrorRecord *oldest = nullptr;
  for (KernelErrorRecord &record : mailbox->records)
    if (Load(&record.state) == KernelErrorRecord::kReady &&
        (!oldest || record.ticket < oldest->ticket))
      oldest = &record;
  return oldest;
}

// ForgetErrorSites leaves gaps in the hash table of records. A wave may then
// claim a gap for a site that already has a record further on, so a site can
// appear twice.
static bool WasReported(const KernelMailbox &mailbox, u64 site) {
  for (const KernelErrorRecord &record : mailbox.records)
    if (Load(&record.state) == KernelErrorRecord::kTaken && record.site == site)
      return true;
  return false;
}

static void ReportLostErrors(const KernelMailbox &mailbox) {
  static bool warned;
  const bool is_fatal = Load(&mailbox.lost_fatal);
  if (!is_fatal && (warned || !Load(&mailbox.lost_recoverable)))
    return;
  warned = true;
  CountError();
  Report(
      "%s: %s: kernels have errors at more than %u sites; the rest are not "
      "shown\n",
      is_fatal ? "ERROR" : "WARNING", SanitizerToolName,
      KernelMailbox::kRecords);
  if (is_fatal)
    Die();
}

static void EmptyMailbox(KernelMailbox *mailbox) {
  const u32 published = Load(&mailbox->published);
  while (KernelErrorRecord *record = OldestReadyRecord(mailbox)) {
    const KernelErrorRecord copy = *record;
    const BoundsDetails details = mailbox->details[record - mailbox->records];
    const KernelConflict conflict =
        mailbox->conflicts[record - mailbox->records];
    const UnwrittenRun unwritten =
        mailbox->unwritten[record - mailbox->records];
    const DispatchCopy launch =
        mailbox->dispatches[copy.ticket % KernelMailbox::kDispatches];
    const bool has_launch =
        launch.site == copy.site && launch.ticket == copy.ticket;
    const bool is_new = !WasReported(*mailbox, copy.site);
    __atomic_store_n(&record->state, KernelErrorRecord::kTaken,
                     __ATOMIC_RELAXED);
    if (is_new)
      ReportKernelErrorRecord(
          copy, details.site == copy.site ? &details : nullptr, conflict,
          unwritten, has_launch ? &launch : nullptr);
  }
  for (u32 cause = 0; cause < kUncheckedCauseCount; cause++)
    if (const u64 kernel = Load(&mailbox->unchecked_kernels[cause]))
      WarnOfUncheckedWorkgroups(static_cast<UncheckedCause>(cause), kernel);
  ReportLostErrors(*mailbox);
  atomic_store(&handled, published, memory_order_release);
}

void ReportPendingKernelErrors() {
  KernelMailbox *mailbox = GetMailbox();
  if (LIKELY(!mailbox || Load(&mailbox->published) ==
                             atomic_load(&handled, memory_order_acquire)))
    return;
  // A handler that called exit would lose an error that is taken from the
  // mailbox but not yet printed.
  const ScopedSignalDeferral deferral;
  // The caller must not go on, and perhaps exit, while another thread prints a
  // report. The program's error callback may make a synchronizing call, and so
  // get here again.
  if (!emptying.Take("kernel report"))
    return;
  EmptyMailbox(mailbox);
  emptying.End();
}

static void *Watch(void *) {
  constexpr u64 kPeriodMicroseconds = 20000;
  for (;;) {
    internal_usleep(kPeriodMicroseconds);
    ReportPendingKernelErrors();
  }
}

KernelMailbox *GetOrCreateMailbox() {
  if (KernelMailbox *mailbox = GetMailbox())
    return mailbox;
  void *fresh = MmapOrDie(sizeof(KernelMailbox), "kernel mailbox");
  uptr none = 0;
  if (atomic_compare_exchange_strong(&mailbox_address, &none,
                                     reinterpret_cast<uptr>(fresh),
                                     memory_order_acq_rel)) {
    internal_start_thread(Watch, nullptr);
    Atexit(ReportPendingKernelErrors);
  } else {
    UnmapOrDie(fresh, sizeof(KernelMailbox));
  }
  return GetMailbox();
}

static HsaStatus TakeIfFineGrained(HsaHandle pool, void *result) {
  u32 pool_flags = 0;
  if (!real::hsa_amd_memory_pool_get_info(pool, kHsaPoolGlobalFlags,
                                          &pool_flags) &&
      (pool_flags & kHsaPoolIsFineGrained) &&
      !*static_cast<HsaHandle *>(result))
    *static_cast<HsaHandle *>(result) = pool;
  return kHsaSuccess;
}

static HsaHandle FindFineGrainedHostPool() {
  HsaHandle pool = 0;
  real::hsa_iterate_agents(
      [](HsaHandle agent, void *result) {
        if (GetAmdgpuTopology().DeviceOfAgent(agent) == kHostDevice)
          real::hsa_amd_agent_iterate_memory_pools(agent, TakeIfFineGrained,
                                                   result);
        return kHsaSuccess;
      },
      &pool);
  return pool;
}

uptr OpenKernelMailbox() {
  if (const uptr address = atomic_load(&address_on_gpus, memory_order_acquire))
    return address;
  // Threads that race here each pin the mailbox. The runtime counts the pins.
  KernelMailbox *mailbox = GetOrCreateMailbox();
  void *on_gpus = nullptr;
  const HsaHandle pool = FindFineGrainedHostPool();
  if (pool &&
      real::hsa_amd_memory_lock_to_pool(mailbox, sizeof(*mailbox), nullptr, 0,
                                        pool, 0, &on_gpus) == kHsaSuccess) {
    atomic_fetch_add(&pin_count, 1, memory_order_relaxed);
  } else {
    // With XNACK, kernels can reach the unpinned mailbox as they reach the
    // shadow, at the cost of page faults.
    VReport(1, "%s: amdgpu: cannot pin the kernel mailbox\n",
            SanitizerToolName);
    on_gpus = XnackIsOn() ? mailbox : nullptr;
  }
  atomic_store(&address_on_gpus, reinterpret_cast<uptr>(on_gpus),
               memory_order_release);
  return reinterpret_cast<uptr>(on_gpus);
}

void CloseKernelMailbox() {
  ReportPendingKernelErrors();
  for (u32 n = atomic_exchange(&pin_count, 0, memory_order_relaxed); n; n--)
    real::hsa_amd_memory_unlock(GetMailbox());
}

void ForgetKernelMailboxPin() {
  atomic_store_relaxed(&address_on_gpus, 0);
  atomic_store_relaxed(&pin_count, 0);
}

void ForgetKernelMailboxInChild() {
  atomic_store_relaxed(&mailbox_address, 0);
  atomic_store_relaxed(&handled, 0);
  emptying.End();
}

bool FindNotedAccess(uptr page, NotedAccess *found) {
  const KernelMailbox *mailbox = GetMailbox();
  if (!mailbox)
    return false;
  const uptr page_end = page + GetPageSizeCached();
  found->address = found->size = 0;
  // Prefer an access that starts in the page to a long one that only reaches
  // it.
  for (const NotedAccess &note : mailbox->notes)
    if (note.size && note.address < page_end &&
        (note.address >= page || note.size > page - note.address) &&
        note.address >= found->address)
      *found = note;
  return found->size;
}

void ForgetErrorSites(uptr beg, uptr size) {
  KernelMailbox *mailbox = GetMailbox();
  if (!mailbox || !Load(&mailbox->published))
    return;
  for (KernelErrorRecord &record : mailbox->records) {
    if (Load(&record.state) != KernelErrorRecord::kTaken ||
        record.site - beg >= size)
      continue;
    __atomic_store_n(&record.state, KernelErrorRecord::kEmpty,
                     __ATOMIC_RELAXED);
    __atomic_store_n(&record.site, 0, __ATOMIC_RELEASE);
  }
}

}  // namespace __asan
