// Says in one line what a finding is, for viewers that show nothing else.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_SENTENCE_H
#define AMDGPU_ASAN_REPORT_SENTENCE_H

#include "findings.h"

#include <string>

namespace amdgpu_asan {

/// The report's first line, then the access, the distance from the block and
/// the ranks, as far as they are known.
std::string sentenceAbout(const Finding &Error);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_SENTENCE_H
