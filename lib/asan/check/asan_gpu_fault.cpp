//===-- asan_gpu_fault.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver names the page of a fault, and neither the byte nor the kernel.
// The report says what that page is, or was, or lies next to.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_gpu_fault.h"

#include "asan/check/asan_canary.h"
#include "asan/asan_descriptions.h"
#include "asan/check/asan_device_range.h"
#include "asan/report/asan_place_text.h"
#include "asan/core/asan_block_kind.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/asan_mapping.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

namespace {

enum class Place : u8 {
  kNullPage,
  kShadow,
  kBlock,
  kVacatedBlock,
  kHostMemory,
  kElsewhere,
};

struct Diagnosis {
  Place place;
  DeviceBlock block;  // For kBlock and kVacatedBlock.
  bool has_neighbor;
  DeviceBlock neighbor;
};

}  // namespace

// ROCr maps VRAM in blocks of this size, so an overflow gets up to that far
// without a fault.
static constexpr uptr kOverflowReach = kHsaVramBlockSize;
// An index of 32 bits reaches no further, with elements of 16 bytes.
static constexpr uptr kIndexReach = uptr{16} << 32;
// Linux maps nothing below this address.
static constexpr uptr kNullReach = 64 << 10;
static constexpr uptr kLaunchesShown = 4;

static uptr Distance(const DeviceBlock &block, uptr addr) {
  return addr < block.beg ? block.beg - addr : addr - Min(addr, block.End());
}

// HIP's own buffers lie among the application's, but are not what it indexes.
static bool FindNearestBlock(uptr addr, DeviceBlock *nearest) {
  uptr least = kIndexReach;
  GetDeviceAllocator().WithBooks([&](auto &books) {
    bool uses_hip = false;
    books.ForEach([&](const DeviceBlock *block) {
      uses_hip |= IsApplicationHipBlock(*block);
    });
    books.ForEach([&](const DeviceBlock *block) {
      if (block->state == DeviceBlock::kOrphaned ||
          (uses_hip && !IsApplicationHipBlock(*block)) ||
          Distance(*block, addr) >= least)
        return;
      least = Distance(*block, addr);
      *nearest = *block;
    });
  });
  return least < kIndexReach;
}

static bool IsInHostHeap(uptr addr) {
  return AddrIsInMem(addr) && FindHeapChunkByAddress(addr).IsValid();
}

static Place FindPlace(uptr addr, DeviceBlock *block) {
  if (addr < kNullReach)
    return Place::kNullPage;
  if (AddrIsInShadow(addr))
    return Place::kShadow;
  if (GetDeviceAllocator().Find(addr, block))
    return Place::kBlock;
  // The host may have put its own memory where a released block was.
  if (IsInHostHeap(addr))
    return Place::kHostMemory;
  if (FindVacatedBlock(addr, block))
    return Place::kVacatedBlock;
  return IsAccessibleMemoryRange(addr, 1) ? Place::kHostMemory
                                          : Place::kElsewhere;
}

// Whether `page` is the first that a run off either end of `block` cannot use.
static bool IsFirstPageBeyond(const DeviceBlock &block, uptr page) {
  const uptr page_size = GetPageSizeCached();
  const uptr unit = block.IsHostMemory() ? page_size : kHsaVramBlockSize;
  return page == block.RealEnd() || page == RoundUpTo(block.RealEnd(), unit) ||
         page + page_size == RoundDownTo(block.RealBeg(), unit);
}

static Diagnosis Diagnose(uptr addr) {
  Diagnosis diagnosis = {};
  diagnosis.place = FindPlace(addr, &diagnosis.block);
  if (diagnosis.place == Place::kNullPage ||
      diagnosis.place == Place::kShadow || diagnosis.place == Place::kBlock ||
      !FindNearestBlock(addr, &diagnosis.neighbor))
    return diagnosis;
  // What the host happens to have there is not what the kernel meant.
  if (diagnosis.place == Place::kHostMemory &&
      IsFirstPageBeyond(diagnosis.neighbor, addr))
    diagnosis.place = Place::kElsewhere;
  // A wild index can land anywhere, but hardly in a block of the host's heap.
  diagnosis.has_neighbor =
      Distance(diagnosis.neighbor, addr) <= kOverflowReach ||
      (diagnosis.place != Place::kVacatedBlock && !IsInHostHeap(addr));
  return diagnosis;
}

static const char *BugTypeOf(const Diagnosis &diagnosis, uptr addr) {
  if (diagnosis.place == Place::kBlock ||
      diagnosis.place == Place::kVacatedBlock) {
    const DeviceBlock &block = diagnosis.block;
    if (!block.Contains(addr))
      return "heap-buffer-overflow";
    if (ViewDeviceChunk(block).IsQuarantined() ||
        block.state == DeviceBlock::kOrphaned)
      return "heap-use-after-free";
  }
  if (diagnosis.place == Place::kElsewhere && diagnosis.has_neighbor &&
      Distance(diagnosis.neighbor, addr) <= kOverflowReach)
    return "heap-buffer-overflow";
  return "gpu-memory-fault";
}

static void PrintReasons(u32 reasons) {
  static constexpr struct {
    u32 bit;
    const char *text;
  } kReasons[] = {
      {HsaEvent::kNotPresent, "page not present"},
      {HsaEvent::kReadOnly, "write to a read-only page"},
      {HsaEvent::kNoExecute, "execution of a data page"},
      {HsaEvent::kHostOnly, "page is for the host only"},
      {HsaEvent::kDramEcc, "DRAM ECC failure"},
      {HsaEvent::kImprecise, "the address is imprecise"},
      {HsaEvent::kSramEcc, "SRAM ECC failure"},
      {HsaEvent::kHang, "GPU hang"},
  };
  InternalScopedString text;
  for (const auto &reason : kReasons)
    if (reasons & reason.bit)
      text.AppendF("%s%s", text.length() ? ", " : "", reason.text);
  Decorator d;
  Printf("%sGPU memory fault: %s. The address is that of the page.%s\n\n",
         d.Access(), text.length() ? text.data() : "no reason given",
         d.Default());
}

static void PrintPlace(const Diagnosis &diagnosis, uptr addr) {
  switch (diagnosis.place) {
    case Place::kNullPage:
      Printf("Hint: address points to the zero page.\n\n");
      break;
    case Place::kShadow:
      Printf(
          "Hint: the address is in ASan's shadow memory. An instrumented "
          "kernel can read that only with XNACK: set HSA_XNACK=1, or build the "
          "kernel for a target without xnack+.\n\n");
      break;
    case Place::kBlock:
      PrintDeviceBlockDescription(diagnosis.block, addr);
      if (diagnosis.block.IsUsable() && diagnosis.block.Contains(addr))
        Printf(
            "Hint: the region is live, but this GPU has not been given such "
            "access to it.\n\n");
      break;
    case Place::kVacatedBlock:
      PrintDeviceBlockDescription(diagnosis.block, addr);
      break;
    case Place::kHostMemory:
      Printf(
          "Hint: the address is in ordinary host memory. Without XNACK, a "
          "kernel can use that only after hipHostRegister.\n\n");
      break;
    case Place::kElsewhere:
      Printf("The address is in no live or recently freed region.\n\n");
      break;
  }
  if (diagnosis.has_neighbor) {
    Printf("The nearest region:\n");
    PrintDeviceBlockDescription(diagnosis.neighbor, addr);
  }
}

// The process that had a fault. A forked child has not.
static atomic_uintptr_t faulted_pid;

// HIP 7, or a handler of the program's, may let the process go on.
static void FailIfGpuFaulted() {
  if (atomic_load_relaxed(&faulted_pid) != internal_getpid() ||
      !common_flags()->exitcode)
    return;
  // The report may still be under way.
  {
    const ScopedErrorReportLock report_lock;
  }
  Die();
}

// Registered this early, it runs after the program's destructors.
void InitializeGpuFaults() { Atexit(FailIfGpuFaulted); }

void ExplainGpuMemoryFault(const HsaEvent &fault) {
  StopCanaries();
  ReportPendingKernelErrors();
  const Diagnosis diagnosis = Diagnose(fault.address);
  const char *bug_type = BugTypeOf(diagnosis, fault.address);

  // ASan's usual scope for reports would end the process.
  const ScopedErrorReportLock report_lock;
  atomic_store_relaxed(&faulted_pid, internal_getpid());
  const ThreadRegistryLock registry_lock(&asanThreadRegistry());
  Printf("=================================================================\n");
  Decorator d;
  Printf("%s", d.Error());
  Report("ERROR: AddressSanitizer: %s on amdgpu device %d at address %p\n",
         bug_type, GetAmdgpuTopology().DeviceOfAgent(fault.agent),
         reinterpret_cast<void *>(fault.address));
  Printf("%s", d.Default());
  PrintReasons(fault.reasons);
  PrintPlace(diagnosis, fault.address);
  if (LastKernelLaunch()) {
    Printf("Launched last, newest first:\n");
    PrintLastKernelLaunches(kLaunchesShown);
  }
  ReportErrorSummary(bug_type);
}

}  // namespace __asan
