//===-- asan_kernel_report.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes findings of the errors inside kernels.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_report.h"

#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/kernel/asan_poisoned_place.h"
#include "asan/report/asan_report_finding.h"

namespace __asan {

void ReportKernelError(Finding *finding, WaveFacts *wave,
                       const uptr *return_addresses, uptr count,
                       const CodeObjectSource *source) {
  const SymbolizedStackHolder frames(
      SymbolizeKernelStack(return_addresses, count, source));
  wave->frames = frames.get();
  finding->detector = Finding::kKernel;
  finding->wave = wave;
  finding->pc = count ? CallBefore(return_addresses[0]) : 0;
  if (finding->place.kind != Place::kKernelHeapBlock)
    FindPlaceOfPoison(finding->address, &finding->place);
  ReportFinding(*finding);
}

static Finding::Operation OperationOf(u32 kind) {
  switch (kind) {
    case kKernelRead:
      return Finding::kRead;
    case kKernelWrite:
      return Finding::kWrite;
    case kKernelDoubleFree:
      return Finding::kSecondFree;
    case kKernelBadFree:
      return Finding::kFree;
  }
  return Finding::kUnknown;
}

static WaveFacts WaveOf(const KernelErrorRecord &record) {
  static_assert(KernelErrorRecord::kLanes == WaveFacts::kLanes);
  constexpr u32 kBits = KernelErrorRecord::kWorkItemBits;
  WaveFacts wave = {};
  for (uptr axis = 0; axis < 3; axis++)
    wave.workgroup[axis] = record.workgroup[axis];
  for (u32 i = 0; i < KernelErrorRecord::kLanes; i++) {
    if (!(record.lane_mask >> i & 1))
      continue;
    KernelLane &lane = wave.lanes[wave.lane_count++];
    lane.address = record.addresses[i];
    for (u32 axis = 0; axis < 3; axis++)
      lane.work_item[axis] =
          record.work_items[i] >> axis * kBits & ((1 << kBits) - 1);
  }
  return wave;
}

static int DeviceThatRuns(uptr pc) {
  const CodeObjectRef object(pc);
  return object ? object->place.device : -1;
}

// Null unless the call was made.
static SymbolizedStack *SymbolizeCall(bool was_made, uptr return_address) {
  return SymbolizeKernelStack(&return_address, was_made, nullptr);
}

void ReportKernelErrorRecord(const KernelErrorRecord &record) {
  const uptr site = record.site;
  Finding finding = {};
  finding.operation = OperationOf(record.kind);
  finding.is_fatal = record.is_fatal;
  finding.address = record.bad_byte;
  finding.size = record.size;
  finding.shadow = record.shadow;
  finding.device = DeviceThatRuns(site);
  finding.kernel = GetKernelName(record.kernel_descriptor);
  if (finding.kernel)
    FindLaunchOfDispatch(finding.kernel, record.packet, record.packet_index,
                         &finding.launches);

  const KernelHeapBlock &block = record.heap_block;
  const SymbolizedStackHolder allocation(
      SymbolizeCall(block.beg, block.malloc_pc));
  const SymbolizedStackHolder free(
      SymbolizeCall(block.beg && block.free_pc, block.free_pc));
  if (block.beg) {
    finding.place.kind = Place::kKernelHeapBlock;
    finding.place.kernel_heap = {static_cast<uptr>(block.beg),
                                 static_cast<uptr>(block.size),
                                 allocation.get(), free.get()};
  }
  WaveFacts wave = WaveOf(record);
  ReportKernelError(&finding, &wave, &site, 1, nullptr);
}

}  // namespace __asan
