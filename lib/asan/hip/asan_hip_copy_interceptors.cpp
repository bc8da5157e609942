//===-- asan_hip_copy_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of HIP's copies and sets. With the default flags, a valid call
// does not unwind the stack. Apart from asking for the current device, it makes
// extra HIP calls only in special cases, such as when it names a symbol, a
// capture is open, or a free is still queued in some stream.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_access.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_copy_races.h"
#include "asan/hip/asan_hip_graphs.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/hip/asan_hip_written.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_running_work.h"

using namespace __asan;

// A captured access is checked when its graph is launched.
template <class RealCall>
static HipError CaptureAccess(ScopedHipCall &call, const HipAccesses &accesses,
                              const StreamCapture &capture, RealCall real) {
  call.set_ranges_checked();
  const HipError error = real();
  if (const HipGraphNode node = capture.NewNode(error))
    RecordAccessNode(call, node, accesses);
  else if (!CheckHipAccesses(call, accesses) && error == kHipSuccess)
    return RefuseHipCall();
  else if (UNLIKELY(WritesAreTracked()))
    for (uptr i = 0; i < accesses.count; i++) MarkDestination(accesses[i]);
  return error;
}

template <class RealCall>
static HipError Access(ScopedHipCall &call, const HipAccesses &accesses,
                       HipStream stream, AccessOrder order, RealCall real) {
  PollStreamMarkers();
  const StreamCapture capture(stream);
  if (UNLIKELY(capture.active()))
    return CaptureAccess(call, accesses, capture, real);
  if (UNLIKELY(!CheckHipAccesses(call, accesses, &stream)))
    return RefuseHipCall();
  const uptr tracked = UNLIKELY(WritesAreTracked()) ? accesses.count : 0;
  for (uptr i = 0; i < tracked; i++) MarkDestination(accesses[i]);
  const HipError error =
      QueuedAccesses(call, accesses, stream, order).Run(real);
  if (error == kHipSuccess)
    NoteCopyQueued(stream);
  for (uptr i = 0; error == kHipSuccess && i < tracked; i++)
    CarryStateOfSource(accesses[i], stream);
  ReportPendingKernelErrors();
  PollStreamMarkers();
  // Any copy may wait, or be polled for. Only a plain set tells the host
  // nothing.
  const bool is_set = accesses.count == 1 && !accesses[0].src.beg;
  if (order != AccessOrder::kAsync || !is_set)
    WriteLatePoison();
  return error;
}

#define DEFINE(name, parameters, arguments, accesses, stream, order) \
  HIP_INTERCEPTOR(name, EXPAND parameters) {                         \
    HIP_INTERCEPTOR_ENTER(name, EXPAND arguments);                   \
    return Access(call, accesses, stream, AccessOrder::order,        \
                  [&] { return REAL_HIP(name)(EXPAND arguments); }); \
  }

// SYNC defines a call on the null stream, and ASYNC the form whose last
// parameter is a stream.
#define SYNC(name, parameters, arguments, access) \
  DEFINE(name, parameters, arguments, Only(access), nullptr, kBlocking)
#define ASYNC(name, parameters, arguments, access)    \
  DEFINE(name, (EXPAND parameters, HipStream stream), \
         (EXPAND arguments, stream), Only(access), stream, kAsync)
#define BOTH(name, ...) SYNC(name, __VA_ARGS__) ASYNC(name##Async, __VA_ARGS__)

// With -fgpu-default-stream=per-thread, programs call these _spt forms instead.
#define SYNC_SPT(name, parameters, arguments, access)     \
  DEFINE(name##_spt, parameters, arguments, Only(access), \
         PerThreadStream(nullptr), kBlocking)
#define ASYNC_SPT(name, parameters, arguments, access)                      \
  DEFINE(name##_spt, (EXPAND parameters, HipStream stream),                 \
         (EXPAND arguments, stream), Only(access), PerThreadStream(stream), \
         kAsync)
#define ALL_FOUR(name, ...)   \
  BOTH(name, __VA_ARGS__)     \
  SYNC_SPT(name, __VA_ARGS__) \
  ASYNC_SPT(name##Async, __VA_ARGS__)

// clang-format off
ALL_FOUR(hipMemcpy, (void *dst, const void *src, uptr size, u32 kind),
         (dst, src, size, kind), Copying(dst, src, size))
DEFINE(hipMemcpyWithStream,
       (void *dst, const void *src, uptr size, u32 kind, HipStream stream),
       (dst, src, size, kind, stream), Only(Copying(dst, src, size)), stream,
       kBlocking)
BOTH(hipMemcpyHtoD, (void *dst, const void *src, uptr size),
     (dst, src, size), Copying(dst, src, size))
BOTH(hipMemcpyDtoH, (void *dst, const void *src, uptr size),
     (dst, src, size), Copying(dst, src, size))
BOTH(hipMemcpyDtoD, (void *dst, const void *src, uptr size),
     (dst, src, size), Copying(dst, src, size))
BOTH(hipMemcpyPeer,
     (void *dst, int dst_device, const void *src, int src_device, uptr size),
     (dst, dst_device, src, src_device, size), Copying(dst, src, size))

ALL_FOUR(hipMemcpyToSymbol,
         (const void *symbol, const void *src, uptr size, uptr offset, u32 kind),
         (symbol, src, size, offset, kind),
         CopyingToSymbol(symbol, src, size, offset))
ALL_FOUR(hipMemcpyFromSymbol,
         (void *dst, const void *symbol, uptr size, uptr offset, u32 kind),
         (dst, symbol, size, offset, kind),
         CopyingFromSymbol(dst, symbol, size, offset))

ALL_FOUR(hipMemcpy2D,
         (void *dst, uptr dst_pitch, const void *src, uptr src_pitch,
          uptr width, uptr height, u32 kind),
         (dst, dst_pitch, src, src_pitch, width, height, kind),
         Copying(Rows(dst, dst_pitch, width, height),
                 Rows(src, src_pitch, width, height)))
ALL_FOUR(hipMemcpy3D, (const HipCopy3D *params), (params), Copying(params))
BOTH(hipMemcpy3DPeer, (const HipPeerCopy3D *params), (params), Copying(params))
BOTH(hipMemcpyParam2D, (const HipDriverCopy2D *params), (params),
     Copying(params))
SYNC(hipDrvMemcpy2DUnaligned, (const HipDriverCopy2D *params), (params),
     Copying(params))
BOTH(hipDrvMemcpy3D, (const void *params), (params), CopyingByDriver3D(params))

ALL_FOUR(hipMemcpy2DToArray,
         (HipArray dst, uptr x, uptr y, const void *src, uptr pitch, uptr width,
          uptr height, u32 kind),
         (dst, x, y, src, pitch, width, height, kind),
         Reading(Rows(src, pitch, width, height)))
ALL_FOUR(hipMemcpy2DFromArray,
         (void *dst, uptr pitch, HipArray src, uptr x, uptr y, uptr width,
          uptr height, u32 kind),
         (dst, pitch, src, x, y, width, height, kind),
         Writing(Rows(dst, pitch, width, height)))
SYNC(hipMemcpyToArray,
     (HipArray dst, uptr x, uptr y, const void *src, uptr size, u32 kind),
     (dst, x, y, src, size, kind), Reading(Bytes(src, size)))
SYNC(hipMemcpyFromArray,
     (void *dst, HipArray src, uptr x, uptr y, uptr size, u32 kind),
     (dst, src, x, y, size, kind), Writing(Bytes(dst, size)))
SYNC_SPT(hipMemcpyFromArray,
         (void *dst, HipArray src, uptr x, uptr y, uptr size, u32 kind),
         (dst, src, x, y, size, kind), Writing(Bytes(dst, size)))
BOTH(hipMemcpyHtoA, (HipArray dst, uptr offset, const void *src, uptr size),
     (dst, offset, src, size), Reading(Bytes(src, size)))
SYNC(hipMemcpyDtoA, (HipArray dst, uptr offset, const void *src, uptr size),
     (dst, offset, src, size), Reading(Bytes(src, size)))
BOTH(hipMemcpyAtoH, (void *dst, HipArray src, uptr offset, uptr size),
     (dst, src, offset, size), Writing(Bytes(dst, size)))
SYNC(hipMemcpyAtoD, (void *dst, HipArray src, uptr offset, uptr size),
     (dst, src, offset, size), Writing(Bytes(dst, size)))

ALL_FOUR(hipMemset, (void *dst, int value, uptr size), (dst, value, size),
         Writing(Bytes(dst, size)))
BOTH(hipMemsetD8, (void *dst, u8 value, uptr count), (dst, value, count),
     Writing(Elements(dst, count, sizeof(value))))
BOTH(hipMemsetD16, (void *dst, u16 value, uptr count), (dst, value, count),
     Writing(Elements(dst, count, sizeof(value))))
BOTH(hipMemsetD32, (void *dst, u32 value, uptr count), (dst, value, count),
     Writing(Elements(dst, count, sizeof(value))))
ALL_FOUR(hipMemset2D,
         (void *dst, uptr pitch, int value, uptr width, uptr height),
         (dst, pitch, value, width, height),
         Writing(Rows(dst, pitch, width, height)))
ALL_FOUR(hipMemset3D, (HipPitchedPointer dst, int value, HipExtent extent),
         (dst, value, extent), Setting(dst, extent))
#define SET_2D(bits)                                                       \
  BOTH(hipMemsetD2D##bits,                                                 \
       (void *dst, uptr pitch, u##bits value, uptr width, uptr height),    \
       (dst, pitch, value, width, height),                                 \
       Writing(ElementRows(dst, pitch, width, height, sizeof(value))))
SET_2D(8)
SET_2D(16)
SET_2D(32)

DEFINE(hipMemcpyBatchAsync,
       (void **dsts, void **srcs, uptr *sizes, uptr count, void *attributes,
        uptr *attribute_indices, uptr attribute_count, uptr *failed_index,
        HipStream stream),
       (dsts, srcs, sizes, count, attributes, attribute_indices,
        attribute_count, failed_index, stream),
       CopyBatch(dsts, srcs, sizes, count, failed_index), stream, kAsync)
DEFINE(hipMemcpy3DBatchAsync,
       (uptr count, HipBatchedCopy3D *copies, uptr *failed_index, u64 flags,
        HipStream stream),
       (count, copies, failed_index, flags, stream),
       CopyBatch(copies, count, failed_index), stream, kAsync)

#define WRITE_AND_WAIT(bits)                                               \
  DEFINE(hipStreamWriteValue##bits,                                        \
         (HipStream stream, void *ptr, u##bits value, u32 flags),          \
         (stream, ptr, value, flags),                                      \
         Only(Writing(Bytes(ptr, sizeof(value)))), stream, kStreamValue)   \
  DEFINE(hipStreamWaitValue##bits,                                         \
         (HipStream stream, void *ptr, u##bits value, u32 flags,           \
          u##bits mask),                                                   \
         (stream, ptr, value, flags, mask),                                \
         Only(Reading(Bytes(ptr, sizeof(value)))), stream, kStreamValue)
WRITE_AND_WAIT(32)
WRITE_AND_WAIT(64)
DEFINE(hipStreamBatchMemOp,
       (HipStream stream, u32 count, HipValueOperation *operations, u32 flags),
       (stream, count, operations, flags), ValueBatch(operations, count), stream,
       kStreamValue)
// clang-format on
