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

// Where AMD's libraries say that a code object is: in a part of an open file
// or, if `file` is invalid, in memory at the address `offset`.
struct CodeObjectSource {
  fd_t file;
  u64 offset;
  u64 size;
  uptr load_bias;
};

// The address of the call that returns to `return_address`.
inline uptr CallBefore(uptr return_address) { return return_address - 4; }

// Returns the frames of the calls that return to these addresses, inlined ones
// first, and at least one for each address. `source` may be null, and is used
// for an address that is in no registered, instrumented code object. The caller
// owns the list.
SymbolizedStack *SymbolizeKernelStack(const uptr *return_addresses, uptr count,
                                      const CodeObjectSource *source);

struct CodeObject;
struct FunctionVariable {
  const char *name;  // Interned, or null.
  uptr line, size;
};

// Lists the variables and the parameters of the function that starts at
// `entry`. It finds none in code that was built without -g.
void ListVariablesOfFunction(const CodeObject &object, uptr entry,
                             InternalMmapVector<FunctionVariable> *variables);

}  // namespace __asan

#endif  // ASAN_KERNEL_SYMBOLIZER_H
