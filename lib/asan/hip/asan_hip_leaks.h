//===-- asan_hip_leaks.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// detect_device_leaks. HIP keeps a pointer to every block, and frees some of
// them itself at exit, so leaks are found by counting calls, not by a scan.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LEAKS_H
#define ASAN_HIP_LEAKS_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

void InitializeHipLeakCheck();

// `key` is a pointer or a handle. Call this after the allocation's success.
// `stream` names the device, if that need not be the current one.
void NoteHipAllocation(const void *key, uptr size, ThreadAndStack allocation,
                       HipStream stream = nullptr);
void NoteHipFree(const void *key);
void NoteHipDeviceReset(int device);

// Takes an allocation out of the count before its free, after which another
// thread may get the same key.
class CountedHipFree {
 public:
  void Begin(const void *key);
  // The free has failed.
  void Undo() const;

  struct Record {
    uptr key;
    uptr size;
    u32 stack_id;
    int device;
  };

 private:
  Record record_ = {};
};

}  // namespace __asan

#endif  // ASAN_HIP_LEAKS_H
