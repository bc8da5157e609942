//===-- asan_canary_report.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The report about a changed canary.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_REPORT_H
#define ASAN_CANARY_REPORT_H

#include "asan/report/asan_finding.h"

namespace __asan {

struct ChangedCanary {
  DeviceBlock block;
  CanaryDamage damage;
  CanaryOccasion occasion;
  u64 innocent_launch;  // The canary was intact after this launch.
};

// Does nothing if every launch that may have changed the canary is left out, by
// a suppression, check_kernels or skip_launches.
void ReportChangedCanary(const ChangedCanary &canary);

}  // namespace __asan

#endif  // ASAN_CANARY_REPORT_H
