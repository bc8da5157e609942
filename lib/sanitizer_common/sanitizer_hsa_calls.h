//===-- sanitizer_hsa_calls.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Calls the real HSA functions, and keeps the HSA runtime from shutting down
// during a call. The sanitizer writes such a call like this:
//   HsaStatus status = real::hsa_memory_copy(dst, src, size);
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_HSA_CALLS_H
#define SANITIZER_HSA_CALLS_H

#include "sanitizer_common/sanitizer_hsa_types.h"
#include "sanitizer_common/sanitizer_lazy_library.h"

namespace __sanitizer {

enum class HsaFunction : u8 {
#define HSA_FUNCTION(name, parameters) name,
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
  kCount
};

const char *HsaFunctionName(HsaFunction function);
LazyLibrary &HsaLibrary();

// The real function, or null if the loaded version lacks it.
void *ResolveHsaFunction(HsaFunction function);

// Marks the thread as being inside the HSA runtime, or about to be, so that the
// last hsa_shut_down waits for it. It is not a lock: scopes nest, and never
// wait. An outermost scope that starts after the shutdown has begun is not
// admitted, and its owner must not call the runtime.
class ScopedHsaCall {
 public:
  explicit ScopedHsaCall(HsaFunction function);
  ~ScopedHsaCall();
  ScopedHsaCall(const ScopedHsaCall &) = delete;
  ScopedHsaCall &operator=(const ScopedHsaCall &) = delete;

  bool admitted() const { return admitted_; }

 private:
  const HsaFunction function_;
  bool outermost_;
  bool admitted_;
};

// Lets this thread's calls through while the runtime starts or stops.
class ScopedHsaLifetimeChange {
 public:
  ScopedHsaLifetimeChange();
  ~ScopedHsaLifetimeChange();
};

// Waits for other threads to leave their scopes. If time runs out, returns
// false and one of the calls that is still going on.
bool WaitForHsaCalls(u32 timeout_seconds, HsaFunction *stuck);
void ForgetOtherThreadsHsaCalls();

// Logs the first call of each function that is not made because the runtime is
// shut down, and later their totals.
void LogSkippedHsaCall(HsaFunction function);
void LogSkippedHsaCallTotals();

template <class Signature>
struct RealHsaFunction;

template <class... Parameters>
struct RealHsaFunction<void(Parameters...)> {
  HsaFunction function;

  HsaStatus operator()(Parameters... arguments) const {
    const ScopedHsaCall call(function);
    if (UNLIKELY(!call.admitted())) {
      LogSkippedHsaCall(function);
      return kHsaNotInitialized;
    }
    return EvenIfShutDown(arguments...);
  }

  HsaStatus EvenIfShutDown(Parameters... arguments) const {
    void *target = ResolveHsaFunction(function);
    if (UNLIKELY(!target))
      return kHsaError;
    return reinterpret_cast<HsaStatus (*)(Parameters...)>(target)(arguments...);
  }
};

namespace real {
#define HSA_FUNCTION(name, parameters) \
  inline constexpr RealHsaFunction<void parameters> name = {HsaFunction::name};
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
}  // namespace real

}  // namespace __sanitizer

#endif  // SANITIZER_HSA_CALLS_H
