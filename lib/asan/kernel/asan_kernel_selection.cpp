//===-- asan_kernel_selection.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements skip_launches. Skipped launches may still be queued when the first
// checked launch is made. So that launch stores each queue's write index in the
// mailbox, and a wave that finds an error compares the index of its own packet
// with the stored one.
//
//===----------------------------------------------------------------------===//
#include "asan/kernel/asan_kernel_selection.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_table.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_queue.h"

namespace __asan {

namespace {
struct Queue {
  uptr key;
  uptr references;  // ROCr returns the same cooperative queue many times.
};
}  // namespace

static RecordTable<Queue> queues;
static SkippedLaunches *skipped SANITIZER_GUARDED_BY(queues);
static atomic_uint64_t launch_count;
static atomic_uint8_t has_selected_kernel;
static uptr launching_pid SANITIZER_GUARDED_BY(queues);

static void EndSkipping(QueuePlace place) SANITIZER_REQUIRES(queues) {
  u32 count = 0;
  queues.ForEach([&, table = skipped](const Queue *record) {
    const auto *amd = reinterpret_cast<const AmdQueue *>(record->key);
    const u64 first_checked = &amd->queue == place.queue
                                  ? place.packet_index
                                  : atomic_load_relaxed(&amd->write_index);
    // If the table is full, the skipped launches that are still in the
    // remaining queues are checked after all.
    if (first_checked && count < SkippedLaunches::kQueues)
      table->queues[count++] = {amd->queue.ring,
                                amd->queue.packet_count * kHsaPacketSize,
                                first_checked};
  });
  skipped->queue_count = count;
  __atomic_store_n(&skipped->includes_all, 0, __ATOMIC_RELEASE);
}

static bool CountLaunch(QueuePlace place) {
  const u64 most = flags()->skip_launches;
  if (atomic_load(&launch_count, memory_order_acquire) > most)
    return false;
  SkippedLaunches *shared = most ? &GetOrCreateMailbox()->skipped : nullptr;
  const TableLock lock(&queues);
  skipped = shared;
  launching_pid = internal_getpid();
  const u64 earlier = atomic_load_relaxed(&launch_count);
  if (earlier < most)
    __atomic_store_n(&skipped->includes_all, 1, __ATOMIC_RELEASE);
  else if (most && earlier == most)
    EndSkipping(place);
  atomic_store(&launch_count, earlier + 1, memory_order_release);
  return earlier < most;
}

bool SkipsLaunch(QueuePlace place) {
  return UNLIKELY(flags()->skip_launches || *flags()->check_kernels) &&
         CountLaunch(place);
}

void NoteSelectedKernel() { atomic_store_relaxed(&has_selected_kernel, 1); }

void AddQueueForSkipping(const HsaQueue *queue) {
  if (!flags()->skip_launches)
    return;
  const TableLock lock(&queues);
  queues.FindOrAdd(queue)->references++;
}

void RemoveQueueForSkipping(const HsaQueue *queue) {
  const TableLock lock(&queues);
  Queue *record = queues.Find(queue);
  if (!record || --record->references)
    return;
  queues.Erase(record);
  // A new queue may get the same ring address, and would count its packets from
  // 0.
  for (u32 i = 0; skipped && i < skipped->queue_count; i++)
    if (skipped->queues[i].ring == queue->ring)
      skipped->queues[i].ring_size = 0;
}

void ForgetQueuesForSkipping() {
  const TableLock lock(&queues);
  queues.Clear();
  // A forked child may lack the mailbox's pages.
  if (skipped && launching_pid == internal_getpid())
    skipped->queue_count = 0;
  skipped = nullptr;
}

static void WarnIfNothingWasChecked() {
  {
    const TableLock lock(&queues);
    if (launching_pid != internal_getpid())
      return;
  }
  const u64 launches = atomic_load_relaxed(&launch_count);
  if (launches <= static_cast<u64>(flags()->skip_launches))
    Report(
        "WARNING: %s: no kernel was checked: skip_launches=%d leaves out all "
        "%llu launch(es)\n",
        SanitizerToolName, flags()->skip_launches, launches);
  else if (*flags()->check_kernels &&
           !atomic_load_relaxed(&has_selected_kernel))
    Report(
        "WARNING: %s: no kernel was checked: none that was launched%s matches "
        "check_kernels=%s\n",
        SanitizerToolName, flags()->skip_launches ? " after skip_launches" : "",
        flags()->check_kernels);
}

void InitializeKernelSelection() {
  if (flags()->skip_launches || *flags()->check_kernels)
    Atexit(WarnIfNothingWasChecked);
}

}  // namespace __asan
