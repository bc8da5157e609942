//===-- asan_hsa_pointer_answers.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Remembers what hsa_amd_pointer_info has said about a block, to say it again
// for that block. Blocks in the quarantine slow ROCr's own search down.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HSA_POINTER_ANSWERS_H
#define ASAN_HSA_POINTER_ANSWERS_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

// Both are about ROCr's own answer, which includes the redzones. Its `size`
// says how long the struct is.
void RememberAnswer(const DeviceBlock &block, const HsaPointerInfo &answer);
bool RepeatAnswer(const DeviceBlock &block, HsaPointerInfo *answer);

}  // namespace __asan

#endif  // ASAN_HSA_POINTER_ANSWERS_H
