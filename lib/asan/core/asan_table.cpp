//===-- asan_table.cpp ----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements the tables' locks, and makes them safe across fork. Taking every
// table's lock before fork would need a list of the tables and an order.
// Instead, fork waits until no other thread holds any of the locks.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_table.h"

#include "asan/core/asan_thread_context.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

static atomic_uint32_t threads_in_tables;
static atomic_uint8_t is_closed;

static void EnterTables() {
  for (;;) {
    // Count this thread before reading the state, so that a fork either sees
    // the thread or is seen by it.
    atomic_fetch_add(&threads_in_tables, 1, memory_order_seq_cst);
    if (LIKELY(!atomic_load(&is_closed, memory_order_seq_cst)))
      return;
    atomic_fetch_sub(&threads_in_tables, 1, memory_order_relaxed);
    while (atomic_load_relaxed(&is_closed)) internal_sched_yield();
  }
}

void TableMutex::Lock() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  SignalDeferral::Begin();
  if (!ThisThread().locked_tables++)
    EnterTables();
  mutex_.Lock();
}

void TableMutex::Unlock() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  mutex_.Unlock();
  if (!--ThisThread().locked_tables)
    atomic_fetch_sub(&threads_in_tables, 1, memory_order_release);
  SignalDeferral::End();
}

// A signal handler may fork while its own thread has a table locked.
static u32 OwnCount() { return ThisThread().locked_tables ? 1 : 0; }

void CloseTablesForFork() {
  SignalDeferral::Begin();
  while (atomic_exchange(&is_closed, 1, memory_order_seq_cst))
    internal_sched_yield();
  while (atomic_load(&threads_in_tables, memory_order_seq_cst) > OwnCount())
    internal_sched_yield();
}

void OpenTablesAfterFork(bool fork_child) {
  if (fork_child)
    atomic_store_relaxed(&threads_in_tables, OwnCount());
  atomic_store(&is_closed, 0, memory_order_release);
  SignalDeferral::End();
}

}  // namespace __asan
