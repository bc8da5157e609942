//===-- asan_hip_written.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Updates the map of written bytes (--checks=uninit) for HIP's copies, sets and
// launches. Which bytes of a copy's source are written is known only once the
// earlier work is done. So the whole destination first counts as written, and a
// gate behind the copy then marks the bytes whose source was unwritten.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_written.h"

#include "asan/core/asan_stream_id.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_stream_gate.h"

namespace __asan {

namespace {
// A copy whose destination has yet to get the state of its source. The record
// is dropped if anything else may write the destination before the gate runs.
struct Carry {
  uptr key;
  DeviceBox dst, src;
  StreamId stream;
};
}  // namespace

static RecordTable<Carry> carries;
static uptr carry_count SANITIZER_GUARDED_BY(carries);

template <class Predicate>
static void DropCarries(Predicate goes) {
  if (LIKELY(carries.IsEmpty()))
    return;
  const TableLock lock(&carries);
  carries.EraseIf(goes);
}

void MarkDestination(const HipAccess &access) {
  const DeviceBox &dst = access.dst;
  if (!dst.IsWellFormed())
    return;
  DropCarries([&](const Carry *carry) {
    return carry->dst.beg < dst.End() && dst.beg < carry->dst.End();
  });
  if (MayBeUnwritten(dst.beg))
    for (uptr i = 0; i < dst.RowCount(); i++)
      MarkWritten(dst.Row(i), dst.width);
}

static void FinishCarry(u64 key) {
  const TableLock lock(&carries);
  Carry *carry = carries.Find(key);
  for (uptr i = 0; carry && i < carry->dst.RowCount(); i++)
    CarryUnwritten(carry->dst.Row(i), carry->src.Row(i), carry->dst.width);
  carries.Erase(carry);
}

void CarryStateOfSource(const HipAccess &access, HipStream stream) {
  // A gate may never run, so old records are dropped to bound the table.
  constexpr uptr kMostPending = 256;
  DeviceBlock target;
  if (!access.dst.IsWellFormed() || !access.src.IsWellFormed() ||
      !MayBeUnwritten(access.src.beg) ||
      !GetDeviceAllocator().Find(access.dst.beg, &target) ||
      target.IsHostMemory())
    return;
  Carry carry = {0, access.dst, access.src, IdentifyStream(stream)};
  {
    const TableLock lock(&carries);
    carry.key = kMostPending + ++carry_count;
    carries.Erase(carries.Find(carry.key - kMostPending));
    *carries.FindOrAdd(carry.key) = carry;
  }
  if (IsStreamIdle(stream))
    FinishCarry(carry.key);
  else
    QueueStreamGate(stream, FinishCarry, carry.key);
}

void NoteLaunchForWrites(HipStream stream, bool notes_writes) {
  const StreamId id = IdentifyStream(stream);
  DropCarries(
      [&](const Carry *carry) { return !notes_writes || carry->stream != id; });
  if (!notes_writes)
    MarkAllWritten();
}

}  // namespace __asan
