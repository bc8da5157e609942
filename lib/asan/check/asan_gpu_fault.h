//===-- asan_gpu_fault.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Explains a GPU memory fault.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_FAULT_H
#define ASAN_GPU_FAULT_H

#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

void InitializeGpuFaults();

// Prints a fatal report, which ends the process as other fatal reports do.
void ExplainGpuMemoryFault(const __sanitizer::HsaEvent &fault);

}  // namespace __asan

#endif  // ASAN_GPU_FAULT_H
