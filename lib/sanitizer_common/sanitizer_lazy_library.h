//===-- sanitizer_lazy_library.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the real functions behind interceptors for a library that the program
// may load late, privately, or never.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_LAZY_LIBRARY_H
#define SANITIZER_LAZY_LIBRARY_H

#include "sanitizer_common/sanitizer_atomic.h"
#include "sanitizer_common/sanitizer_elf_module.h"

namespace __sanitizer {

// Thread-safe without a lock: threads that race to resolve a function all get
// the same answer. A library stays loaded once a function was found in it.
// Constant-initialized.
class LazyLibrary {
 public:
  // `stem` is the start of the library's file name, such as "libm.so". `soname`
  // is loaded if a function is called although the program has not loaded the
  // library. That happens when the linker drops a library because our
  // interceptors satisfy all of its uses.
  constexpr LazyLibrary(const char *stem, const char *soname,
                        const char *path_flag)
      : stem_(stem), soname_(soname), path_flag_(path_flag) {}

  // Names the library's file, overriding the search. May be empty.
  void SetPath(const char *path) { path_ = path; }

  // The function to forward to, or null. `cache` starts as zero.
  void *Resolve(const char *name, atomic_uintptr_t *cache) {
    const uptr cached = atomic_load(cache, memory_order_acquire);
    if (LIKELY(cached > kMissing))
      return reinterpret_cast<void *>(cached);
    return cached == kMissing ? nullptr : ResolveSlowly(name, cache);
  }

  bool Matches(const ElfModule &module) const;

  // Tells where the library is: the program has looked up one of its functions,
  // and found it at `addr`.
  void NoteLocation(const void *addr);

 private:
  static constexpr uptr kMissing = 1;

  void *ResolveSlowly(const char *name, atomic_uintptr_t *cache);
  void *Open();
  void *Keep(void *handle);

  const char *const stem_;
  const char *const soname_;
  const char *const path_flag_;
  const char *path_ = "";
  atomic_uintptr_t handle_ = {};
  atomic_uint8_t warned_ = {};
};

// The C library's dlsym and dlvsym, whatever intercepts them.
using DlsymFunction = void *(*)(void *handle, const char *name);
using DlvsymFunction = void *(*)(void *handle, const char *name,
                                 const char *version);
DlsymFunction GetRealDlsym();
DlvsymFunction GetRealDlvsym();

// Looks `name` up in the libraries that come after the sanitizer.
void *FindNextDefinition(const char *name);

}  // namespace __sanitizer

#endif  // SANITIZER_LAZY_LIBRARY_H
