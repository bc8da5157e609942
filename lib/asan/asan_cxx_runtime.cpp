//===-- asan_cxx_runtime.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the C++ runtime of a program that loads it after ASan has started, as
// Python does. The shared ASan runtime links none, because the system's
// libstdc++ would then take the place of a newer one that comes with ROCm.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_device_hooks.h"
#include "sanitizer_common/sanitizer_elf_module.h"

namespace __asan {

uptr FindInCxxRuntime(const char *name, const void *type_info) {
  // Privately loaded libraries may each have a C++ runtime. The thrown type's
  // type_info has its virtual table in the one that this exception belongs to.
  const uptr vtable = type_info ? *static_cast<const uptr *>(type_info) : 0;
  uptr function = 0;
  ElfModule::FindIf([&](const ElfModule &module) {
    if (module.Contains(reinterpret_cast<uptr>(&FindInCxxRuntime)))
      return false;
    const bool owns_type = module.Contains(vtable);
    if (const uptr found = owns_type || !function ? module.FindExport(name) : 0)
      function = found;
    return owns_type && function;
  });
  return function;
}

}  // namespace __asan
