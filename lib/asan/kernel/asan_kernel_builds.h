//===-- asan_kernel_builds.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Determines for each kernel in an instrumented code object whether it is
// checked. With -fgpu-rdc, the object may hold translation units that were
// built without checks.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_BUILDS_H
#define ASAN_KERNEL_BUILDS_H

#include "asan/asan_internal.h"
#include "asan/kernel/asan_kernel_elf.h"
#include "asan/kernel/asan_kernel_shadow_scan.h"
#include "asan_device/asan_kernel_marks.h"

namespace __asan {

// How a kernel was built, ordered from the best case to the worst. "Plain"
// means built without checks.
enum class KernelBuild : u8 {
  kUnknown,
  kInstrumented,
  kExempt,      // By no_sanitize or the ignore list.
  kCallsPlain,  // It has checks, but calls into a unit that has none.
  kPlainUnit,   // Its unit has none, though others in its code object do.
  kPlain,
};

// Whether the kernel has all the checks that the program has asked for.
inline bool IsBuiltWithChecks(KernelBuild build) {
  return build == KernelBuild::kInstrumented || build == KernelBuild::kExempt;
}

inline bool MayRunChecks(KernelBuild build) {
  return build != KernelBuild::kUnknown && build != KernelBuild::kPlain;
}

// The traits of a KernelMark. All are false for a kernel without a mark.
struct KernelTraits {
  bool notes_writes;
  bool uses_only_arguments;
};

class KernelBuilds {
 public:
  explicit KernelBuilds(const CodeObjectFile &file);

  KernelBuild Of(const CodeObjectKernel &kernel);
  KernelTraits TraitsOf(const CodeObjectKernel &kernel) const;

 private:
  struct Mark {
    u64 code;
    bool is_checked;
    KernelTraits traits;
  };

  u64 CodeOf(const CodeObjectKernel &kernel) const;
  const Mark *MarkAt(u64 code) const;
  bool CallsPlainUnit(u64 kernel);
  KernelBuild OfUnmarked(const CodeObjectKernel &kernel, u64 code);

  const CodeObjectFile &file_;
  InternalMmapVector<Mark> marks_;      // By address.
  InternalMmapVector<UnitCall> calls_;  // By caller.
  ShadowCheckScan shadow_;
};

}  // namespace __asan

#endif  // ASAN_KERNEL_BUILDS_H
