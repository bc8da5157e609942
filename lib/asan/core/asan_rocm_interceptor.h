//===-- asan_rocm_interceptor.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// How interceptors of ROCm's functions are declared.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_ROCM_INTERCEPTOR_H
#define ASAN_ROCM_INTERCEPTOR_H

#include "asan/asan_internal.h"
#include "interception/interception.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

// An entry of the table with which dlsym returns our interceptor in place of
// the real function.
struct RocmInterceptor {
  const char *name;
  void (*address)();
  LazyLibrary &(*library)();
};

// Null if there is none.
const RocmInterceptor *FindRocmInterceptor(const char *name);

}  // namespace __asan

// Unlike INTERCEPTOR, this has no REAL pointer to be set at start-up: the
// library is usually not loaded by then. The linker gathers the table.
#define ROCM_INTERCEPTOR(library, result, name, ...)                       \
  DECLARE_WRAPPER(result, name, __VA_ARGS__)                               \
  __attribute__((used, retain, section("asan_rocm_interceptors"),          \
                 aligned(sizeof(void *)))) static __asan::RocmInterceptor  \
      rocm_interceptor_##name = {                                          \
          #name, reinterpret_cast<void (*)()>(TRAMPOLINE(name)), library}; \
  extern "C" INTERCEPTOR_ATTRIBUTE result WRAP(name)(__VA_ARGS__)

#define HSA_INTERCEPTOR(name, ...) \
  ROCM_INTERCEPTOR(HsaLibrary, HsaStatus, name, __VA_ARGS__)

// Keeps the HSA runtime from shutting down between our bookkeeping and the real
// call. If it has already shut down, returns the status that it would return.
#define HSA_INTERCEPTOR_ENTER(name)            \
  AsanInitFromRtl();                           \
  const ScopedHsaCall call(HsaFunction::name); \
  if (UNLIKELY(!call.admitted())) {            \
    LogSkippedHsaCall(HsaFunction::name);      \
    return kHsaNotInitialized;                 \
  }

#endif  // ASAN_ROCM_INTERCEPTOR_H
