//===-- asan_hip_calls.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Calls into the HIP runtime, and the scope that tells that the application is
// inside one of its calls.
//
//   HIP_INTERCEPTOR(hipMemset, void *dst, int value, uptr size) {
//     HIP_INTERCEPTOR_ENTER(hipMemset, dst, value, size);
//     ...
//     return REAL_HIP(hipMemset)(dst, value, size);
//   }
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_CALLS_H
#define ASAN_HIP_CALLS_H

#include "asan/asan_stack.h"
#include "asan/core/asan_hip_last_error.h"
#include "asan/core/asan_hip_library.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_rocm_interceptor.h"

namespace __asan {

// A HIP function that we call for our own purposes. The call leaves the
// thread's last error unchanged.
template <class Signature>
struct OwnHipFunction;

template <class Result, class... Parameters>
struct OwnHipFunction<Result(Parameters...)> {
  RealHipFunction<Result(Parameters...)> real;

  Result operator()(Parameters... arguments) {
    const ScopedHipLastError last_error;
    return real(arguments...);
  }

  // Makes the call on the application's behalf, so it does set the last error.
  Result ForApplication(Parameters... arguments) { return real(arguments...); }
};

// Tries a modified form of the application's call. If it fails, the thread's
// last error is left unchanged.
template <class Call>
HipError TryHipCall(Call call) {
  ScopedHipLastError last_error;
  const HipError error = call();
  if (error == kHipSuccess)
    last_error.Dismiss();
  return error;
}

// Calls are written real_hip::hipGetDevice(&device).
namespace real_hip {
#define HIP_FUNCTION(name, parameters) \
  inline OwnHipFunction<HipError parameters> name = {{#name, {}}};
#include "asan/core/asan_hip_functions.inc"
#undef HIP_FUNCTION
}  // namespace real_hip

bool HipIsAtLeast(u32 major, u32 minor = 0);

int CurrentHipDevice();

// Makes a device the thread's current one for a while.
class ScopedHipDevice {
 public:
  explicit ScopedHipDevice(int device);
  ~ScopedHipDevice();
  ScopedHipDevice(const ScopedHipDevice &) = delete;
  ScopedHipDevice &operator=(const ScopedHipDevice &) = delete;

 private:
  const int outer_;
  const bool is_changed_;
};

// Turns hipStreamLegacy into the null stream, since not every function of every
// HIP version accepts it.
inline HipStream WithoutLegacyName(HipStream stream) {
  return reinterpret_cast<uptr>(stream) == kHipLegacyStream ? nullptr : stream;
}

inline int DeviceOfStream(HipStream stream) {
  return real_hip::hipGetStreamDeviceId(WithoutLegacyName(stream));
}

// Spans an intercepted HIP call. HIP also calls its own exported functions, and
// such calls are not the application's. Takes no lock and does not unwind.
class ScopedHipCall {
 public:
  // `pc` and `bp` are the interceptor's.
  ScopedHipCall(const char *function, uptr pc, uptr bp, uptr caller_pc);
  ~ScopedHipCall();
  ScopedHipCall(const ScopedHipCall &) = delete;
  ScopedHipCall &operator=(const ScopedHipCall &) = delete;

  // The application's call that this thread is inside of, or null.
  static ScopedHipCall *Current();

  bool by_application() const { return by_application_; }
  const char *function() const { return function_; }
  uptr pc() const { return pc_; }
  uptr bp() const { return bp_; }

  // Takes the stack, starting at the interceptor. Whatever the call allocates,
  // maps or frees through HSA afterwards is recorded with this stack. Call it
  // from the interceptor or a close callee. `stack` must outlive the HIP call.
  void UnwindInto(BufferedStackTrace *stack);
  // Like UnwindInto(), but the stack is not kept for later use.
  void Unwind(BufferedStackTrace *stack) const;
  // Null before UnwindInto().
  const BufferedStackTrace *stack() const { return stack_; }

  // Set if the call allocates for the application. The block is then no slab of
  // device-side malloc, and need not keep a slab's alignment.
  void set_allocates() { allocates_ = true; }
  bool allocates() const { return allocates_; }
  // The size of the call's last HSA allocation. That is the application's
  // block, since HIP allocates its own buffers first.
  void set_last_allocation_size(uptr size) { last_allocation_size_ = size; }
  uptr last_allocation_size() const { return last_allocation_size_; }

  // Set if the HIP interceptor checks the application's ranges. The HSA calls
  // that HIP makes for them are then not reported again.
  void set_ranges_checked() { ranges_checked_ = true; }
  bool ranges_checked() const { return ranges_checked_; }

  // Set if the call waits for the GPU, or asks whether its work is done.
  void set_waits() { waits_ = true; }
  bool waits() const { return waits_; }

  // The stream in which the access that is being checked will run.
  void set_stream(StreamId stream) { stream_ = stream; }
  StreamId stream() const { return stream_; }

 private:
  const char *const function_;
  const uptr pc_;
  const uptr bp_;
  const BufferedStackTrace *stack_ = nullptr;
  StreamId stream_ = StreamId::kNone;
  uptr last_allocation_size_ = 0;
  bool by_application_;
  bool ranges_checked_ = false;
  bool allocates_ = false;
  bool waits_ = false;
};

// Returns hipErrorInvalidValue, and makes it the thread's last error.
inline HipError RefuseHipCall() {
  real_hip::hipGetDevice.ForApplication(nullptr);
  return kHipInvalidValue;
}

// Returns hipSuccess, with the effect that a successful call has on the
// thread's last error.
inline HipError SucceedHipCall() {
  int device;
  return real_hip::hipGetDevice.ForApplication(&device);
}

inline StreamId StreamOfHipCall() {
  const ScopedHipCall *call = ScopedHipCall::Current();
  return call ? call->stream() : StreamId::kNone;
}

// The stack of the application's current HIP call, if that has taken one.
inline const BufferedStackTrace *StackOfHipCall() {
  const ScopedHipCall *call = ScopedHipCall::Current();
  return call ? call->stack() : nullptr;
}

}  // namespace __asan

// Takes the parentheses from a list that was passed as one macro argument.
#define EXPAND(...) __VA_ARGS__

#define REAL_HIP(name) real_hip_##name

// For the few functions that do not return an error code.
#define HIP_INTERCEPTOR_RETURNING(result, name, ...)                           \
  static __asan::RealHipFunction<result(__VA_ARGS__)> REAL_HIP(name) = {#name, \
                                                                        {}};   \
  ROCM_INTERCEPTOR(__asan::HipLibrary, result, name, __VA_ARGS__)

#define HIP_INTERCEPTOR(name, ...) \
  HIP_INTERCEPTOR_RETURNING(__asan::HipError, name, __VA_ARGS__)

// Declares the ScopedHipCall `call` in an interceptor.
#define HIP_CALL_SCOPE(name)                                    \
  __asan::AsanInitFromRtl();                                    \
  __asan::ScopedHipCall call(#name, StackTrace::GetCurrentPc(), \
                             GET_CURRENT_FRAME(), GET_CALLER_PC())

// Like HIP_CALL_SCOPE, but forwards a call that is not the application's
// unchanged, and returns.
#define HIP_INTERCEPTOR_ENTER(name, ...) \
  HIP_CALL_SCOPE(name);                  \
  if (!call.by_application())            \
  return REAL_HIP(name)(__VA_ARGS__)

#endif  // ASAN_HIP_CALLS_H
