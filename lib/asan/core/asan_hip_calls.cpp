//===-- asan_hip_calls.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the HIP runtime, and follows which of its calls a thread is in.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"

#include "sanitizer_common/sanitizer_rocm_modules.h"

namespace __asan {

// The soname changes with each major release; this link leads to any of them.
static LazyLibrary library("libamdhip64", "libamdhip64.so", "hip_library");
static THREADLOCAL ScopedHipCall *current_call;

LazyLibrary &HipLibrary() { return library; }

bool HipIsAtLeast(u32 major, u32 minor) {
  static atomic_uint32_t cache;
  int version = atomic_load_relaxed(&cache);
  if (UNLIKELY(!version)) {
    real_hip::hipRuntimeGetVersion(&version);
    atomic_store_relaxed(&cache, version);
  }
  return static_cast<u32>(version) >= major * 10000000 + minor * 100000;
}

ScopedHipCall::ScopedHipCall(const char *function, uptr pc, uptr bp,
                             uptr caller_pc)
    : function_(function),
      pc_(pc),
      bp_(bp),
      by_application_(!current_call && !IsInRocmModule(caller_pc)) {
  if (by_application_)
    current_call = this;
}

ScopedHipCall::~ScopedHipCall() {
  if (by_application_)
    current_call = nullptr;
}

ScopedHipCall *ScopedHipCall::Current() { return current_call; }

void ScopedHipCall::Unwind(BufferedStackTrace *stack) const {
  // The unwinder counts our own frames against the depth before it drops them.
  constexpr u32 kOwnFrames = 8;
  const u32 depth = Max<u32>(GetMallocContextSize(), 2);
  stack->Unwind(pc_, bp_, nullptr, /*request_fast=*/false,
                Min(depth + kOwnFrames, kStackTraceMax));
  stack->size = Min(stack->size, depth);
}

void ScopedHipCall::UnwindInto(BufferedStackTrace *stack) {
  Unwind(stack);
  stack_ = stack;
}

}  // namespace __asan
