//===-- asan_hip_leaks.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements detect_device_leaks. HIP keeps a pointer to every block, and frees
// some of them itself at exit, so leaks are found by matching allocations with
// frees, not by scanning memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LEAKS_H
#define ASAN_HIP_LEAKS_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

void InitializeHipLeakCheck();

// Call it after an allocation has succeeded. `key` is a pointer or a handle.
// The allocation's device is that of `stream`, or else the current one.
void NoteHipAllocation(const void *key, uptr size, ThreadAndStack allocation,
                       HipStream stream = nullptr);
void NoteHipFree(const void *key);
void NoteHipDeviceReset(int device);

// Removes an allocation from the table before the real free, since another
// thread may get the same key right after that free.
class CountedHipFree {
 public:
  void Begin(const void *key);
  // Puts the allocation back after the real free has failed.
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
