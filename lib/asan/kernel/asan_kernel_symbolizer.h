//===-- asan_kernel_symbolizer.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns addresses in GPU code into source locations.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_SYMBOLIZER_H
#define ASAN_KERNEL_SYMBOLIZER_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

// A code object as AMD's libraries name it: a part of an open file, or with no
// file, of memory.
struct CodeObjectSource {
  fd_t file;
  u64 offset;
  u64 size;
  uptr load_bias;
};

// The address of the call that returns to `return_address`.
inline uptr CallBefore(uptr return_address) { return return_address - 4; }

// The frames at `pc`, inlined ones first; at least one. `source` may be null,
// and serves where `pc` is in no code object of our list. Hold the report lock.
SymbolizedStack *SymbolizeKernelPc(uptr pc, const CodeObjectSource *source);

// Appends one line for each frame, counting from `*number`.
void RenderKernelFrames(const SymbolizedStack *frames, uptr *number,
                        InternalScopedString *text);

}  // namespace __asan

#endif  // ASAN_KERNEL_SYMBOLIZER_H
