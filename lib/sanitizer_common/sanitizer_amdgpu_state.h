//===-- sanitizer_amdgpu_state.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The state of the HSA runtime, as far as the sanitizer has observed it.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_AMDGPU_STATE_H
#define SANITIZER_AMDGPU_STATE_H

#include "sanitizer_common/sanitizer_atomic.h"

namespace __sanitizer {

enum class AmdgpuRuntimeState : u8 {
  kNeverStarted,
  kStarting,  // Inside the hsa_init that loads the runtime.
  kRunning,
  kStopping,  // Inside the last hsa_shut_down.
  kShutDown,
  // The process was forked from one in which the runtime was loaded. This state
  // is final.
  kForked,
};

// Only AmdgpuMemFuncs changes it.
inline atomic_uint8_t amdgpu_runtime_state;

inline AmdgpuRuntimeState GetAmdgpuRuntimeState() {
  return static_cast<AmdgpuRuntimeState>(
      atomic_load(&amdgpu_runtime_state, memory_order_seq_cst));
}

}  // namespace __sanitizer

#endif  // SANITIZER_AMDGPU_STATE_H
