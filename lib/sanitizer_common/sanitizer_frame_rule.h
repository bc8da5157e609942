//===-- sanitizer_frame_rule.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads from a module's unwind tables how to get from a frame of x86-64 code to
// its caller's.
//
//===----------------------------------------------------------------------===//
#ifndef SANITIZER_FRAME_RULE_H
#define SANITIZER_FRAME_RULE_H

#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __sanitizer {

// The canonical frame address (CFA) is the stack pointer before the call that
// made the frame. The return address lies right below it.
struct FrameRule {
  enum Kind : u8 {
    kUnsupported,  // Needs the full unwinder, as a signal's frame does.
    kOutermost,
    kNoTable,   // The code has no unwind table, but may have a frame pointer.
    kFromRsp,   // The CFA is rsp + cfa_offset.
    kFromRbp,   // The CFA is rbp + cfa_offset.
    kRealigned  // The CFA is stored at rbp - cfa_offset, the old rbp at rbp.
  };

  Kind kind;
  uptr cfa_offset;
  // The caller's rbp is stored this far below the CFA. It is 0 if the register
  // still holds that value.
  uptr rbp_offset;
};

// The rule for the frame that a call returns to at `return_address`. This takes
// the dynamic loader's lock, and is too slow to do for each frame of each call.
FrameRule FindFrameRule(uptr return_address);

}  // namespace __sanitizer

#endif  // SANITIZER_FRAME_RULE_H
