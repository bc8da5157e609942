//===-- asan_hip_calls.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks which of the application's HIP calls each thread is in, and asks HIP
// for its version and the current device.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"

#include "asan/core/asan_thread_context.h"
#include "asan/core/asan_unwind.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

namespace __asan {

bool HipIsAtLeast(u32 major, u32 minor) {
  static atomic_uint32_t cache;
  int version = atomic_load_relaxed(&cache);
  if (UNLIKELY(!version)) {
    real_hip::hipRuntimeGetVersion(&version);
    atomic_store_relaxed(&cache, version);
  }
  return static_cast<u32>(version) >= major * 10000000 + minor * 100000;
}

// With one GPU this does not ask HIP, since the call costs a tenth of a launch.
int CurrentHipDevice() {
  int device = 0;
  if (GetAmdgpuTopology().gpu_count() != 1)
    real_hip::hipGetDevice(&device);
  return device;
}

ScopedHipDevice::ScopedHipDevice(int device)
    : outer_(CurrentHipDevice()),
      is_changed_(device != outer_ &&
                  real_hip::hipSetDevice(device) == kHipSuccess) {}

ScopedHipDevice::~ScopedHipDevice() {
  if (is_changed_)
    real_hip::hipSetDevice(outer_);
}

ScopedHipCall::ScopedHipCall(const char *function, uptr pc, uptr bp,
                             uptr caller_pc)
    : function_(function),
      pc_(pc),
      bp_(bp),
      by_application_(!ThisThread().hip_call && !IsInRocmModule(caller_pc)) {
  if (by_application_)
    ThisThread().hip_call = this;
}

ScopedHipCall::~ScopedHipCall() {
  if (by_application_)
    ThisThread().hip_call = nullptr;
}

ScopedHipCall *ScopedHipCall::Current() { return ThisThread().hip_call; }

void ScopedHipCall::Unwind(BufferedStackTrace *stack) const {
  UnwindByTables(pc_, bp_, RecordedStackDepth(), stack);
}

void ScopedHipCall::UnwindInto(BufferedStackTrace *stack) {
  Unwind(stack);
  stack_ = stack;
}

}  // namespace __asan
