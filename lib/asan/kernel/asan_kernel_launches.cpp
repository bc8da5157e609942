//===-- asan_kernel_launches.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the application's latest kernel launches in a ring buffer, so that a
// report can show where a kernel was launched.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_launches.h"

#include "asan/asan_stack.h"
#include "asan/core/asan_stream_id.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_thread_context.h"
#include "asan/core/asan_unwind.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

namespace {

struct LogEntry {
  KernelLaunch launch;
  bool failed;
  u32 tid;
  // The packets that the launch wrote, in the last queue that it wrote to.
  uptr ring_beg, ring_end;
  u64 first_packet, end_packet;
  u32 frame_count;
  uptr frames[30];

  bool Ran() const { return !failed && !launch.captured; }
};

}  // namespace

static TableMutex log_mutex;
static LogEntry entries[kKernelLaunchLogSize] SANITIZER_GUARDED_BY(log_mutex);
static atomic_uint64_t last_sequence;  // Changes under the lock.

static LogEntry *FindEntry(u64 sequence) SANITIZER_REQUIRES(log_mutex) {
  LogEntry &entry = entries[sequence % kKernelLaunchLogSize];
  return entry.launch.sequence == sequence ? &entry : nullptr;
}

void LogLaunch(KernelLaunch *launch, uptr pc, uptr bp) {
  constexpr u32 kMostFrames = sizeof(LogEntry::frames) / sizeof(uptr);
  UNINITIALIZED BufferedStackTrace stack;
  UnwindByTables(pc, bp, Min(RecordedStackDepth(), kMostFrames), &stack);
  const u32 tid = GetCurrentTidOrInvalid();

  const TableLock lock(&log_mutex);
  launch->sequence = atomic_load_relaxed(&last_sequence) + 1;
  LogEntry &entry = entries[launch->sequence % kKernelLaunchLogSize];
  entry.launch = *launch;
  entry.failed = false;
  entry.tid = tid;
  entry.ring_beg = entry.ring_end = 0;
  entry.frame_count = stack.size;
  for (u32 i = 0; i < stack.size; i++) entry.frames[i] = stack.trace[i];
  atomic_store_relaxed(&last_sequence, launch->sequence);
  // The ring does not fit in the CPU's fastest caches, so fetch the entry of
  // the next launch ahead of time.
  __builtin_prefetch(&entries[(launch->sequence + 1) % kKernelLaunchLogSize],
                     /*rw=*/1);
  // Only the reports of instrumented kernels identify a packet, so packets are
  // not recorded for other programs.
  ThisThread().launch_in_progress =
      HasInstrumentedKernels() ? launch->sequence : 0;
}

void LogEndOfLaunch(const KernelLaunch &launch, bool failed) {
  ThisThread().launch_in_progress = 0;
  if (LIKELY(!failed))
    return;
  const TableLock lock(&log_mutex);
  if (LogEntry *entry = FindEntry(launch.sequence))
    entry->failed = true;
}

void NoteQueuePacket(uptr ring_beg, uptr ring_end, u64 index, u64 count) {
  const u64 sequence = ThisThread().launch_in_progress;
  if (!sequence)
    return;
  const TableLock lock(&log_mutex);
  LogEntry *entry = FindEntry(sequence);
  if (!entry)
    return;
  if (entry->ring_beg != ring_beg)
    entry->first_packet = index;
  entry->ring_beg = ring_beg;
  entry->ring_end = ring_end;
  entry->end_packet = index + count;
}

u64 LastKernelLaunch() { return atomic_load_relaxed(&last_sequence); }

// The newest entry in (after, before) that `wanted` accepts.
template <class Predicate>
static const LogEntry *FindNewest(u64 after, u64 before, Predicate wanted)
    SANITIZER_REQUIRES(log_mutex) {
  for (u64 sequence = before - 1; sequence > after; sequence--) {
    const LogEntry *entry = FindEntry(sequence);
    if (!entry || wanted(*entry))
      return entry;
  }
  return nullptr;
}

static void Add(const LogEntry &entry, LaunchFacts::Role role,
                LaunchList *list) {
  const u32 stack_id =
      StackDepotPut(StackTrace(entry.frames, entry.frame_count));
  list->launches[list->count++] = {
      role,
      entry.launch.kernel,
      entry.launch.sequence,
      entry.launch.device,
      {entry.tid, stack_id},
      IdentifyStream(entry.launch.stream, entry.launch.device, entry.tid)};
}

void ListLaunchesSince(u64 sequence, uptr limit, LaunchList *list) {
  CHECK_LE(limit, LaunchList::kCapacity);
  const TableLock lock(&log_mutex);
  u64 before = LastKernelLaunch() + 1;
  while (list->count < limit) {
    const LogEntry *entry =
        FindNewest(sequence, before, [](const LogEntry &e) { return e.Ran(); });
    if (!entry)
      break;
    Add(*entry, LaunchFacts::kSuspect, list);
    before = entry->launch.sequence;
  }
  // Launches that have left the log may have run.
  while (--before > sequence) {
    const LogEntry *entry = FindEntry(before);
    if (!entry) {
      list->omitted += before - sequence;
      return;
    }
    list->omitted += entry->Ran();
  }
}

void FindLaunchOfDispatch(const char *kernel, uptr packet, u64 packet_index,
                          LaunchList *list) {
  const auto is_of_kernel = [&](const LogEntry &e) {
    return !e.failed && e.launch.kernel == kernel;
  };
  const auto made_packet = [&](const LogEntry &e) {
    return e.ring_beg <= packet && packet < e.ring_end &&
           e.first_packet <= packet_index && packet_index < e.end_packet &&
           (!e.launch.kernel || is_of_kernel(e));
  };
  const TableLock lock(&log_mutex);
  const u64 end = LastKernelLaunch() + 1;
  if (const LogEntry *exact = FindNewest(0, end, made_packet))
    Add(*exact, LaunchFacts::kDispatch, list);
  else if (const LogEntry *last = FindNewest(0, end, is_of_kernel))
    Add(*last,
        last->launch.captured ? LaunchFacts::kLastCaptureOfName
                              : LaunchFacts::kLastLaunchOfName,
        list);
}

LaunchedKernels::LaunchedKernels(u64 sequence) {
  const TableLock lock(&log_mutex);
  for (u64 next = LastKernelLaunch(); next > sequence; next--) {
    const LogEntry *entry = FindEntry(next);
    if (!entry) {
      complete = false;
      // The launches that have left the log are known to be left out only if
      // skip_launches covers them all.
      has_others |= next > static_cast<u64>(flags()->skip_launches);
      return;
    }
    if (!entry->Ran())
      continue;
    (entry->launch.is_left_out ? has_left_out : has_others) = true;
    const char *kernel = entry->launch.kernel;
    complete &= kernel != nullptr;
    bool is_new = kernel;
    for (const char *name : names) is_new &= name != kernel;
    if (is_new)
      names.push_back(kernel);
  }
}

}  // namespace __asan
