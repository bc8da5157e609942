//===-- asan_blocks.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes the stacks that are recorded for device blocks, makes the records of
// mappings, and looks blocks up by address. Nothing here changes the state of
// an existing block.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCKS_H
#define ASAN_BLOCKS_H

// Declares the variable `stack` in an interceptor, and fills it.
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

// What the options ask for, in whole pages.
inline uptr RedzoneSize() {
  return RoundUpTo(flags()->device_redzone, GetPageSizeCached());
}
inline uptr LeftRedzoneSize() {
  return flags()->device_left_redzone ? RedzoneSize() : 0;
}

void TakeStackOfCall(uptr pc, uptr bp, BufferedStackTrace *stack);
ThreadAndStack RecordStack(const StackTrace &stack);

// Whether the interceptor that took `stack` was called by ROCm itself.
bool IsCalledByRocm(const StackTrace &stack);

// Whether new blocks are put in the registry. Before the runtime has started,
// and in a forked child, calls are forwarded to it unchanged.
inline bool DeviceChecksAreOn() {
  const AmdgpuRuntimeState state = AmdgpuMemFuncs::State();
  return state == AmdgpuRuntimeState::kRunning ||
         state == AmdgpuRuntimeState::kStopping;
}

// Makes a record for memory that the runtime has mapped without our allocator.
DeviceBlock DescribeMapping(DeviceBlockKind kind, uptr beg, uptr size,
                            const StackTrace &stack);

// Puts a record from DescribeMapping() in the registry.
void AdoptMapping(const DeviceBlock &mapping);

// Copies the block that starts at `ptr`, if our allocator made it and it is
// still allocated.
bool FindAllocationAt(const void *ptr, DeviceBlock *block);

// Copies the released block, ended mapping or bare reservation that `addr`
// last belonged to. Its addresses may have a new use that we have not seen, so
// the caller needs other proof, such as a fault, that they have none.
bool FindVacatedBlock(uptr addr, DeviceBlock *block);

// An address that lies in no allocation. Passing it to the runtime gets the
// runtime's own answer for an invalid pointer.
inline void *AddressUnknownToRuntime() { return reinterpret_cast<void *>(1); }

// Returns AddressUnknownToRuntime() if `ptr` is in a redzone or a freed block,
// which the runtime believes to be allocated. Otherwise returns `ptr`.
void *HideFromRuntime(const void *ptr);

}  // namespace __asan

#endif  // ASAN_BLOCKS_H
