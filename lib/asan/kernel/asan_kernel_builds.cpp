//===-- asan_kernel_builds.cpp --------------------------------------------===//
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

#include "asan/kernel/asan_kernel_builds.h"

#include "asan_device/asan_mailbox.h"

namespace __asan {

KernelBuilds::KernelBuilds(const CodeObjectFile &file)
    : file_(file), shadow_(file) {
  u64 address = 0;
  const ByteRange marks = file.FindSection(ASAN_KERNEL_MARKS_SECTION, &address);
  KernelMark mark;
  for (uptr at = 0; marks.Read(at, &mark); at += sizeof(mark))
    marks_.push_back({address + at + mark.code_offset,
                      mark.is_checked != 0,
                      {(mark.traits & KernelMark::kNotesWrites) != 0,
                       (mark.traits & KernelMark::kUsesOnlyArguments) != 0}});
  Sort(marks_.data(), marks_.size(),
       [](const Mark &a, const Mark &b) { return a.code < b.code; });

  const ByteRange calls = file.FindSection(ASAN_UNIT_CALLS_SECTION);
  UnitCall call;
  for (uptr at = 0; calls.Read(at, &call); at += sizeof(call))
    calls_.push_back(call);
  Sort(calls_.data(), calls_.size(), [](const UnitCall &a, const UnitCall &b) {
    return a.caller < b.caller;
  });
}

bool KernelBuilds::CallsPlainUnit(u64 kernel) {
  if (calls_.empty())
    return false;
  InternalMmapVector<u8> is_followed(calls_.size());
  InternalMmapVector<u64> reached;
  reached.push_back(kernel);
  for (uptr next = 0; next < reached.size(); next++) {
    const u64 function = reached[next];
    const uptr first = InternalLowerBound(
        calls_, function,
        [](const UnitCall &call, u64 caller) { return call.caller < caller; });
    const auto is_its_call = [&](uptr i) {
      return i < calls_.size() && calls_[i].caller == function;
    };
    // A function without an entry in `calls_` is defined in no unit with bounds
    // checks. It may still have clang's own checks.
    if (function != kernel && !is_its_call(first) &&
        shadow_.OfFunctionNamed(function) >= ShadowCheckScan::kDoubtful)
      return true;
    for (uptr i = first; is_its_call(i) && !is_followed[i]; i++) {
      is_followed[i] = true;
      if (calls_[i].callee)
        reached.push_back(calls_[i].callee);
    }
  }
  return false;
}

// Our compiler pass has left no mark for this kernel, so it has either clang's
// own checks or none.
KernelBuild KernelBuilds::OfUnmarked(const CodeObjectKernel &kernel, u64 code) {
  const bool has_bounds_units = file_.bounds_control_address();
  const bool may_be_mixed = has_bounds_units || shadow_.MayBeMixed();
  const ShadowCheckScan::Evidence own = shadow_.OfFunctionAt(code);
  if ((has_bounds_units && !file_.requires_xnack()) ||
      !shadow_.HasHostcallBuffer(kernel) ||
      own == ShadowCheckScan::kBareAccesses)
    return may_be_mixed ? KernelBuild::kPlainUnit : KernelBuild::kExempt;
  if (!may_be_mixed)
    return KernelBuild::kInstrumented;
  if (own == ShadowCheckScan::kDoubtful)
    return KernelBuild::kPlainUnit;
  return shadow_.CallsUncheckedCode(code) ? KernelBuild::kCallsPlain
                                          : KernelBuild::kInstrumented;
}

u64 KernelBuilds::CodeOf(const CodeObjectKernel &kernel) const {
  s64 entry = 0;
  file_.BytesAtAddress(kernel.descriptor).Read(kEntryInDescriptor, &entry);
  return kernel.descriptor + entry;
}

const KernelBuilds::Mark *KernelBuilds::MarkAt(u64 code) const {
  const uptr i = InternalLowerBound(
      marks_, code, [](const Mark &mark, u64 at) { return mark.code < at; });
  return i < marks_.size() && marks_[i].code == code ? &marks_[i] : nullptr;
}

KernelTraits KernelBuilds::TraitsOf(const CodeObjectKernel &kernel) const {
  const Mark *mark = MarkAt(CodeOf(kernel));
  return mark ? mark->traits : KernelTraits{};
}

KernelBuild KernelBuilds::Of(const CodeObjectKernel &kernel) {
  const Mark *mark = MarkAt(CodeOf(kernel));
  if (!mark)
    return OfUnmarked(kernel, CodeOf(kernel));
  if (!mark->is_checked)
    return KernelBuild::kExempt;
  return CallsPlainUnit(HashSymbol(kernel.name, kernel.name_length))
             ? KernelBuild::kCallsPlain
             : KernelBuild::kInstrumented;
}

}  // namespace __asan
