//===-- asan_kernel_dispatches.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts the kernels that the application, or OpenMP's library, dispatches
// through HSA. Such a launch is a plain store into a queue, so the queue's new
// packets are read when its doorbell is rung.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_dispatches.h"

#include "asan/core/asan_table.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan/kernel/asan_kernel_queue.h"
#include "asan/kernel/asan_kernel_selection.h"
#include "asan/report/asan_launch_counts.h"

namespace __asan {

namespace {

// The lowest byte of a packet's header.
enum PacketType : u8 { kInvalidPacket = 1, kDispatchPacket = 2 };

struct Doorbell {
  uptr key;
  const AmdQueue *queue;
  u64 next_packet;  // The packets before this index have been counted.
  uptr references;  // ROCr returns the same cooperative queue many times.
};

struct Dispatch {
  uptr descriptor;
  QueuePlace place;
  // False if the GPU has already taken the packet. That erases only its type,
  // so we cannot be sure that it was a dispatch.
  bool is_certain;
};

}  // namespace

static RecordTable<Doorbell> doorbells;

void AddApplicationQueue(const HsaQueue *queue) {
  const TableLock lock(&doorbells);
  Doorbell *doorbell = doorbells.FindOrAdd(queue->doorbell);
  if (doorbell->references++)
    return;
  doorbell->queue = reinterpret_cast<const AmdQueue *>(queue);
  doorbell->next_packet = atomic_load_relaxed(&doorbell->queue->write_index);
}

static HsaHandle DoorbellOf(const HsaQueue *queue) {
  HsaHandle found = 0;
  const TableLock lock(&doorbells);
  doorbells.ForEach([&](const Doorbell *doorbell) {
    if (&doorbell->queue->queue == queue)
      found = doorbell->key;
  });
  return found;
}

void RemoveApplicationQueue(const HsaQueue *queue) {
  const HsaHandle signal = DoorbellOf(queue);
  CountDispatchesIfDoorbell(signal);
  const TableLock lock(&doorbells);
  Doorbell *doorbell = doorbells.Find(signal);
  if (doorbell && !--doorbell->references)
    doorbells.Erase(doorbell);
}

void ForgetApplicationQueues() {
  const TableLock lock(&doorbells);
  doorbells.Clear();
}

// Stops at a packet that another thread has yet to write. That thread will ring
// the doorbell too.
static bool TakeNextDispatch(HsaHandle signal, Dispatch *dispatch) {
  const TableLock lock(&doorbells);
  Doorbell *doorbell = doorbells.Find(signal);
  if (!doorbell)
    return false;
  const AmdQueue &amd = *doorbell->queue;
  const u64 capacity = amd.queue.packet_count;
  const u64 claimed = atomic_load(&amd.write_index, memory_order_acquire);
  u64 &next = doorbell->next_packet;
  // Older packets have been overwritten.
  const u64 taken = atomic_load(&amd.read_index, memory_order_acquire);
  next = Max(next, taken - Min(taken, capacity));
  while (next < Min(claimed, taken + capacity)) {
    const auto &packet = *reinterpret_cast<const HsaDispatchPacket *>(
        amd.queue.ring + next % capacity * kHsaPacketSize);
    const u8 type = __atomic_load_n(&packet.header, __ATOMIC_ACQUIRE);
    if (type == kInvalidPacket &&
        next >= atomic_load(&amd.read_index, memory_order_acquire))
      return false;
    *dispatch = {
        packet.kernel_object, {&amd.queue, next++}, type == kDispatchPacket};
    if (type == kDispatchPacket || type == kInvalidPacket)
      return true;
  }
  return false;
}

// OpenMP's library runs these two kernels for the constructors and destructors
// of globals. They do not count as the application's launches.
static bool IsGenerated(const CodeObject::Kernel &kernel) {
  static constexpr char kInit[] = "amdgcn.device.init";
  static constexpr char kFini[] = "amdgcn.device.fini";
  return kernel.name_hash == HashName(kInit, sizeof(kInit) - 1) ||
         kernel.name_hash == HashName(kFini, sizeof(kFini) - 1);
}

static void CountKernel(const CodeObject &object,
                        const CodeObject::Kernel &kernel, QueuePlace place) {
  const bool is_left_out = SkipsLaunch(place) || kernel.is_suppressed;
  if (!is_left_out)
    NoteSelectedKernel();
  const LaunchOutcome outcome = OutcomeOfLaunch(kernel.build, is_left_out);
  CountLaunches(outcome, 1);
  // We keep no kernel names for a code object without checks. Its warning was
  // printed when it was loaded.
  if (outcome != kLaunchUnchecked || !object.is_instrumented)
    return;
  const char *name = GetKernelName(kernel.descriptor);
  NameLaunchedKernel(outcome, name);
  if (name && !IsBuiltWithChecks(kernel.build))
    NoteApplicationKernel(name, kernel.build, /*from_module=*/false);
}

static void Count(const Dispatch &dispatch) {
  const CodeObjectRef object(dispatch.descriptor);
  const CodeObject::Kernel *kernel =
      object ? object->FindKernel(dispatch.descriptor) : nullptr;
  if (!kernel)
    CountLaunches(kLaunchUnchecked, dispatch.is_certain);
  else if (!IsGenerated(*kernel))
    CountKernel(*object, *kernel, dispatch.place);
}

void CountDispatchesIfDoorbell(HsaHandle signal) {
  if (LIKELY(doorbells.IsEmpty()))
    return;
  for (Dispatch dispatch; TakeNextDispatch(signal, &dispatch);) Count(dispatch);
}

}  // namespace __asan
