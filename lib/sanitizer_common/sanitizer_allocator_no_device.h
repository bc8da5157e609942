//===-- sanitizer_allocator_no_device.h -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The device tier of a CombinedAllocator that has no device memory.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_ALLOCATOR_NO_DEVICE_H
#define SANITIZER_ALLOCATOR_NO_DEVICE_H

namespace __sanitizer {

struct NoDeviceAllocator {
  struct HostTierCall {};
  bool IsRecord(const void *) const { return false; }
  void *GetBlockBegin(const void *) const { return nullptr; }
  void *GetBlockBeginFastLocked(const void *) const { return nullptr; }
  template <class Callback>
  void ForEachChunk(Callback, void *) {}
  void ForceReleaseToOS() {}
  void PrintStats() {}
  void ForceLock() {}
  void ForceUnlock() {}
};

}  // namespace __sanitizer

#endif  // SANITIZER_ALLOCATOR_NO_DEVICE_H
