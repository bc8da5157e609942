//===-- asan_hip_order_interceptors.cpp -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls for events, host functions, semaphores and
// memory that kernels share with the host. They serve detect_stream_races, and
// only forward while that is off, except that recording an event also lets the
// stream's queued frees take effect, and a host function gets the poison that
// was put off.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_kernel_pointers.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/hip/asan_hip_waits.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"

using namespace __asan;

#define ENTER(name, ...)                \
  if (!DetectsStreamRaces())            \
    return REAL_HIP(name)(__VA_ARGS__); \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__)

// A captured call orders only the nodes of its graph, not the streams.
static bool FindUnlessCaptured(HipStream stream, OrderedStream *id) {
  return !StreamCapture(stream).active() && FindOrderedStream(stream, id);
}

template <class RealCall>
static HipError Record(HipEvent event, HipStream stream, RealCall real) {
  OrderedStream id;
  if (!FindUnlessCaptured(stream, &id))
    return real();
  const StreamPoint point = NextInStream(id);
  const HipError error = real();
  if (error == kHipSuccess)
    SetPointOfEvent(event, point);
  return error;
}

// A checked kernel in another stream may wait for the event, and must then see
// the frees that were queued before the event.
static void FinishFreesBeforeEvent(HipStream stream) {
  if (UNLIKELY(StreamOrderClock()) && HasInstrumentedKernels() &&
      !StreamCapture(stream).active())
    FinishFreesBeforeNextWork(stream);
}

#define RECORD(name, on_stream, ...)        \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  FinishFreesBeforeEvent(on_stream);        \
  return Record(event, on_stream, [&] { return REAL_HIP(name)(__VA_ARGS__); })

HIP_INTERCEPTOR(hipEventRecord, HipEvent event, HipStream stream) {
  RECORD(hipEventRecord, stream, event, stream);
}

HIP_INTERCEPTOR(hipEventRecord_spt, HipEvent event, HipStream stream) {
  RECORD(hipEventRecord_spt, PerThreadStream(stream), event, stream);
}

HIP_INTERCEPTOR(hipEventRecordWithFlags, HipEvent event, HipStream stream,
                u32 options) {
  RECORD(hipEventRecordWithFlags, stream, event, stream, options);
}

HIP_INTERCEPTOR(hipEventDestroy, HipEvent event) {
  ENTER(hipEventDestroy, event);
  SetPointOfEvent(event, {});
  return REAL_HIP(hipEventDestroy)(event);
}

// This call succeeds only once both events have completed, so it counts as a
// wait for them.
HIP_INTERCEPTOR(hipEventElapsedTime, float *time, HipEvent start,
                HipEvent stop) {
  ENTER(hipEventElapsedTime, time, start, stop);
  const HipWait first = HipWait::ForEvent(start);
  const HipWait second = HipWait::ForEvent(stop);
  return second.End(
      first.End(REAL_HIP(hipEventElapsedTime)(time, start, stop)));
}

template <class RealCall>
static HipError WaitInStream(HipStream stream, HipEvent event, RealCall real) {
  const StreamPoint cause = HipWait::ForEvent(event).point();
  const HipError error = real();
  OrderedStream id;
  if (error == kHipSuccess && FindUnlessCaptured(stream, &id))
    QueueWaitFor(id, cause);
  return error;
}

#define WAIT_IN_STREAM_INTERCEPTOR(name, on_stream)                      \
  HIP_INTERCEPTOR(name, HipStream stream, HipEvent event, u32 options) { \
    ENTER(name, stream, event, options);                                 \
    return WaitInStream(on_stream, event, [&] {                          \
      return REAL_HIP(name)(stream, event, options);                     \
    });                                                                  \
  }

WAIT_IN_STREAM_INTERCEPTOR(hipStreamWaitEvent, stream)
WAIT_IN_STREAM_INTERCEPTOR(hipStreamWaitEvent_spt, PerThreadStream(stream))

// Wraps the program's host function, so that we see it begin and end without
// adding a callback to the stream.
template <class... Leading>
struct HostFunction {
  using Function = void (*)(Leading..., void *data);

  static void Run(Leading... leading, void *self) {
    const HostFunction queued = *static_cast<HostFunction *>(self);
    InternalFree(self);
    BeginHostFunction(queued.number);
    queued.function(leading..., queued.data);
    EndHostFunction(queued.number);
  }

  // `real` takes the function and its data.
  template <class RealCall>
  static HipError Queue(HipStream stream, Function function, void *data,
                        RealCall real) {
    OrderedStream id;
    if (!function || !FindUnlessCaptured(stream, &id))
      return real(function, data);
    auto *self =
        static_cast<HostFunction *>(InternalAlloc(sizeof(HostFunction)));
    *self = {function, data, QueueHostFunction(id)};
    const HipError error = real(Run, self);
    if (error != kHipSuccess) {
      EndHostFunction(self->number);
      InternalFree(self);
    }
    return error;
  }

  Function function;
  void *data;
  u64 number;
};

using PlainFunction = HostFunction<>;
using Callback = HostFunction<HipStream, HipError>;

#define HOST_FUNCTION_INTERCEPTOR(name, on_stream)                            \
  HIP_INTERCEPTOR(name, HipStream stream, PlainFunction::Function function,   \
                  void *data) {                                               \
    WriteLatePoison();                                                        \
    ENTER(name, stream, function, data);                                      \
    return PlainFunction::Queue(on_stream, function, data, [&](auto... run) { \
      return REAL_HIP(name)(stream, run...);                                  \
    });                                                                       \
  }

#define CALLBACK_INTERCEPTOR(name, on_stream)                            \
  HIP_INTERCEPTOR(name, HipStream stream, Callback::Function function,   \
                  void *data, u32 options) {                             \
    WriteLatePoison();                                                   \
    ENTER(name, stream, function, data, options);                        \
    return Callback::Queue(on_stream, function, data, [&](auto... run) { \
      return REAL_HIP(name)(stream, run..., options);                    \
    });                                                                  \
  }

HOST_FUNCTION_INTERCEPTOR(hipLaunchHostFunc, stream)
HOST_FUNCTION_INTERCEPTOR(hipLaunchHostFunc_spt, PerThreadStream(stream))
CALLBACK_INTERCEPTOR(hipStreamAddCallback, stream)
CALLBACK_INTERCEPTOR(hipStreamAddCallback_spt, PerThreadStream(stream))

HIP_INTERCEPTOR(hipSignalExternalSemaphoresAsync, const void *semaphores,
                const void *params, u32 count, HipStream stream) {
  ENTER(hipSignalExternalSemaphoresAsync, semaphores, params, count, stream);
  if (OrderedStream id; FindUnlessCaptured(stream, &id))
    ExcuseCopiesBefore(NextInStream(id));
  return REAL_HIP(hipSignalExternalSemaphoresAsync)(semaphores, params, count,
                                                    stream);
}

HIP_INTERCEPTOR(hipWaitExternalSemaphoresAsync, const void *semaphores,
                const void *params, u32 count, HipStream stream) {
  ENTER(hipWaitExternalSemaphoresAsync, semaphores, params, count, stream);
  if (OrderedStream id; FindUnlessCaptured(stream, &id))
    QueueGate(id, Gate::kBehindAnyStream);
  return REAL_HIP(hipWaitExternalSemaphoresAsync)(semaphores, params, count,
                                                  stream);
}

// A program asks for this pointer to give it to kernels.
HIP_INTERCEPTOR(hipHostGetDevicePointer, void **device_ptr, void *ptr,
                u32 options) {
  ENTER(hipHostGetDevicePointer, device_ptr, ptr, options);
  const HipError error =
      REAL_HIP(hipHostGetDevicePointer)(device_ptr, ptr, options);
  PinnedRegion region;
  if (error != kHipSuccess ||
      !FindPinnedRegion(reinterpret_cast<uptr>(ptr), &region))
    return error;
  // If the device's address differs from the host's, we would not recognize it
  // among a kernel's arguments.
  if (*device_ptr != ptr)
    NoteHiddenFlag();
  NoteKnownToKernels(region);
  return error;
}
