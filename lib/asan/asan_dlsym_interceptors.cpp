//===-- asan_dlsym_interceptors.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Intercepts dlsym and dlvsym. A program that looks up an HSA or HIP function
// on a library's handle would bypass our interceptor, so the lookup returns the
// interceptor instead.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_rocm_interceptor.h"

using namespace __asan;

// RTLD_NEXT. We cannot include <dlfcn.h>, whose declarations differ from the
// interceptors'.
static constexpr sptr kRtldNext = -1;

// Runs before ASan is initialized too: its own start-up uses dlsym.
static const RocmInterceptor *FindInterceptor(void *handle, const char *name) {
  return reinterpret_cast<sptr>(handle) == kRtldNext
             ? nullptr
             : FindRocmInterceptor(name);
}

// Whether the caller defines the function too. Such an interposer is looking
// for the real function, and our interceptor would lead back to the interposer.
static bool IsInterposer(uptr pc, const RocmInterceptor &interceptor) {
  return ElfModule::FindIf([&](const ElfModule &module) {
    return module.Contains(pc) &&
           !module.Contains(reinterpret_cast<uptr>(&interceptor)) &&
           module.FindExport(interceptor.name);
  });
}

static bool IsDefinedElsewhere(const RocmInterceptor &interceptor) {
  return ElfModule::FindIf([&](const ElfModule &module) {
    return !module.Contains(reinterpret_cast<uptr>(&interceptor)) &&
           module.FindExport(interceptor.name);
  });
}

static void *Redirect(const RocmInterceptor &interceptor, void *found,
                      uptr caller_pc) {
  void *ours = reinterpret_cast<void *>(interceptor.address);
  // A program that probes for ROCm, or for a newer version's function, must not
  // find us in its place. The failed lookup leaves the message for dlerror.
  if (found == ours)
    return IsDefinedElsewhere(interceptor)
               ? ours
               : FindNextDefinition(interceptor.name);
  if (!found || IsInterposer(caller_pc, interceptor))
    return found;
  AsanInitFromRtl();
  interceptor.library().NoteLocation(found);
  return ours;
}

// Defined in the library with which `amdgpu-asan run` interposes on hiprtc.
extern "C" SANITIZER_WEAK_ATTRIBUTE SANITIZER_INTERFACE_ATTRIBUTE bool
__amdgpu_asan_hiprtc_dlsym(void *handle, const char *name, uptr caller_pc,
                           void **result);

// The loader resolves RTLD_NEXT and RTLD_DEFAULT relative to the return
// address, so lookups that we do not redirect are forwarded by a tail call.

INTERCEPTOR(void *, dlsym, void *handle, const char *name) {
  if (const RocmInterceptor *interceptor = FindInterceptor(handle, name))
    return Redirect(*interceptor, GetRealDlsym()(handle, name),
                    GET_CALLER_PC());
  void *result;
  if (&__amdgpu_asan_hiprtc_dlsym && !internal_strncmp(name, "hiprtc", 6) &&
      __amdgpu_asan_hiprtc_dlsym(handle, name, GET_CALLER_PC(), &result))
    return result;
  [[clang::musttail]] return GetRealDlsym()(handle, name);
}

INTERCEPTOR(void *, dlvsym, void *handle, const char *name,
            const char *version) {
  if (const RocmInterceptor *interceptor = FindInterceptor(handle, name))
    return Redirect(*interceptor, GetRealDlvsym()(handle, name, version),
                    GET_CALLER_PC());
  [[clang::musttail]] return GetRealDlvsym()(handle, name, version);
}
