//===-- asan_kernel_marks.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The layout of the two sections through which the compiler pass tells the host
// which kernels are checked. The host needs this for each kernel, since with
// -fgpu-rdc one code object may hold translation units that were built with
// checks and units that were not.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_MARKS_H
#define ASAN_KERNEL_MARKS_H

#define ASAN_KERNEL_MARKS_SECTION "asan_kernels"
#define ASAN_UNIT_CALLS_SECTION "asan_calls"

namespace __asan {

// There is one for each kernel of an instrumented unit. The layout is the one
// that LLVM emits for !pcsections metadata.
struct KernelMark {
  // A new trait gets a new bit, so that older objects keep their meaning.
  enum Trait : unsigned {
    kNotesWrites = 1 << 0,  // It was built with --checks=uninit.
    // It reaches no block but those that its arguments point into.
    kUsesOnlyArguments = 1 << 1,
  };

  int code_offset;  // Relative to the address of this field.
  unsigned code_size;
  unsigned is_checked;  // 0 for no_sanitize and the ignore list.
  unsigned traits;
};

// Says that `caller`, a kernel or an exported function of an instrumented unit,
// may reach `callee` in another unit. Each exported function also has an entry
// whose callee is zero.
struct UnitCall {
  unsigned long long caller;
  unsigned long long callee;
};

// A UnitCall names a function by the FNV-1a hash of its symbol.
inline unsigned long long HashSymbol(const char *name, unsigned long length) {
  unsigned long long hash = 0xcbf29ce484222325;
  for (unsigned long i = 0; i < length; i++)
    hash = (hash ^ static_cast<unsigned char>(name[i])) * 0x100000001b3;
  return hash;
}

}  // namespace __asan

#endif  // ASAN_KERNEL_MARKS_H
