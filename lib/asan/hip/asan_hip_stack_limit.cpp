//===-- asan_hip_stack_limit.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Raises HIP's limit on the GPU's stack size, since checks make frames larger.
// The program still reads back the limit that it has set.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_stack_limit.h"

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_table.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

namespace {
struct StackLimit {
  uptr key;  // The device.
  uptr asked_for;
};
}  // namespace

// The devices whose limit is widened.
static RecordTable<StackLimit> limits;
// Keeps two threads from taking each other's widened limit for the program's.
static atomic_uint8_t is_changing;

static bool FindLimit(int device, uptr *asked_for) {
  const TableLock lock(&limits);
  const StackLimit *limit = limits.Find(device);
  if (limit)
    *asked_for = limit->asked_for;
  return limit;
}

// Records HIP's current limit as the one that the program asked for, and then
// raises it.
static void Widen(int device) {
  // The smallest frame has 16 bytes, and saving registers around the checks'
  // calls can add a hundred.
  constexpr uptr kFactor = 8;
  uptr asked_for = 0;
  if (real_hip::hipDeviceGetLimit(&asked_for, kHipLimitStackSize) !=
      kHipSuccess)
    return;
  {
    const TableLock lock(&limits);
    limits.FindOrAdd(device)->asked_for = asked_for;
  }
  // The largest limit that HIP takes depends on the GPU.
  for (uptr wanted = asked_for * kFactor; wanted > asked_for;
       wanted = wanted * 7 / 8)
    if (real_hip::hipDeviceSetLimit(kHipLimitStackSize, wanted) == kHipSuccess)
      return;
}

// Runs `change` under a spin lock. The HIP calls in `change` only store or load
// a number, so the wait is short.
template <class Change>
static auto Alone(Change change) {
  const ScopedSignalDeferral deferral;
  while (atomic_exchange(&is_changing, 1, memory_order_acquire))
    internal_sched_yield();
  const auto result = change(CurrentHipDevice());
  atomic_store(&is_changing, 0, memory_order_release);
  return result;
}

void WidenStackLimit() {
  // In a forked child, a thread that no longer exists may hold the lock.
  if (!DeviceChecksAreOn())
    return;
  Alone([](int device) {
    if (uptr asked_for; !FindLimit(device, &asked_for))
      Widen(device);
    return true;
  });
}

HIP_INTERCEPTOR(hipDeviceSetLimit, u32 limit, uptr value) {
  HIP_INTERCEPTOR_ENTER(hipDeviceSetLimit, limit, value);
  if (limit != kHipLimitStackSize || !DeviceChecksAreOn())
    return REAL_HIP(hipDeviceSetLimit)(limit, value);
  return Alone([&](int device) {
    const HipError error = REAL_HIP(hipDeviceSetLimit)(limit, value);
    if (uptr before; error == kHipSuccess && FindLimit(device, &before))
      Widen(device);
    return error;
  });
}

HIP_INTERCEPTOR(hipDeviceGetLimit, uptr *value, u32 limit) {
  HIP_INTERCEPTOR_ENTER(hipDeviceGetLimit, value, limit);
  const HipError error = REAL_HIP(hipDeviceGetLimit)(value, limit);
  if (error == kHipSuccess && limit == kHipLimitStackSize && !limits.IsEmpty())
    FindLimit(CurrentHipDevice(), value);
  return error;
}

}  // namespace __asan
