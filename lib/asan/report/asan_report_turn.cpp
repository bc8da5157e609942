//===-- asan_report_turn.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps a report and another thread's leak check apart.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_report_turn.h"

#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_turn.h"

namespace __asan {

static Turn turn;

bool TakeReportTurn() { return turn.Take("report or leak check"); }

void EndReportTurn() { turn.End(); }

ScopedReportTurn::ScopedReportTurn() : has_turn_(TakeReportTurn()) {}

ScopedReportTurn::~ScopedReportTurn() {
  if (has_turn_)
    EndReportTurn();
}

}  // namespace __asan
