//===-- asan_hip_memory_interceptors.cpp ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls that allocate and free.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_block_fill.h"
#include "asan/check/asan_device_range.h"
#include "asan/check/asan_registrations.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_blocks.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_free.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_graphs.h"
#include "asan/hip/asan_hip_leaks.h"
#include "asan/hip/asan_hip_managed.h"
#include "asan/hip/asan_hip_pool_heap.h"
#include "asan/hip/asan_hip_pool_quarantine.h"
#include "asan/hip/asan_hip_pool_usage.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_stream_fill.h"
#include "asan/hip/asan_hip_waits.h"
#include "asan/kernel/asan_kernel_mailbox.h"

using namespace __asan;

// Starts to track a block's written bytes if kernels need that. Returns the
// byte to fill it with, or -1.
static int PrepareContents(const void *ptr, HipOrigin origin) {
  const bool is_on_device =
      origin == HipOrigin::kDevice || origin == HipOrigin::kPool;
  const uptr beg = reinterpret_cast<uptr>(ptr);
  // Queued kernels of the block's earlier owner may still rely on its map of
  // written bytes, so the block cannot be marked as unwritten.
  if (origin == HipOrigin::kPool && WritesAreTracked() && HasQueuedFrees(beg)) {
    StopTrackingBlock(beg);
    return flags()->device_malloc_fill_byte;
  }
  return Max(flags()->device_malloc_fill_byte,
             is_on_device ? TrackNewBlock(beg) : -1);
}

// `ptr` is where `allocate` leaves the address or the handle. If `size` is 0,
// the leak check uses the size that HIP asks of HSA.
template <class RealCall>
static HipError Allocate(ScopedHipCall &call, HipOrigin origin,
                         void *const *ptr, uptr size, RealCall allocate) {
  UNINITIALIZED BufferedStackTrace stack;
  call.UnwindInto(&stack);
  call.set_allocates();
  const HipError error = WithAllMemory(nullptr, nullptr, allocate);
  if (error != kHipSuccess || !ptr || !*ptr)
    return error;
  if (origin != HipOrigin::kNone) {
    FillNewBlock(*ptr, PrepareContents(*ptr, origin));
    ClaimHipBlock(*ptr, origin);
  }
  if (origin == HipOrigin::kHost)
    NotePinnedMemory(*ptr, size);
  if (const uptr bytes = size ? size : call.last_allocation_size())
    NoteHipAllocation(*ptr, bytes, RecordStack(stack));
  return error;
}

#define ALLOCATE(name, origin, size, ptr, ...)        \
  HIP_INTERCEPTOR_ENTER(name, ptr, __VA_ARGS__);      \
  return Allocate(call, HipOrigin::origin, ptr, size, \
                  [&] { return REAL_HIP(name)(ptr, __VA_ARGS__); })

HIP_INTERCEPTOR(hipMalloc, void **ptr, uptr size) {
  ALLOCATE(hipMalloc, kDevice, size, ptr, size);
}

HIP_INTERCEPTOR(hipExtMallocWithFlags, void **ptr, uptr size, u32 flags) {
  ALLOCATE(hipExtMallocWithFlags, kDevice, size, ptr, size, flags);
}

HIP_INTERCEPTOR(hipMallocPitch, void **ptr, uptr *pitch, uptr width,
                uptr height) {
  ALLOCATE(hipMallocPitch, kDevice, 0, ptr, pitch, width, height);
}

HIP_INTERCEPTOR(hipMemAllocPitch, void **ptr, uptr *pitch, uptr width,
                uptr height, u32 element_size) {
  ALLOCATE(hipMemAllocPitch, kDevice, 0, ptr, pitch, width, height,
           element_size);
}

// The address is the first member of the hipPitchedPtr that `ptr` points to.
HIP_INTERCEPTOR(hipMalloc3D, void **ptr, HipExtent extent) {
  ALLOCATE(hipMalloc3D, kDevice, 0, ptr, extent);
}

HIP_INTERCEPTOR(hipHostMalloc, void **ptr, uptr size, u32 flags) {
  ALLOCATE(hipHostMalloc, kHost, size, ptr, size, flags);
}

HIP_INTERCEPTOR(hipHostAlloc, void **ptr, uptr size, u32 flags) {
  ALLOCATE(hipHostAlloc, kHost, size, ptr, size, flags);
}

HIP_INTERCEPTOR(hipMallocHost, void **ptr, uptr size) {
  ALLOCATE(hipMallocHost, kHost, size, ptr, size);
}

HIP_INTERCEPTOR(hipMemAllocHost, void **ptr, uptr size) {
  ALLOCATE(hipMemAllocHost, kHost, size, ptr, size);
}

HIP_INTERCEPTOR(hipMallocManaged, void **ptr, uptr size, u32 flags) {
  HIP_INTERCEPTOR_ENTER(hipMallocManaged, ptr, size, flags);
  return Allocate(call, HipOrigin::kManaged, ptr, size,
                  [&] { return AllocateManaged(call, ptr, size, flags); });
}

// An array's memory is internal to HIP, so only its handle is recorded, for the
// leak check.

HIP_INTERCEPTOR(hipMallocArray, void **array, const void *format, uptr width,
                uptr height, u32 flags) {
  ALLOCATE(hipMallocArray, kNone, 0, array, format, width, height, flags);
}

HIP_INTERCEPTOR(hipMalloc3DArray, void **array, const void *format,
                HipExtent extent, u32 flags) {
  ALLOCATE(hipMalloc3DArray, kNone, 0, array, format, extent, flags);
}

HIP_INTERCEPTOR(hipArrayCreate, void **array, const void *description) {
  ALLOCATE(hipArrayCreate, kNone, 0, array, description);
}

HIP_INTERCEPTOR(hipArray3DCreate, void **array, const void *description) {
  ALLOCATE(hipArray3DCreate, kNone, 0, array, description);
}

HIP_INTERCEPTOR(hipMallocMipmappedArray, void **array, const void *format,
                HipExtent extent, u32 levels, u32 flags) {
  ALLOCATE(hipMallocMipmappedArray, kNone, 0, array, format, extent, levels,
           flags);
}

HIP_INTERCEPTOR(hipMipmappedArrayCreate, void **array, const void *description,
                u32 levels) {
  ALLOCATE(hipMipmappedArrayCreate, kNone, 0, array, description, levels);
}

#define FREE_ARRAY_INTERCEPTOR(name)                        \
  HIP_INTERCEPTOR(name, void *array) {                      \
    HIP_INTERCEPTOR_ENTER(name, array);                     \
    CountedHipFree counted;                                 \
    counted.Begin(array);                                   \
    const HipWait wait = HipWait::ForFree(array);           \
    const HipError error = wait.End(REAL_HIP(name)(array)); \
    if (error != kHipSuccess)                               \
      counted.Undo();                                       \
    ReportPendingKernelErrors();                            \
    return error;                                           \
  }

FREE_ARRAY_INTERCEPTOR(hipFreeArray)
FREE_ARRAY_INTERCEPTOR(hipArrayDestroy)
FREE_ARRAY_INTERCEPTOR(hipFreeMipmappedArray)
FREE_ARRAY_INTERCEPTOR(hipMipmappedArrayDestroy)

#define FREE_INTERCEPTOR(name)                                        \
  HIP_INTERCEPTOR(name, void *ptr) {                                  \
    HIP_INTERCEPTOR_ENTER(name, ptr);                                 \
    UNINITIALIZED HipFree free(call, ptr, /*stream=*/nullptr);        \
    return free.Run([](void *real) { return REAL_HIP(name)(real); }); \
  }

FREE_INTERCEPTOR(hipFree)
FREE_INTERCEPTOR(hipHostFree)
FREE_INTERCEPTOR(hipFreeHost)

// A null `pool` stands for the current one of the stream's device.
static void CountPoolUse(const void *ptr, uptr size, HipPool pool,
                         HipStream stream) {
  const int device = DeviceOfStream(stream);
  if (!pool)
    real_hip::hipDeviceGetMemPool(&pool, device);
  BeginPoolUse({reinterpret_cast<uptr>(ptr), size, pool, device});
}

// `allocate` takes the size to ask for.
template <class RealCall>
static HipError AllocateInStream(ScopedHipCall &call, void **ptr, uptr size,
                                 HipPool pool, HipStream stream,
                                 RealCall allocate) {
  UNINITIALIZED BufferedStackTrace stack;
  call.UnwindInto(&stack);
  call.set_allocates();
  const StreamCapture capture(stream);
  const uptr padded_size = capture.active() ? 0 : PaddedPoolRequest(size);
  PoolRequest source = {pool, stream};
  const auto request = [&](uptr bytes) {
    return WithAllMemory(&source, size ? ptr : nullptr,
                         [&] { return allocate(bytes); });
  };
  MakeRoomInPools(&source, Max(size, padded_size));
  // If the padded request fails, the caller gets HIP's answer to the original
  // request.
  const bool is_padded =
      padded_size &&
      CanAffordPoolPadding(CountLivePoolBlocks(DeviceOfStream(stream))) &&
      TryHipCall([&] { return request(padded_size); }) == kHipSuccess;
  const HipError error = is_padded ? kHipSuccess : request(size);
  if (error != kHipSuccess || !ptr || !*ptr || !size)
    return error;
  if (const HipGraphNode node = capture.NewNode(error)) {
    if (RecordGraphAllocation(*ptr, size, stack))
      RecordGraphNode(node, MemoryStep(GraphStep::kAllocation, *ptr));
    return error;
  }
  const ThreadAndStack allocation = RecordStack(stack);
  if (is_padded)
    *ptr = PlacePoolBlock(*ptr, size, allocation);
  else if (padded_size)
    NoteUnpaddedPoolBlock(*ptr, size);
  CountPoolUse(*ptr, size, pool, stream);
  ReusePoolBlock(*ptr, size, allocation);
  ClaimHipBlock(*ptr, HipOrigin::kPool, stream);
  NoteHipAllocation(*ptr, size, allocation, stream);
  if (!capture.active())
    QueueFill(*ptr, size, stream, PrepareContents(*ptr, HipOrigin::kPool));
  return error;
}

HIP_INTERCEPTOR(hipMallocAsync, void **ptr, uptr size, HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipMallocAsync, ptr, size, stream);
  return AllocateInStream(call, ptr, size, nullptr, stream, [&](uptr bytes) {
    return REAL_HIP(hipMallocAsync)(ptr, bytes, stream);
  });
}

HIP_INTERCEPTOR(hipMallocFromPoolAsync, void **ptr, uptr size, HipPool pool,
                HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipMallocFromPoolAsync, ptr, size, pool, stream);
  return AllocateInStream(call, ptr, size, pool, stream, [&](uptr bytes) {
    return REAL_HIP(hipMallocFromPoolAsync)(ptr, bytes, pool, stream);
  });
}

HIP_INTERCEPTOR(hipFreeAsync, void *ptr, HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipFreeAsync, ptr, stream);
  const StreamCapture capture(stream);
  if (!capture.active()) {
    NoteFreeInStream(ptr, stream);
    UNINITIALIZED HipFree free(call, ptr, &stream);
    return free.Run(
        [&](void *real) { return REAL_HIP(hipFreeAsync)(real, stream); });
  }
  // A version of HIP without free nodes returns the block to its pool at once.
  // The graph is meant to use the block later, so it is not poisoned.
  BufferedStackTrace stack;
  call.UnwindInto(&stack);
  const HipError error = REAL_HIP(hipFreeAsync)(ptr, stream);
  if (const HipGraphNode node = capture.NewNode(error)) {
    RecordGraphNode(node, MemoryStep(GraphStep::kFree, ptr));
  } else if (error == kHipSuccess) {
    NoteHipFree(ptr);
    EndPoolUse(reinterpret_cast<uptr>(ptr));
  }
  return error;
}

HIP_INTERCEPTOR(hipHostRegister, void *ptr, uptr size, u32 register_flags) {
  HIP_INTERCEPTOR_ENTER(hipHostRegister, ptr, size, register_flags);
  call.set_ranges_checked();
  DeviceRangeChecker check(call.function(), call.pc(), call.bp());
  if (flags()->check_hip_calls)
    check.Lock(ptr, size);
  if (check.has_reported())
    return RefuseHipCall();
  const HipError error = REAL_HIP(hipHostRegister)(ptr, size, register_flags);
  if (error == kHipSuccess)
    NotePinnedMemory(ptr, size);
  if (error == kHipSuccess && flags()->check_hip_calls) {
    BufferedStackTrace stack;
    call.Unwind(&stack);
    AddRegistration(reinterpret_cast<uptr>(ptr), size, CurrentHipDevice(),
                    RecordStack(stack));
  }
  return error;
}

HIP_INTERCEPTOR(hipHostUnregister, void *ptr) {
  HIP_INTERCEPTOR_ENTER(hipHostUnregister, ptr);
  if (ReportIfBadRelease(call, ptr, HipOrigin::kNone))
    return RefuseHipCall();
  // After the call, another thread may register the same range.
  Registration taken;
  const bool is_known = TakeRegistration(reinterpret_cast<uptr>(ptr), &taken);
  const HipWait wait = HipWait::ForFree(ptr);
  const HipError error = wait.End(REAL_HIP(hipHostUnregister)(ptr));
  if (is_known && error != kHipSuccess)
    RestoreRegistration(taken);
  ReportPendingKernelErrors();
  return error;
}
