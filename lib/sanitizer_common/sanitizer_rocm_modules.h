//===-- sanitizer_rocm_modules.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells ROCm's own code from the program's.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_ROCM_MODULES_H
#define SANITIZER_ROCM_MODULES_H

#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __sanitizer {

class ElfModule;

bool IsRocmRuntimeLibrary(const ElfModule &module);

// Records where ROCm's libraries are currently loaded. Earlier ranges are kept,
// since a stack may outlive a library that it passes through. Returns false if
// no ROCm library has ever been found.
bool RecordRocmModules();

// Whether `addr` is in code or data of a recorded library. Lock-free.
bool IsInRocmModule(uptr addr);

// Whether the caller of an HSA function is the application or OpenMP's library,
// which has no kernels of its own. May take the loader's lock.
bool ActsForApplication(uptr caller_pc);

}  // namespace __sanitizer

#endif  // SANITIZER_ROCM_MODULES_H
