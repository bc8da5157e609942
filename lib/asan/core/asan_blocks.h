//===-- asan_blocks.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ASan's policy for allocating and freeing device memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCKS_H
#define ASAN_BLOCKS_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/asan_stack.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

// Declares `stack` in an interceptor. ROCm's libraries have no frame pointers,
// so only the slow unwinder gets through them to the program. A HIP call
// that has done so already spares us that.
#define GET_STACK_TRACE_DEVICE                             \
  GET_STACK_TRACE(Max<u32>(GetMallocContextSize(), 2),     \
                  common_flags()->fast_unwind_on_malloc && \
                      (StackOfHipCall() || !IsInRocmModule(GET_CALLER_PC())))

namespace __asan {

// What a block is to the program; kept in DeviceBlock::tool_kind.
enum class DeviceBlockKind : u8 {
  kPoolAllocation,
  kRegionAllocation,
  kIpcImport,
  kMapping,
  kReservation,
  kMemoryHandle,
  kManaged,
  kCarved,  // A part of the heap of one of HIP's pools.
};

inline DeviceBlockKind KindOf(const DeviceBlock &block) {
  return static_cast<DeviceBlockKind>(block.tool_kind);
}

// The request to HIP held the redzones, so HIP takes them for part of the
// block.
inline bool IsPaddedThroughHip(const DeviceBlock &block) {
  return KindOf(block) == DeviceBlockKind::kManaged ||
         KindOf(block) == DeviceBlockKind::kCarved;
}

// Whether HIP would wrongly take the range for a part of the block.
inline bool LeavesPaddedBlock(const DeviceBlock &block, uptr beg, uptr size) {
  return IsPaddedThroughHip(block) &&
         (!block.Contains(beg) || size > block.End() - beg);
}

// Writes the shadow of the block and its redzones. Needs the allocator's lock.
void PoisonLiveDeviceBlock(const DeviceBlock &block);

ThreadAndStack RecordStack(const StackTrace &stack);

// Whether the interceptor that took `stack` was called by ROCm itself.
bool IsCalledByRocm(const StackTrace &stack);

// Whether new blocks are put on the books. Before, and in a forked child,
// calls go to the runtime as they are.
inline bool DeviceChecksAreOn() {
  const AmdgpuRuntimeState state = AmdgpuMemFuncs::State();
  return state == AmdgpuRuntimeState::kRunning ||
         state == AmdgpuRuntimeState::kStopping;
}

// A record for memory that the runtime has mapped without our allocator.
DeviceBlock DescribeMapping(DeviceBlockKind kind, uptr beg, uptr size,
                            const StackTrace &stack);

// Takes the adopted block that starts at `beg` off the books, into the history.
// Returns its size, or 0 if there is none.
uptr ForgetMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end);

// Copies the block, if we allocated it, whose usable memory starts at `ptr`.
bool FindAllocationAt(const void *ptr, DeviceBlock *block);

// An address that the runtime knows nothing of, to get its answer to such.
inline void *AddressUnknownToRuntime() { return reinterpret_cast<void *>(1); }

// That address if `ptr` is in a redzone or a freed block, which the runtime
// takes for allocated; otherwise `ptr`.
void *HideFromRuntime(const void *ptr);

// `function` and `real_free` are the calls that the program made.
HsaStatus AllocateDeviceBlock(HsaFunction function, HsaHandle pool, uptr size,
                              u32 pool_flags, void **result,
                              const StackTrace &stack);
HsaStatus FreeDeviceBlock(RealHsaFunction<void(void *)> real_free, void *ptr,
                          BufferedStackTrace *stack);

// How much more memory the device would have if the quarantine were empty.
uptr BytesHeldByQuarantine(DeviceId device);

}  // namespace __asan

#endif  // ASAN_BLOCKS_H
