//===-- asan_report_finding.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns a finding into a report. Every detector reports through this file.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REPORT_FINDING_H
#define ASAN_REPORT_FINDING_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Call it with no lock held. Returns only if the finding is not fatal and
// halt_on_error=0. An error that the host has made before, at the same place,
// is not reported again.
void ReportFinding(const Finding &finding);

// Whether this is the first error at the site. A site is any number that
// identifies a place in the program. Always true with suppress_equal_pcs=0.
bool IsFirstErrorAt(uptr site);
// Whether the run goes on after errors, and has had one with this stack and
// `detail` before.
bool IsRepeatedCall(const StackTrace &stack, uptr detail = 0);

// The shadow byte that says why `bad_byte` is poisoned.
u8 ShadowOfBadByte(uptr bad_byte);

}  // namespace __asan

#endif  // ASAN_REPORT_FINDING_H
