//===-- asan_kernel_marks.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the pass tells the host about each kernel. With -fgpu-rdc, one code
// object may hold units that were built with checks and units that were not.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_MARKS_H
#define ASAN_KERNEL_MARKS_H

#define ASAN_KERNEL_MARKS_SECTION "asan_kernels"
#define ASAN_UNIT_CALLS_SECTION "asan_calls"

namespace __asan {

// One for each kernel of an instrumented unit, as LLVM lays out !pcsections.
struct KernelMark {
  int code_offset;  // From this field.
  unsigned code_size;
  unsigned is_checked;    // 0 for no_sanitize and the ignore list.
  unsigned notes_writes;  // It was built with --checks=uninit.
};

// A kernel or an exported function of an instrumented unit, and a function of
// another unit that it may reach. Each exported function also has an entry
// without a callee.
struct UnitCall {
  unsigned long long caller;
  unsigned long long callee;
};

// How a UnitCall names a function: by FNV-1a of its symbol.
inline unsigned long long HashSymbol(const char *name, unsigned long length) {
  unsigned long long hash = 0xcbf29ce484222325;
  for (unsigned long i = 0; i < length; i++)
    hash = (hash ^ static_cast<unsigned char>(name[i])) * 0x100000001b3;
  return hash;
}

}  // namespace __asan

#endif  // ASAN_KERNEL_MARKS_H
