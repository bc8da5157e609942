//===-- asan_report_turn.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps a report and another thread's leak check apart. The leak check waits
// for ASan's thread registry while it holds the loader's lock. A report holds
// the registry, and needs the loader's lock to unwind and to symbolize.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REPORT_TURN_H
#define ASAN_REPORT_TURN_H

namespace __asan {

// Call EndReportTurn() if this returns true.
bool TakeReportTurn();
void EndReportTurn();

}  // namespace __asan

#endif  // ASAN_REPORT_TURN_H
