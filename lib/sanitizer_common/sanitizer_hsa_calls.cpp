//===-- sanitizer_hsa_calls.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Resolves the real HSA functions, and counts the calls that are in flight.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_hsa_calls.h"

#include "sanitizer_common/sanitizer_amdgpu_state.h"
#include "sanitizer_common/sanitizer_common.h"

namespace __sanitizer {

static constexpr uptr kFunctionCount = static_cast<uptr>(HsaFunction::kCount);

struct alignas(SANITIZER_CACHE_LINE_SIZE) FunctionState {
  atomic_uintptr_t target;
  atomic_uintptr_t in_flight;  // Counts a thread's outermost scope only.
  atomic_uintptr_t skipped;
};

struct ThreadState {
  FunctionState *outermost;
  bool admitted;
  u32 lifetime_changes;
};

static FunctionState functions[kFunctionCount];
static THREADLOCAL ThreadState this_thread;
static LazyLibrary library("libhsa-runtime64", "libhsa-runtime64.so.1",
                           "hsa_library");

static FunctionState &StateOf(HsaFunction function) {
  return functions[static_cast<uptr>(function)];
}

const char *HsaFunctionName(HsaFunction function) {
  static const char *const kNames[] = {
#define HSA_FUNCTION(name, parameters) #name,
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
  };
  return kNames[static_cast<uptr>(function)];
}

LazyLibrary &HsaLibrary() { return library; }

void *ResolveHsaFunction(HsaFunction function) {
  return library.Resolve(HsaFunctionName(function), &StateOf(function).target);
}

ScopedHsaCall::ScopedHsaCall(HsaFunction function)
    : function_(function), outermost_(!this_thread.outermost) {
  if (outermost_) {
    // Count this call before reading the state, so that a shutdown either sees
    // the call or is seen by it.
    this_thread.outermost = &StateOf(function);
    atomic_fetch_add(&StateOf(function).in_flight, 1, memory_order_seq_cst);
    this_thread.admitted = false;
  }
  const AmdgpuRuntimeState state = GetAmdgpuRuntimeState();
  admitted_ = state == AmdgpuRuntimeState::kStopping
                  ? this_thread.admitted || this_thread.lifetime_changes
                  : state != AmdgpuRuntimeState::kShutDown;
  if (outermost_)
    this_thread.admitted = admitted_;
}

ScopedHsaCall::~ScopedHsaCall() {
  if (!outermost_)
    return;
  this_thread.outermost = nullptr;
  atomic_fetch_sub(&StateOf(function_).in_flight, 1, memory_order_release);
}

ScopedHsaLifetimeChange::ScopedHsaLifetimeChange() {
  this_thread.lifetime_changes++;
}

ScopedHsaLifetimeChange::~ScopedHsaLifetimeChange() {
  this_thread.lifetime_changes--;
}

static uptr OwnCalls(const FunctionState &state) {
  return this_thread.outermost == &state;
}

bool WaitForHsaCalls(u32 timeout_seconds, HsaFunction *stuck) {
  const u64 deadline = MonotonicNanoTime() + timeout_seconds * 1000000000ULL;
  // No new call is admitted, so a function needs no second look once its calls
  // have ended.
  for (uptr i = 0; i < kFunctionCount; i++) {
    while (atomic_load(&functions[i].in_flight, memory_order_seq_cst) >
           OwnCalls(functions[i])) {
      if (MonotonicNanoTime() > deadline) {
        *stuck = static_cast<HsaFunction>(i);
        return false;
      }
      internal_usleep(100);
    }
  }
  return true;
}

void ForgetOtherThreadsHsaCalls() {
  for (FunctionState &state : functions)
    atomic_store_relaxed(&state.in_flight, OwnCalls(state));
}

void LogSkippedHsaCall(HsaFunction function) {
  if (!atomic_fetch_add(&StateOf(function).skipped, 1, memory_order_relaxed))
    VReport(1, "%s: amdgpu: skipped %s: the HSA runtime is shut down\n",
            SanitizerToolName, HsaFunctionName(function));
}

void LogSkippedHsaCallTotals() {
  for (uptr i = 0; i < kFunctionCount; i++) {
    const uptr skipped = atomic_load_relaxed(&functions[i].skipped);
    if (skipped > 1)
      VReport(1, "%s: amdgpu: skipped %s %zu times in all\n", SanitizerToolName,
              HsaFunctionName(static_cast<HsaFunction>(i)), skipped);
  }
}

}  // namespace __sanitizer
