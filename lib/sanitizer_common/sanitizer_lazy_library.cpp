//===-- sanitizer_lazy_library.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the real functions of a library that may be loaded late or privately,
// such as ROCr or HIP, through the dynamic loader.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_lazy_library.h"

#include <dlfcn.h>

#include "sanitizer_common/sanitizer_common.h"

namespace __sanitizer {

static uptr FindLoaderFunction(const char *name, atomic_uintptr_t *cache) {
  uptr function = atomic_load_relaxed(cache);
  if (LIKELY(function))
    return function;
  ElfModule::FindIf([&](const ElfModule &module) {
    if (module.NameStartsWith("libc.so") || module.NameStartsWith("libdl.so"))
      function = module.FindExport(name);
    return function != 0;
  });
  CHECK(function);
  atomic_store_relaxed(cache, function);
  return function;
}

DlsymFunction GetRealDlsym() {
  static atomic_uintptr_t cache;
  return reinterpret_cast<DlsymFunction>(FindLoaderFunction("dlsym", &cache));
}

DlvsymFunction GetRealDlvsym() {
  static atomic_uintptr_t cache;
  return reinterpret_cast<DlvsymFunction>(FindLoaderFunction("dlvsym", &cache));
}

// dlsym resolves RTLD_NEXT relative to its return address, so this must not be
// a tail call.
NOINLINE __attribute__((disable_tail_calls)) void *FindNextDefinition(
    const char *name) {
  return GetRealDlsym()(RTLD_NEXT, name);
}

// Takes a reference to the module at `addr` without changing its scope.
static void *OpenModuleAt(const void *addr) {
  Dl_info info;
  return dladdr(addr, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                             : nullptr;
}

void *LazyLibrary::Keep(void *handle) {
  uptr kept = 0;
  if (atomic_compare_exchange_strong(&handle_, &kept,
                                     reinterpret_cast<uptr>(handle),
                                     memory_order_acq_rel))
    return handle;
  return reinterpret_cast<void *>(kept);
}

bool LazyLibrary::Matches(const ElfModule &module) const {
  return module.NameStartsWith(stem_) ||
         (path_[0] && module.NameStartsWith(StripModuleName(path_)));
}

void LazyLibrary::NoteLocation(const void *addr) {
  if (!path_[0] && !atomic_load_relaxed(&handle_))
    Keep(OpenModuleAt(addr));
}

void *LazyLibrary::Open() {
  if (const uptr kept = atomic_load(&handle_, memory_order_acquire))
    return reinterpret_cast<void *>(kept);
  uptr loaded = 0;
  if (!path_[0]) {
    ElfModule::FindIf([&](const ElfModule &module) {
      if (Matches(module))
        loaded = module.beg();
      return loaded != 0;
    });
  }
  void *handle = loaded ? OpenModuleAt(reinterpret_cast<void *>(loaded))
                        : dlopen(path_[0] ? path_ : soname_, RTLD_LAZY);
  return Keep(handle);
}

void *LazyLibrary::ResolveSlowly(const char *name, atomic_uintptr_t *cache) {
  // The global scope comes first, so that other interposers stay in the chain.
  void *function = path_[0] ? nullptr : FindNextDefinition(name);
  if (function) {
    OpenModuleAt(function);
  } else if (void *handle = Open()) {
    function = GetRealDlsym()(handle, name);
  } else {
    if (!atomic_exchange(&warned_, 1, memory_order_relaxed))
      Report("WARNING: %s: cannot forward %s: %s. Name the library with %s=.\n",
             SanitizerToolName, name, dlerror(), path_flag_);
    return nullptr;  // Not remembered: the program may yet load the library.
  }
  dlerror();  // Hide our failed lookups from the program.
  atomic_store(cache, function ? reinterpret_cast<uptr>(function) : kMissing,
               memory_order_release);
  return function;
}

}  // namespace __sanitizer
