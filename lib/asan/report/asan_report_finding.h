//===-- asan_report_finding.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The one way by which a detector's finding becomes a report.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REPORT_FINDING_H
#define ASAN_REPORT_FINDING_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Call it with no lock held. Returns only if the finding is not fatal and
// halt_on_error=0, or if it is a GPU fault, whose outcome the runtime decides.
void ReportFinding(const Finding &finding);

// With suppress_equal_pcs, whether this is the first error at the site. A site
// is any number that tells it from the others.
bool IsFirstErrorAt(uptr site);

// The shadow byte that says why `bad_byte` is poisoned.
u8 ShadowOfBadByte(uptr bad_byte);

}  // namespace __asan

#endif  // ASAN_REPORT_FINDING_H
