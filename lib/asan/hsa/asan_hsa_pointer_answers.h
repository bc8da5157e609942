//===-- asan_hsa_pointer_answers.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Caches ROCr's answer to hsa_amd_pointer_info for each block, since the blocks
// in the quarantine slow down ROCr's own search.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HSA_POINTER_ANSWERS_H
#define ASAN_HSA_POINTER_ANSWERS_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

// Both functions take ROCr's own answer, which includes the redzones. Its
// `size` field is the length of the struct. RepeatAnswer() returns false if it
// has no cached answer that fits.
void RememberAnswer(const DeviceBlock &block, const HsaPointerInfo &answer);
bool RepeatAnswer(const DeviceBlock &block, HsaPointerInfo *answer);

}  // namespace __asan

#endif  // ASAN_HSA_POINTER_ANSWERS_H
