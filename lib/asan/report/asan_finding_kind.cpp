//===-- asan_finding_kind.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Names the kind of bug that a finding shows.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_finding_kind.h"

#include "asan/core/asan_copy_shadow.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

static const char *KindByShadow(u8 shadow) {
  switch (shadow) {
    case kAsanHeapLeftRedzoneMagic:
    case kAsanArrayCookieMagic:
    case kKernelHeapHeaderMagic:
    case kKernelHeapRedzoneMagic:
      return "heap-buffer-overflow";
    case kAsanHeapFreeMagic:
    case kKernelHeapFreeMagic:
      return "heap-use-after-free";
    case kAsanGlobalRedzoneMagic:
      return "global-buffer-overflow";
    case kAsanUserPoisonedMemoryMagic:
      return "use-after-poison";
    case kAsanContiguousContainerOOBMagic:
      return "container-overflow";
    case kAsanStackLeftRedzoneMagic:
      return "stack-buffer-underflow";
    case kAsanStackMidRedzoneMagic:
    case kAsanStackRightRedzoneMagic:
      return "stack-buffer-overflow";
    case kAsanAllocaLeftMagic:
    case kAsanAllocaRightMagic:
      return "dynamic-stack-buffer-overflow";
    case kAsanStackAfterReturnMagic:
      return "stack-use-after-return";
    case kAsanStackUseAfterScopeMagic:
      return "stack-use-after-scope";
    case kAsanInitializationOrderMagic:
      return "initialization-order-fiasco";
    case kKernelSharedOverflowMagic:
      return "shared-buffer-overflow";
    case kKernelStackOverflowMagic:
      return "stack-overflow";
    case kKernelWildPointerMagic:
      return "gpu-memory-fault";
    case kKernelUninitMagic:
      return "use-of-uninitialized-value";
    case kKernelDataRaceMagic:
      return "data-race";
    case kKernelBarrierDivergenceMagic:
      return "barrier-divergence";
    case kAsanIntraObjectRedzone:
      return "intra-object-overflow";
  }
  return "unknown-crash";
}

static const char *KindOfFree(const Finding &finding) {
  if (finding.wrong_free)
    return "alloc-dealloc-mismatch";
  const Place &place = finding.place;
  const bool is_repeated =
      finding.detector == Finding::kKernel
          ? finding.operation == Finding::kSecondFree
          : finding.address == place.block.beg &&
                place.block.state != DeviceBlock::kOrphaned;
  return is_repeated ? "double-free" : "bad-free";
}

static const char *KindInBlock(const Finding &finding) {
  const DeviceBlock &block = finding.place.block;
  if (!block.Contains(finding.address) ||
      KindOf(block) == DeviceBlockKind::kSlab)
    return "heap-buffer-overflow";
  // Inside a block there are canaries only after its free.
  if (block.IsFreed() || block.state == DeviceBlock::kOrphaned ||
      finding.detector == Finding::kCanary)
    return "heap-use-after-free";
  if (finding.is_out_of_cpu_reach)
    return "SEGV";
  return finding.detector == Finding::kGpuFault ? "gpu-memory-fault"
                                                : "use-of-unmapped-reservation";
}

const char *KindOfBug(const Finding &finding) {
  const Place &place = finding.place;
  if (finding.detector == Finding::kPoolCall)
    return "bad-pool-call";
  if (finding.detector == Finding::kStreamRace || IsCopyPoison(finding.shadow))
    return "stream-race";
  if (IsFree(finding))
    return KindOfFree(finding);
  if (finding.shadow || finding.detector == Finding::kKernel)
    return KindByShadow(finding.shadow);
  if (place.kind == Place::kDeviceBlock)
    return KindInBlock(finding);
  if (place.kind == Place::kDeviceGlobal)
    return "global-buffer-overflow";
  if (place.kind == Place::kElsewhere && place.has_neighbor &&
      DistanceFrom(place.neighbor, finding.address) <= kOverflowReach)
    return "heap-buffer-overflow";
  return finding.detector == Finding::kGpuFault ? "gpu-memory-fault"
                                                : "unknown-crash";
}

}  // namespace __asan
