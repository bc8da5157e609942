//===-- asan_kernel_shadow_scan.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Looks for clang's own checks in a code object. Clang leaves no list of what
// it has instrumented, so this reads the metadata and the machine code. Those
// checks exist only for gfx9 and gfx10.1, whose encodings of the instructions
// that we look for are nearly the same.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_SHADOW_SCAN_H
#define ASAN_KERNEL_SHADOW_SCAN_H

#include "asan/asan_internal.h"
#include "asan/kernel/asan_kernel_elf.h"

namespace __asan {

class ShadowCheckScan {
 public:
  // What a function's own instructions show.
  enum Evidence : u8 {
    kUnread,
    kChecks,
    // The function accesses no memory, or only variables, where clang can prove
    // the access safe.
    kNothingToCheck,
    // The function seems to access only variables, but it also makes a call,
    // such as to printf.
    kDoubtful,
    kBareAccesses,
  };

  explicit ShadowCheckScan(const CodeObjectFile &file);

  // Whether several translation units were linked, and some may lack checks.
  bool MayBeMixed() const { return unit_count_ > 1 && has_unpadded_unit_; }

  // Clang gives a hostcall buffer to every kernel that it instruments.
  bool HasHostcallBuffer(const CodeObjectKernel &kernel) const;

  Evidence OfFunctionAt(u64 address);
  // `hash` is the HashSymbol of the name. Returns kBareAccesses if there is no
  // such function.
  Evidence OfFunctionNamed(u64 hash);
  // Whether the function calls, directly or through others, a function of the
  // program that is kDoubtful or kBareAccesses and has no bounds checks either.
  bool CallsUncheckedCode(u64 address);

 private:
  struct Function {
    u64 address, size;
    const char *name;
    Evidence evidence;
    bool has_bounds_checks;
    uptr first_callee, end_callee;
    uptr last_visit;
  };

  void ReadSymbols();
  void ReadMetadata();
  Function *Find(u64 address);
  Evidence Read(Function *function);

  const CodeObjectFile &file_;
  uptr unit_count_ = 0;
  bool has_unpadded_unit_ = false;
  uptr visit_ = 0;
  InternalMmapVector<Function> functions_;  // By address.
  InternalMmapVector<Function *> callees_;
  InternalMmapVector<u64> without_hostcall_;  // Sorted hashes.
};

}  // namespace __asan

#endif  // ASAN_KERNEL_SHADOW_SCAN_H
