//===-- asan_blocks.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes device blocks and looks them up. Nothing here changes their state.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCKS_H
#define ASAN_BLOCKS_H

// Declares `stack` in an interceptor.
#define GET_STACK_TRACE_DEVICE                                             \
  UNINITIALIZED BufferedStackTrace stack;                                  \
  __asan::TakeStackOfCall(StackTrace::GetCurrentPc(), GET_CURRENT_FRAME(), \
                          &stack)

#include "asan/asan_stack.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

namespace __asan {

void TakeStackOfCall(uptr pc, uptr bp, BufferedStackTrace *stack);
ThreadAndStack RecordStack(const StackTrace &stack);

// Whether the interceptor that took `stack` was called by ROCm itself.
bool IsCalledByRocm(const StackTrace &stack);

// Whether new blocks are put in the registry. Before, and in a forked child,
// calls go to the runtime as they are.
inline bool DeviceChecksAreOn() {
  const AmdgpuRuntimeState state = AmdgpuMemFuncs::State();
  return state == AmdgpuRuntimeState::kRunning ||
         state == AmdgpuRuntimeState::kStopping;
}

// A record for memory that the runtime has mapped without our allocator.
DeviceBlock DescribeMapping(DeviceBlockKind kind, uptr beg, uptr size,
                            const StackTrace &stack);

// Puts such a record in the registry.
void AdoptMapping(const DeviceBlock &mapping);

// Copies the block, if we allocated it, whose usable memory starts at `ptr`.
bool FindAllocationAt(const void *ptr, DeviceBlock *block);

// Copies the released block, ended mapping or bare reservation that `addr`
// last belonged to. Its addresses may have a new use that we have not seen, so
// the caller needs other proof, such as a fault, that they have none.
bool FindVacatedBlock(uptr addr, DeviceBlock *block);

// An address that the runtime knows nothing of, to get its answer to such.
inline void *AddressUnknownToRuntime() { return reinterpret_cast<void *>(1); }

// That address if `ptr` is in a redzone or a freed block, which the runtime
// takes for allocated; otherwise `ptr`.
void *HideFromRuntime(const void *ptr);

}  // namespace __asan

#endif  // ASAN_BLOCKS_H
