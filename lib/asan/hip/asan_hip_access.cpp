//===-- asan_hip_access.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Works out which memory a HIP copy or set reads and writes, and checks those
// ranges.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_access.h"

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_thread_context.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_queued_frees.h"

namespace __asan {

DeviceBox Elements(const void *ptr, uptr count, uptr element_size) {
  uptr size;
  if (__builtin_mul_overflow(count, element_size, &size))
    size = ~uptr{0};
  return Bytes(ptr, size);
}

// HIP takes a pitch or a slice height of 0 to mean that of the copy itself.
static DeviceBox BoxAt(uptr base, const HipPosition &position, uptr pitch,
                       uptr slice_height, const HipExtent &extent) {
  if (!base)
    return {};
  if (!pitch)
    pitch = extent.width;
  const uptr slice = pitch * (slice_height ? slice_height : extent.height);
  return {base + position.z * slice + position.y * pitch + position.x,
          extent.width,
          extent.height,
          extent.depth,
          pitch,
          slice};
}

// If one side is an array, the width counts elements of unknown size, so only
// one byte for each element is checked.
template <class Params>
static HipAccess CopyingBoxes(const Params *params) {
  if (!params)
    return {};
  const auto box = [&](const typename Params::Side &side) {
    return BoxAt(side.array ? 0 : reinterpret_cast<uptr>(side.memory.ptr),
                 side.position, side.memory.pitch, side.memory.height,
                 params->extent);
  };
  return Copying(box(params->dst), box(params->src));
}

HipAccess Copying(const HipCopy3D *params) { return CopyingBoxes(params); }

HipAccess Copying(const HipPeerCopy3D *params) { return CopyingBoxes(params); }

// Returns the address that the side's hipMemoryType selects, or 0 for an array.
template <class Side>
static uptr LinearMemoryOf(const Side &side) {
  const auto [host, device, unified] =
      HipIsAtLeast(6) ? kHip6MemoryTypes : kHip5MemoryTypes;
  if (side.memory_type == device || side.memory_type == unified)
    return side.device;
  return side.memory_type == host ? side.host : 0;
}

HipAccess Copying(const HipDriverCopy2D *params) {
  if (!params)
    return {};
  const auto box = [&](const HipDriverCopy2D::Side &side) {
    return BoxAt(LinearMemoryOf(side), {side.x, side.y, 0}, side.pitch, 0,
                 {params->width, params->height, 1});
  };
  return Copying(box(params->dst), box(params->src));
}

template <class Number>
static HipAccess Copying(const HipDriverCopy3D<Number> &params) {
  const auto box = [&](const auto &side) {
    return BoxAt(LinearMemoryOf(side), {side.x, side.y, side.z}, side.pitch,
                 side.height, {params.width, params.height, params.depth});
  };
  return Copying(box(params.dst), box(params.src));
}

HipAccess CopyingByDriver3D(const void *params) {
  if (!params)
    return {};
  if (!HipIsAtLeast(6))
    return Copying(*static_cast<const HipDriverCopy3D<u32> *>(params));
  return Copying(*static_cast<const HipDriverCopy3D<uptr> *>(params));
}

static HipAccess CopyingSymbol(const void *symbol, uptr offset,
                               const void *other, uptr size, bool is_written) {
  void *beg = nullptr;
  uptr symbol_size = 0;
  if (!symbol || real_hip::hipGetSymbolAddress(&beg, symbol) != kHipSuccess ||
      real_hip::hipGetSymbolSize(&symbol_size, symbol) != kHipSuccess)
    return {};
  const uptr addr = reinterpret_cast<uptr>(beg);
  const void *part = reinterpret_cast<void *>(addr + offset);
  HipAccess access =
      is_written ? Copying(part, other, size) : Copying(other, part, size);
  access.symbol = {symbol, addr, symbol_size, is_written};
  return access;
}

HipAccess CopyingToSymbol(const void *symbol, const void *src, uptr size,
                          uptr offset) {
  return CopyingSymbol(symbol, offset, src, size, /*is_written=*/true);
}

HipAccess CopyingFromSymbol(const void *dst, const void *symbol, uptr size,
                            uptr offset) {
  return CopyingSymbol(symbol, offset, dst, size, /*is_written=*/false);
}

HipAccess Setting(const HipPitchedPointer &memory, const HipExtent &extent) {
  return Writing(BoxAt(reinterpret_cast<uptr>(memory.ptr), {}, memory.pitch,
                       memory.height, extent));
}

template <class Params>
static HipAccess SettingRows(const Params *params) {
  if (!params)
    return {};
  return Writing(ElementRows(params->dst, params->pitch, params->width,
                             params->height, params->element_size));
}

HipAccess Setting(const HipSetParams *params) { return SettingRows(params); }

HipAccess SettingByDriver(const void *params) {
  if (!HipIsAtLeast(7))
    return SettingRows(static_cast<const HipDriverSetParams *>(params));
  return SettingRows(static_cast<const HipSetParams *>(params));
}

template <class Element>
static const Element &ElementOf(const void *array, uptr index) {
  return static_cast<const Element *>(array)[index];
}

HipAccesses CopyBatch(void *const *dsts, void *const *srcs, const uptr *sizes,
                      uptr count, uptr *failed_index) {
  const auto describe = [](const HipAccesses &batch, uptr index) {
    return Copying(ElementOf<void *>(batch.arrays[0], index),
                   ElementOf<void *>(batch.arrays[1], index),
                   ElementOf<uptr>(batch.arrays[2], index));
  };
  return {dsts && srcs && sizes ? count : 0,
          describe,
          {dsts, srcs, sizes},
          failed_index};
}

// With an array, widths and row lengths count its elements, whose size we do
// not know. Then only the first row is checked, for one byte of each element.
static HipAccess Copying(const HipBatchedCopy3D &copy) {
  using Side = HipBatchedCopy3D::Side;
  const bool is_linear =
      copy.dst.type == Side::kPointer && copy.src.type == Side::kPointer;
  const auto box = [&](const Side &side) {
    return BoxAt(
        side.type == Side::kPointer ? reinterpret_cast<uptr>(side.ptr) : 0, {},
        side.row_length, side.layer_height,
        is_linear ? copy.extent : HipExtent{copy.extent.width, 1, 1});
  };
  return Copying(box(copy.dst), box(copy.src));
}

HipAccesses CopyBatch(const HipBatchedCopy3D *copies, uptr count,
                      uptr *failed_index) {
  const auto describe = [](const HipAccesses &batch, uptr index) {
    return Copying(ElementOf<HipBatchedCopy3D>(batch.arrays[0], index));
  };
  return {copies ? count : 0, describe, {copies}, failed_index};
}

static HipAccess Operating(const HipValueOperation &operation) {
  switch (operation.type) {
    case HipValueOperation::kWait32:
      return Reading(Bytes(operation.address, sizeof(u32)));
    case HipValueOperation::kWait64:
      return Reading(Bytes(operation.address, sizeof(u64)));
    case HipValueOperation::kWrite32:
      return Writing(Bytes(operation.address, sizeof(u32)));
    case HipValueOperation::kWrite64:
      return Writing(Bytes(operation.address, sizeof(u64)));
  }
  return {};
}

HipAccesses ValueBatch(const HipValueOperation *operations, uptr count) {
  // HIP refuses a longer batch without reading it.
  constexpr uptr kMaxCount = 256;
  const auto describe = [](const HipAccesses &batch, uptr index) {
    return Operating(ElementOf<HipValueOperation>(batch.arrays[0], index));
  };
  return {operations && count <= kMaxCount ? count : 0,
          describe,
          {operations},
          nullptr};
}

HipAccesses ValueBatch(const HipValueOperations *params) {
  return params ? ValueBatch(params->operations, params->count) : HipAccesses{};
}

// Compares the copy with the size of its device variable, since variables in
// uninstrumented code have no redzones.
static bool ReportIfOutsideSymbol(const ScopedHipCall &call,
                                  const HipAccess &access) {
  const HipSymbol &symbol = access.symbol;
  const DeviceBox &box = symbol.is_written ? access.dst : access.src;
  const uptr offset = box.beg - symbol.beg;
  if (!symbol.host_address || !box.width ||
      (offset <= symbol.size && box.width <= symbol.size - offset))
    return false;
  return ReportHipSymbolOverflow(
      call, symbol, offset < symbol.size ? symbol.beg + symbol.size : box.beg,
      box.width);
}

static bool FindPieceFreedIn(HipStream stream, uptr addr, DeviceBlock *piece) {
  // A graph's node is not reported, since it may have been captured before the
  // free.
  if (!FindInPools(addr, piece) || piece->state != DeviceBlock::kFreeCalled ||
      ThisThread().graph_node_origin.stack_id ||
      StreamOfFree(*piece) != IdentifyStream(stream))
    return false;
  MarkReleased(piece, GetDeviceChunkEnd(*piece));
  return true;
}

// The shadow changes as a stream or a graph runs, but a copy is checked when it
// is queued. For a graph's allocation, or memory whose free is queued in
// `stream`, this checks `box` against the block's record instead. It then
// clears `box`, so that the check of the shadow skips it.
static bool ReportIfBadInStreamOrder(const ScopedHipCall &call, DeviceBox *box,
                                     bool is_write, const HipStream *stream) {
  DeviceBlock block;
  if (!box->IsWellFormed() ||
      !(FindGraphAllocation(box->beg, &block) ||
        (stream && (FindFreeQueuedOn(*stream, box->beg, &block) ||
                    FindPieceFreedIn(*stream, box->beg, &block)))))
    return false;
  const DeviceBox judged = *box;
  *box = {};
  uptr bad = judged.beg;
  if (block.IsAllocated() && block.Contains(judged.beg)) {
    if (judged.End() > judged.beg && judged.End() <= block.End())
      return false;
    bad = block.End();
  }
  return ReportHipBlockAccess(call, block, bad, judged.width, is_write);
}

static bool ReportIfBad(const ScopedHipCall &call, HipAccess access,
                        const HipStream *stream) {
  if (ReportIfOutsideSymbol(call, access) ||
      ReportIfBadInStreamOrder(call, &access.src, /*is_write=*/false, stream) ||
      ReportIfBadInStreamOrder(call, &access.dst, /*is_write=*/true, stream))
    return true;
  DeviceRangeChecker check(call.function(), call.pc(), call.bp());
  if (access.dst.beg && access.src.beg) {
    check.Copy(access.dst, access.src);
  } else {
    check.Read(access.src);
    check.Write(access.dst);
  }
  return check.has_reported();
}

// Whether `box` is a bad range that HIP would accept. HIP takes the redzones of
// a padded request for part of the block, and a freed block for ordinary host
// memory.
static bool MustBeRefused(const DeviceBox &box) {
  DeviceBlock block;
  // A graph's launch may be about to map what is unmapped now.
  if (!box.IsWellFormed() || !GetDeviceAllocator().Find(box.beg, &block) ||
      KindOf(block) == DeviceBlockKind::kMapping)
    return false;
  return block.state == DeviceBlock::kQuarantined ||
         LeavesPaddedBlock(block, box.beg, box.End() - box.beg);
}

bool CheckHipAccess(ScopedHipCall &call, const HipAccess &access,
                    const HipStream *stream) {
  call.set_ranges_checked();
  // A report names the copy's stream only beside the stream of a free, so the
  // lookup is skipped while there can be no free in stream order.
  if (stream && UNLIKELY(StreamOrderClock()))
    call.set_stream(IdentifyStream(*stream));
  if (flags()->check_hip_calls && ReportIfBad(call, access, stream))
    return false;
  return !MustBeRefused(access.dst) && !MustBeRefused(access.src);
}

bool CheckHipAccesses(ScopedHipCall &call, const HipAccesses &accesses,
                      const HipStream *stream) {
  for (uptr i = 0; i < accesses.count; i++) {
    if (LIKELY(CheckHipAccess(call, accesses[i], stream)))
      continue;
    if (accesses.failed_index)
      *accesses.failed_index = i;
    return false;
  }
  return true;
}

}  // namespace __asan
