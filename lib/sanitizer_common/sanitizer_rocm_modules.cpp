//===-- sanitizer_rocm_modules.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records the address ranges of ROCm's runtime libraries, to tell their code
// from the program's.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_rocm_modules.h"

#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __sanitizer {

// Libraries that are built on these, such as rocBLAS, count as the program.
static const char *const kRuntimeLibraries[] = {
    "libhsakmt",
    "libdrm_amdgpu",
    "libamdhip64",
    "libhiprtc",
    "libamdocl",
    "libamd_comgr",
    "librocprofiler-register",
    "libomptarget",
    // The pip wheels' copies of libdrm, libnuma and the like.
    "librocm_sysdeps_",
};

struct ModuleRange {
  atomic_uintptr_t beg;
  atomic_uintptr_t end;
};

// Ranges are only ever appended. A slot that is claimed but not yet filled
// reads as an empty range.
static ModuleRange ranges[256];
static atomic_uintptr_t range_count;

bool IsRocmRuntimeLibrary(const ElfModule &module) {
  for (const char *name : kRuntimeLibraries)
    if (module.NameStartsWith(name))
      return true;
  return HsaLibrary().Matches(module);
}

bool RecordRocmModules() {
  ElfModule::FindIf([](const ElfModule &module) {
    if (!IsRocmRuntimeLibrary(module) ||
        (IsInRocmModule(module.beg()) && IsInRocmModule(module.end() - 1)))
      return false;
    const uptr slot = atomic_fetch_add(&range_count, 1, memory_order_relaxed);
    if (slot < ARRAY_SIZE(ranges)) {
      atomic_store_relaxed(&ranges[slot].beg, module.beg());
      atomic_store(&ranges[slot].end, module.end(), memory_order_release);
    }
    return false;
  });
  return atomic_load_relaxed(&range_count);
}

bool IsInRocmModule(uptr addr) {
  const uptr count =
      Min<uptr>(atomic_load_relaxed(&range_count), ARRAY_SIZE(ranges));
  for (uptr i = 0; i < count; i++)
    if (addr < atomic_load(&ranges[i].end, memory_order_acquire) &&
        addr >= atomic_load_relaxed(&ranges[i].beg))
      return true;
  return false;
}

bool ActsForApplication(uptr caller_pc) {
  return !IsInRocmModule(caller_pc) ||
         ElfModule::FindIf([&](const ElfModule &module) {
           return module.Contains(caller_pc) &&
                  module.NameStartsWith("libomptarget");
         });
}

}  // namespace __sanitizer
