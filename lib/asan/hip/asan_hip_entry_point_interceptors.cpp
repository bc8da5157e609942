//===-- asan_hip_entry_point_interceptors.cpp -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls that look up a function by name. HIP returns
// the address in its own library, and calls through that address would bypass
// our interceptors.
//
//===----------------------------------------------------------------------===//

#include <dlfcn.h>

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_rocm_interceptor.h"

using namespace __asan;

// Replaces `*function` with our interceptor of it. This uses the name of the
// function that HIP returned: depending on the flags and the version, that may
// be a variant of the requested one, such as its _spt form.
static HipError Redirect(HipError error, void **function) {
  Dl_info info;
  if (error == kHipSuccess && function && dladdr(*function, &info) &&
      info.dli_saddr == *function)
    if (const RocmInterceptor *ours = FindRocmInterceptor(info.dli_sname))
      *function = reinterpret_cast<void *>(ours->address);
  return error;
}

#define LOOK_UP(name, ...)                                    \
  HIP_INTERCEPTOR_ENTER(name, symbol, function, __VA_ARGS__); \
  return Redirect(REAL_HIP(name)(symbol, function, __VA_ARGS__), function)

#define PROC_ADDRESS_INTERCEPTOR(name)                                    \
  HIP_INTERCEPTOR(name, const char *symbol, void **function, int version, \
                  u64 flags, u32 *status) {                               \
    LOOK_UP(name, version, flags, status);                                \
  }

#define ENTRY_POINT_INTERCEPTOR(name)                                   \
  HIP_INTERCEPTOR(name, const char *symbol, void **function, u64 flags, \
                  u32 *status) {                                        \
    LOOK_UP(name, flags, status);                                       \
  }

PROC_ADDRESS_INTERCEPTOR(hipGetProcAddress)
PROC_ADDRESS_INTERCEPTOR(hipGetProcAddress_spt)
ENTRY_POINT_INTERCEPTOR(hipGetDriverEntryPoint)
ENTRY_POINT_INTERCEPTOR(hipGetDriverEntryPoint_spt)
