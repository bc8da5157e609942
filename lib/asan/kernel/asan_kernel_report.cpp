//===-- asan_kernel_report.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns the errors that kernels have reported into findings.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_report.h"

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_pieces.h"
#include "asan/kernel/asan_kernel_arguments.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/kernel/asan_poisoned_place.h"
#include "asan/report/asan_report_finding.h"
#include "asan_kernel_managed_variables.h"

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
  if (finding->place.kind == Place::kElsewhere)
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
    case kKernelCall:
      return Finding::kCall;
    case kKernelAtomic:
      return Finding::kWrite;
    case kKernelBarrier:
      return Finding::kBarrier;
  }
  return Finding::kUnknown;
}

static void UnpackWorkItem(u32 packed, u32 *ids) {
  constexpr u32 kBits = KernelErrorRecord::kWorkItemBits;
  for (u32 axis = 0; axis < 3; axis++)
    ids[axis] = packed >> axis * kBits & ((1 << kBits) - 1);
}

static void AddLane(uptr address, u32 work_item, WaveFacts *wave) {
  KernelLane &lane = wave->lanes[wave->lane_count++];
  lane.address = address;
  UnpackWorkItem(work_item, lane.work_item);
}

// Fills in the fields that a KernelErrorRecord and a NotedAccess both have.
template <class Record>
static void DescribeDispatch(const Record &record, Finding *finding,
                             WaveFacts *wave) {
  finding->operation = OperationOf(record.kind);
  finding->size = record.size;
  for (uptr axis = 0; axis < 3; axis++)
    wave->workgroup[axis] = record.workgroup[axis];
  finding->kernel = GetKernelName(record.kernel_descriptor);
  if (!finding->kernel)
    return;
  finding->launches = {};
  FindLaunchOfDispatch(finding->kernel, record.packet, record.packet_index,
                       &finding->launches);
}

namespace {
struct ReturnAddresses {
  explicit ReturnAddresses(const KernelStack &stack) {
    for (; count < KernelStack::kDepth && stack.return_addresses[count];
         count++)
      addresses[count] = stack.return_addresses[count];
  }
  uptr addresses[KernelStack::kDepth];
  uptr count = 0;
};
}  // namespace

// Names the object that the pointer came from, rather than the one that the
// access has hit.
static void FindPlaceOfOrigin(const BoundsDetails &details, Finding *finding,
                              WaveFacts *wave) {
  Place *place = &finding->place;
  if (finding->operation == Finding::kCall) {
    place->kind = Place::kDeviceStack;
    place->stack_size = details.size;
    wave->has_offsets = true;
  } else if (details.description) {
    FindKernelVariable(details.description, details.begin, details.size, place);
    wave->has_offsets = !details.begin;
  } else if (finding->shadow == kKernelDataRaceMagic ||
             (finding->shadow == kKernelUninitMagic && details.size)) {
    place->kind = Place::kDeviceGlobal;
    place->globals[place->global_count++] = {
        0, details.size, "<all shared memory>", nullptr, 0, kInSharedMemory};
    wave->has_offsets = true;
  } else if (finding->operation == Finding::kBarrier) {
    wave->has_no_addresses = true;
  } else if (FindManagedVariable(details.begin, place)) {
    finding->shadow = kAsanGlobalRedzoneMagic;
  } else if (details.begin && FindPieceOrBlock(details.begin, &place->block)) {
    place->kind = Place::kDeviceBlock;
    place->has_neighbor =
        FindPieceOrBlock(finding->address, &place->neighbor) &&
        place->neighbor.beg != place->block.beg &&
        place->neighbor.Contains(finding->address) &&
        !place->neighbor.IsFreed() &&
        KindOf(place->neighbor) != DeviceBlockKind::kSlab;
  }
}

static void DescribeUnwritten(UnwrittenRun run, Finding *finding) {
  Place *place = &finding->place;
  uptr offset = finding->address, size = place->globals[0].size;
  if (place->kind != Place::kDeviceGlobal) {
    if (!FindPieceOrBlock(finding->address, &place->block))
      return;
    place->kind = Place::kDeviceBlock;
    offset -= place->block.beg;
    size = place->block.size;
  }
  if (offset >= size)
    return;
  const uptr beg = offset - Min<uptr>(offset, run.before);
  const uptr end = Min<uptr>(size, offset + 1 + run.after);
  finding->unwritten = {
      beg, end,
      (beg && run.before >= UnwrittenRun::kFarthest) ||
          (end < size && run.after >= UnwrittenRun::kFarthest)};
}

static int DeviceThatRuns(uptr pc) {
  const CodeObjectRef object(pc);
  return object ? object->place.device : -1;
}

// Returns null if `was_made` is false.
static SymbolizedStack *SymbolizeCall(bool was_made, uptr return_address) {
  return SymbolizeKernelStack(&return_address, was_made, nullptr);
}

void ReportKernelErrorRecord(const KernelErrorRecord &record,
                             const BoundsDetails *details,
                             const KernelConflict &conflict,
                             UnwrittenRun unwritten,
                             const DispatchCopy *launch) {
  Finding finding = {};
  DispatchFacts dispatch;
  if (launch && ReadDispatch(record.kernel_descriptor, *launch, &dispatch))
    finding.dispatch = &dispatch;
  WaveFacts wave = {};
  DescribeDispatch(record, &finding, &wave);
  static_assert(KernelErrorRecord::kLanes == WaveFacts::kLanes);
  for (u32 i = 0; i < KernelErrorRecord::kLanes; i++)
    if (record.lane_mask >> i & 1)
      AddLane(record.addresses[i], record.work_items[i], &wave);
  finding.is_fatal = record.is_fatal;
  finding.address = record.bad_byte;
  finding.shadow = record.shadow;
  finding.device = DeviceThatRuns(record.site);
  if (details)
    FindPlaceOfOrigin(*details, &finding, &wave);
  if (record.shadow == kKernelUninitMagic)
    DescribeUnwritten(unwritten, &finding);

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
  const bool has_conflict = record.shadow == kKernelDataRaceMagic ||
                            record.shadow == kKernelBarrierDivergenceMagic;
  const SymbolizedStackHolder other_frames(SymbolizeCall(
      has_conflict && conflict.return_address, conflict.return_address));
  Finding::Conflict other = {
      OperationOf(conflict.kind), conflict.size, {}, other_frames.get()};
  UnpackWorkItem(conflict.work_item, other.work_item);
  if (other.frames)
    finding.conflict = &other;
  const ReturnAddresses stack(details ? details->stack
                                      : KernelStack{{record.site}});
  ReportKernelError(&finding, &wave, stack.addresses, stack.count, nullptr);
}

void ReportNotedAccess(Finding *finding, const NotedAccess &access) {
  WaveFacts wave = {};
  DescribeDispatch(access, finding, &wave);
  AddLane(access.address, access.work_item, &wave);
  const ReturnAddresses stack(access.stack);
  const SymbolizedStackHolder frames(
      SymbolizeKernelStack(stack.addresses, stack.count, nullptr));
  wave.frames = frames.get();
  finding->wave = &wave;
  DispatchCopy launch;
  DispatchFacts dispatch;
  if (CopyStoppedDispatch(access, &launch) &&
      ReadDispatch(access.kernel_descriptor, launch, &dispatch))
    finding->dispatch = &dispatch;
  ReportFinding(*finding);
}

}  // namespace __asan
