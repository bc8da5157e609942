//===-- asan_kernel_hostcalls.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognizes the hostcall listener of HIP before 5.3, which stops listening to
// the doorbells of all queues but one.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_hostcalls.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_library.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_thread_context.h"

namespace __asan {

static atomic_uint8_t listener_loses_doorbells;

void CheckHostcallListener() {
  constexpr int kHip5_3 = 50300000;
  int version;
  if (real_hip::hipRuntimeGetVersion(&version) == kHipSuccess &&
      version < kHip5_3)
    atomic_store_relaxed(&listener_loses_doorbells, 1);
}

// In those versions of HIP, only the listener waits for a signal to change.
bool ShouldWakeHostcallListener(uptr caller_pc) {
  uptr &listener_pc = ThisThread().hostcall_listener_pc;
  if (!atomic_load_relaxed(&listener_loses_doorbells))
    return false;
  if (!listener_pc && ElfModule::FindIf([&](const ElfModule &module) {
        return module.Contains(caller_pc) && HipLibrary().Matches(module);
      }))
    listener_pc = caller_pc;
  return caller_pc == listener_pc;
}

}  // namespace __asan
