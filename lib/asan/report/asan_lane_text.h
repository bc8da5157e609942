//===-- asan_lane_text.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of a report's text that lists the work-items of a wave.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_LANE_TEXT_H
#define ASAN_LANE_TEXT_H

#include "asan/report/asan_finding.h"

namespace __asan {

void PrintLanes(const WaveFacts &wave);

}  // namespace __asan

#endif  // ASAN_LANE_TEXT_H
