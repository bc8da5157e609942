// A host function that waits for another stream.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "operations.h"

#include <climits>

enum Flag { KernelMayEnd, StreamIsDone, FlagCount };

inline void awaitOtherStream(void *argument) {
  int *flags = static_cast<int *>(argument);
  __atomic_store_n(flags + KernelMayEnd, 1, __ATOMIC_RELEASE);
  while (!__atomic_load_n(flags + StreamIsDone, __ATOMIC_ACQUIRE))
    usleep(50);
}

// HIP runs all host functions on one thread, and streams share hardware queues.
// So this is correct only if no other host function is due, and if the awaited
// work is queued first.
inline void waitInHostFunction(Worker &w) {
  if (!w.role.ownsHostFunctions)
    return;
  Stream &awaited = w.streams[1], &waiting = w.streams[2];
  Block &block = w.random.among(w.blocks);
  if (block.begin)
    release(w, block);
  allocate(w, block, Kind::Pool, awaited);
  for (const Stream &stream : w.streams)
    finish(w, stream);

  int *flags = nullptr;
  MUST(w, hipHostMalloc(&flags, FlagCount * sizeof(int),
                        hipHostMallocPortable | hipHostMallocCoherent));
  flags[KernelMayEnd] = flags[StreamIsDone] = 0;
  selectGpu(w, awaited.gpu);
  // Another thread may wait for the kernel while it holds a lock of HIP's.
  const int rounds = w.role.isOnlyThread ? INT_MAX : 60;
  MUST(w, launchKernel(kernels.dawdle, 1, awaited.handle, flags + KernelMayEnd,
                       rounds));
  if (block.kind == Kind::Pool)
    releaseInStream(w, block, awaited);
  MUST(w, launchKernel(kernels.raiseFlag, 1, awaited.handle,
                       flags + StreamIsDone));
  selectGpu(w, waiting.gpu);
  queueHostFunction<awaitOtherStream>(w, waiting, flags);
  // The host function ends the kernel, unless it is queued behind it.
  usleep(1000);
  __atomic_store_n(flags + KernelMayEnd, 1, __ATOMIC_RELEASE);
  finish(w, waiting);
  w.transcript.note("a host function has waited");
  finish(w, awaited);
  MUST(w, hipHostFree(flags));
}
