// Finds the real hiprtc behind the interposer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "hiprtc/library.h"

#include <cstring>
#include <initializer_list>

#include <dlfcn.h>
#include <link.h>

namespace amdgpu_asan::hiprtc {

static thread_local bool LookingUp;

bool isLookingUp() { return LookingUp; }

void *realSymbol(void *Scope, const char *Name) {
  LookingUp = true;
  void *Found = dlsym(Scope, Name);
  LookingUp = false;
  if (!Found)
    dlerror();
  return Found;
}

const char *fileAt(const void *Address) {
  Dl_info Info;
  return dladdr(Address, &Info) ? Info.dli_fname : nullptr;
}

const char *loadedLibrary(const char *Stem) {
  struct Search {
    const char *Stem, *Found;
  } Wanted{Stem, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info *Module, size_t, void *Data) {
        auto &[Stem, Found] = *static_cast<Search *>(Data);
        const char *Slash = std::strrchr(Module->dlpi_name, '/');
        if (Slash && std::strncmp(Slash + 1, Stem, std::strlen(Stem)) == 0)
          Found = Module->dlpi_name;
        return Found ? 1 : 0;
      },
      &Wanted);
  return Wanted.Found;
}

template <typename Function>
static void lookUp(Function *&Result, void *Scope, const char *Name) {
  Result = reinterpret_cast<Function *>(realSymbol(Scope, Name));
}

static Library inScope(void *Scope) {
  Library Found;
  lookUp(Found.Create, Scope, "hiprtcCreateProgram");
  lookUp(Found.AddName, Scope, "hiprtcAddNameExpression");
  lookUp(Found.Compile, Scope, "hiprtcCompileProgram");
  lookUp(Found.Destroy, Scope, "hiprtcDestroyProgram");
  return Found;
}

/// In a loaded library, or in those that it needs.
static Library inScopeOf(const char *File) {
  void *Handle = File ? dlopen(File, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!Handle) {
    dlerror();
    return {};
  }
  const Library Found = inScope(Handle);
  dlclose(Handle);
  // The executable's scope is the global one, in which we come first.
  const bool IsOurs = fileAt(reinterpret_cast<void *>(Found.Create)) ==
                      fileAt(reinterpret_cast<void *>(inScope));
  return IsOurs ? Library{} : Found;
}

Library Library::containing(const void *Function) {
  return inScopeOf(fileAt(Function));
}

// Before ROCm 7, both libhiprtc and libamdhip64 have the functions, and neither
// can use the other's programs. So the search is in the loader's own order.
Library Library::seenFrom(const void *Caller) {
  Library Found = inScope(RTLD_NEXT);
  if (!Found.isFound())
    Found = containing(Caller);
  // The caller may have left by a tail call.
  for (const char *Stem : {"libhiprtc.so", "libamdhip64.so"})
    if (!Found.isFound())
      Found = inScopeOf(loadedLibrary(Stem));
  return Found;
}

} // namespace amdgpu_asan::hiprtc
