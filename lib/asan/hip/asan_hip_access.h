//===-- asan_hip_access.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes the memory that a HIP copy or set reads and writes, and checks it.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_ACCESS_H
#define ASAN_HIP_ACCESS_H

#include "asan/check/asan_device_range.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_report.h"

namespace __asan {

// The memory that one copy or set uses. A box that begins at 0 is absent: a set
// has no source, and a HIP array has no address that we could check.
struct HipAccess {
  DeviceBox dst;
  DeviceBox src;
  HipSymbol symbol;
};

inline DeviceBox Rows(const void *ptr, uptr pitch, uptr width, uptr height) {
  return {reinterpret_cast<uptr>(ptr), width, height, 1, pitch, 0};
}

inline DeviceBox Bytes(const void *ptr, uptr size) {
  return Rows(ptr, size, size, 1);
}

// If the size overflows, the box gets the largest size, which no block has.
DeviceBox Elements(const void *ptr, uptr count, uptr element_size);

inline DeviceBox ElementRows(const void *ptr, uptr pitch, uptr width,
                             uptr height, uptr element_size) {
  return Rows(ptr, pitch, Elements(ptr, width, element_size).width, height);
}

inline HipAccess Copying(const DeviceBox &dst, const DeviceBox &src) {
  return {dst, src, {}};
}
inline HipAccess Copying(const void *dst, const void *src, uptr size) {
  return Copying(Bytes(dst, size), Bytes(src, size));
}
inline HipAccess Writing(const DeviceBox &dst) { return Copying(dst, {}); }
inline HipAccess Reading(const DeviceBox &src) { return Copying({}, src); }

// These return an empty access if `params` or `symbol` is null.
HipAccess Copying(const HipCopy3D *params);
HipAccess Copying(const HipPeerCopy3D *params);
HipAccess Copying(const HipDriverCopy2D *params);
HipAccess CopyingByDriver3D(const void *params);
HipAccess CopyingToSymbol(const void *symbol, const void *src, uptr size,
                          uptr offset);
HipAccess CopyingFromSymbol(const void *dst, const void *symbol, uptr size,
                            uptr offset);
HipAccess Setting(const HipPitchedPointer &memory, const HipExtent &extent);
HipAccess Setting(const HipSetParams *params);
HipAccess SettingByDriver(const void *params);

// The accesses of one call: a single one, or a batch. The object points to the
// arguments that it was made from, so it must not outlive them.
struct HipAccesses {
  uptr count;
  HipAccess (*describe)(const HipAccesses &accesses, uptr index);
  const void *arrays[3];
  uptr *failed_index;  // Gets the index of a refused access. May be null.

  HipAccess operator[](uptr index) const { return describe(*this, index); }
};

inline HipAccesses Only(const HipAccess &access) {
  return {1,
          [](const HipAccesses &one, uptr) {
            return *static_cast<const HipAccess *>(one.arrays[0]);
          },
          {&access},
          nullptr};
}

HipAccesses CopyBatch(void *const *dsts, void *const *srcs, const uptr *sizes,
                      uptr count, uptr *failed_index);
HipAccesses CopyBatch(const HipBatchedCopy3D *copies, uptr count,
                      uptr *failed_index);
HipAccesses ValueBatch(const HipValueOperation *operations, uptr count);
HipAccesses ValueBatch(const HipValueOperations *params);

// Reports the first bad byte. Returns false if the call must be refused. If
// `stream` is given, the access runs after all work that is queued there.
bool CheckHipAccess(ScopedHipCall &call, const HipAccess &access,
                    const HipStream *stream = nullptr);
bool CheckHipAccesses(ScopedHipCall &call, const HipAccesses &accesses,
                      const HipStream *stream = nullptr);

}  // namespace __asan

#endif  // ASAN_HIP_ACCESS_H
