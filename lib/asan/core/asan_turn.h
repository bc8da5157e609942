//===-- asan_turn.h ---------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A lock that may be held across the program's code, and so is waited for only
// for a limited time.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_TURN_H
#define ASAN_TURN_H

#include "asan/asan_internal.h"

namespace __asan {

// Usable when zero-initialized.
class Turn {
 public:
  // Returns false if this thread has the turn already, or has given up waiting
  // for it. `what` names the other thread's work, for the warning.
  bool Take(const char *what);
  // Also call it in a forked child, which lacks the thread that had the turn.
  void End() { atomic_store(&holder_, 0, memory_order_release); }

 private:
  atomic_uint64_t holder_;
};

}  // namespace __asan

#endif  // ASAN_TURN_H
