//===-- asan_kernel_checks.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Knows whether the application's kernels are checked, and says when not.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_checks.h"

#include "asan/asan_flags.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_hostcalls.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan/report/asan_kernel_text.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

enum Xnack : u8 { kXnackUnknown, kXnackOff, kXnackOn };

static atomic_uint8_t xnack;
static atomic_uint8_t has_instrumented_kernels;
static atomic_uint8_t has_used_unchecked_kernel;
// Names the first device code that cannot do without XNACK. Set only once.
static atomic_uintptr_t needs_xnack;

static const char kXnackRemedy[] =
    "Checks in kernels need a GPU that has XNACK, and HSA_XNACK=1.";

bool XnackIsOn() { return atomic_load_relaxed(&xnack) == kXnackOn; }

bool XnackIsOff() { return atomic_load_relaxed(&xnack) == kXnackOff; }

bool HasInstrumentedKernels() {
  return atomic_load_relaxed(&has_instrumented_kernels);
}

bool KernelsAreChecked() {
  return XnackIsOn() && HasInstrumentedKernels() &&
         !atomic_load_relaxed(&has_used_unchecked_kernel);
}

// It comes before HIP refuses the code, which some versions do by aborting.
static void WarnIfCodeCannotRun() {
  static atomic_uint8_t warned;
  const auto *where = reinterpret_cast<const char *>(
      atomic_load(&needs_xnack, memory_order_acquire));
  if (!where || !XnackIsOff() ||
      atomic_exchange(&warned, 1, memory_order_relaxed))
    return;
  Report(
      "WARNING: %s: the kernels of %s are instrumented and cannot run: the GPU "
      "runs without XNACK. %s Otherwise build for a target without xnack+.\n",
      SanitizerToolName, where, kXnackRemedy);
}

void NoteDeviceCode(DeviceCodeSummary code, const char *where) {
  if (code.is_instrumented)
    atomic_store_relaxed(&has_instrumented_kernels, 1);
  if (!code.needs_xnack)
    return;
  uptr none = 0;
  atomic_compare_exchange_strong(&needs_xnack, &none,
                                 reinterpret_cast<uptr>(InternName(where)),
                                 memory_order_acq_rel);
  WarnIfCodeCannotRun();
}

static bool IsFirstUncheckedKernel() {
  return !atomic_exchange(&has_used_unchecked_kernel, 1,
                          memory_order_relaxed) &&
         flags()->warn_unchecked_kernels;
}

static void WarnOfUncheckedKernel(const char *subject, KernelBuild build,
                                  bool from_module) {
  InternalScopedString reason;
  if (XnackIsOff())
    reason.AppendF("the GPU runs without XNACK. %s", kXnackRemedy);
  else if (build == KernelBuild::kPlainWithoutXnack)
    reason.Append(
        "it was built for a target without xnack+, where the compiler adds no "
        "checks.");
  else
    reason.Append("it was built without checks.");
  if (from_module)
    reason.Append(" Kernels that hiprtc compiles are never checked.");
  Report(
      "WARNING: %s: %s is not checked: %s Other such kernels are not listed.\n",
      SanitizerToolName, subject, reason.data());
}

bool NoteApplicationKernel(const char *name, bool from_module) {
  const KernelBuild build = HowKernelWasBuilt(name);
  if (build == KernelBuild::kInstrumented) {
    CheckHostcallListener();
    return true;
  }
  if (IsFirstUncheckedKernel()) {
    InternalScopedString subject;
    subject.AppendF("kernel '%s'", DemangleKernelName(name));
    WarnOfUncheckedKernel(subject.data(), build, from_module);
  }
  return false;
}

void NotePlainCodeObject(bool requires_xnack) {
  if (IsFirstUncheckedKernel())
    WarnOfUncheckedKernel(
        "a code object of the application",
        requires_xnack ? KernelBuild::kPlain : KernelBuild::kPlainWithoutXnack,
        /*from_module=*/false);
}

void StartKernelChecks() {
  bool is_on = false;
  if (real::hsa_system_get_info(kHsaSystemSvmAccessibleByDefault, &is_on))
    return;
  atomic_store_relaxed(&xnack, is_on ? kXnackOn : kXnackOff);
  WarnIfCodeCannotRun();
}

void ForgetKernelChecks() { atomic_store_relaxed(&xnack, kXnackUnknown); }

}  // namespace __asan
