//===-- asan_hip_stream_gate.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements gates, which run a function of ours at a point in a stream. The
// stream writes one word in host memory and then waits for a second word. A
// thread of ours polls the first, runs the function, and sets the second.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_stream_gate.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_open_captures.h"
#include "sanitizer_common/sanitizer_mutex.h"

namespace __asan {

namespace {
// Gates are reused, with a higher ticket each time. A stream waits for at least
// its own ticket, so it still passes if the gate was reused in the meantime.
struct Gate {
  atomic_uint64_t reached;  // Written by the GPU.
  atomic_uint64_t opened;   // Read by the GPU.
};

struct Errand {
  atomic_uint8_t is_taken;
  atomic_uint64_t ticket;  // Stored last, to publish the fields below.
  void (*action)(u64);
  u64 argument;
};
}  // namespace

static constexpr uptr kPageSize = 4096;
static constexpr uptr kGateCount = kPageSize / sizeof(Gate);
// The gates are static, so that they outlive HIP's resets and its shutdown.
alignas(kPageSize) static Gate gates[kGateCount];
static Errand errands[kGateCount];
static atomic_uint32_t closed_gates;

static void Open(uptr index, u64 ticket) {
  atomic_store(&gates[index].opened, ticket, memory_order_release);
  atomic_fetch_sub(&closed_gates, 1, memory_order_relaxed);
  atomic_store(&errands[index].is_taken, 0, memory_order_release);
}

static bool OpenIfReached(uptr index) {
  const Errand &errand = errands[index];
  const u64 ticket = atomic_load(&errand.ticket, memory_order_acquire);
  if (ticket <= atomic_load_relaxed(&gates[index].opened) ||
      ticket != atomic_load(&gates[index].reached, memory_order_acquire))
    return false;
  errand.action(errand.argument);
  Open(index, ticket);
  return true;
}

static void *KeepGates(void *) {
  constexpr u64 kShortestPauseMicros = 20, kLongestPauseMicros = 1000;
  for (u64 pause = kShortestPauseMicros;;) {
    while (!atomic_load_relaxed(&closed_gates)) FutexWait(&closed_gates, 0);
    bool has_opened = false;
    for (uptr i = 0; i < kGateCount; i++) has_opened |= OpenIfReached(i);
    pause = has_opened ? kShortestPauseMicros
                       : Min(pause + pause / 8, kLongestPauseMicros);
    internal_usleep(pause);
  }
}

static bool HasKeeper() {
  enum : u8 { kAbsent, kStarting, kRunning };
  static atomic_uint8_t state;
  u8 seen = kAbsent;
  if (atomic_compare_exchange_strong(&state, &seen, kStarting,
                                     memory_order_relaxed))
    atomic_store_relaxed(
        &state, internal_start_thread(KeepGates, nullptr) ? kRunning : kAbsent);
  return atomic_load_relaxed(&state) == kRunning;
}

static bool QueueArrival(HipStream stream, Gate *gate, u64 ticket) {
  const auto write = [&] {
    return real_hip::hipStreamWriteValue64(stream, &gate->reached, ticket, 0) ==
           kHipSuccess;
  };
  if (write())
    return true;
  // The gates' memory is not registered with HIP yet, or a reset has dropped
  // the registration.
  const ScopedCaptureGuard guard;
  return guard.AllowsAnyCall() &&
         real_hip::hipHostRegister(gates, sizeof(gates),
                                   kHipHostRegisterPortable) == kHipSuccess &&
         write();
}

void QueueStreamGate(HipStream stream, void (*action)(u64), u64 argument) {
  if (!HasKeeper())
    return;
  uptr index = 0;
  while (atomic_exchange(&errands[index].is_taken, 1, memory_order_acquire))
    if (++index == kGateCount)
      return;
  Errand &errand = errands[index];
  Gate &gate = gates[index];
  const u64 ticket = atomic_load_relaxed(&errand.ticket) + 1;
  errand.action = action;
  errand.argument = argument;
  atomic_store(&errand.ticket, ticket, memory_order_release);
  if (!atomic_fetch_add(&closed_gates, 1, memory_order_relaxed))
    FutexWake(&closed_gates, 1);

  stream = WithoutLegacyName(stream);
  if (QueueArrival(stream, &gate, ticket))
    real_hip::hipStreamWaitValue64(stream, &gate.opened, ticket,
                                   kHipWaitUntilAtLeast, ~u64{0});
  else
    Open(index, ticket);
}

}  // namespace __asan
