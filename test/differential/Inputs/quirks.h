// What HIP itself does not survive, without any sanitizer. The programs leave
// it out on those versions alone.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "../../hip/Inputs/hip_test.h"

#include <mutex>

// Before HIP 6, a reset leaves the pools with blocks and streams that are gone.
// So one process has either, and the seed of its first program says which.
constexpr long FirstSeedWithoutPools = 1000000;

struct Quirks {
  Quirks() = default;
  Quirks(int major, long firstSeed)
      : isHip5(major < 6), isHip7(major >= 7),
        hasNoPools(isHip5 && firstSeed >= FirstSeedWithoutPools) {}

  bool isHip5 = false, isHip7 = false, hasNoPools = false;
  bool hasNoResets = isHip5 && !hasNoPools;
  // A wait for a stream returns too early if another thread waits for it too.
  bool callsMustTakeTurns = isHip5;
  // hipStreamDestroy loops forever while any pool holds a block.
  bool cannotDestroyStreams = isHip5 && !hasNoPools;
  // After hipMemPoolDestroy, a later hipFreeAsync may hang.
  bool cannotDestroyPools = isHip5;
  // A pool crashes in a null stream.
  bool poolsNeedCreatedStream = isHip5;
  // The headers declare hipLaunchHostFunc, but the library does not export it.
  bool lacksLaunchHostFunc = isHip5;
  // A set that ends before the next multiple of 8 runs on until it faults.
  bool shortSetsOverflow = isHip5;
  // A copy faults if its device memory is all on another GPU than its stream.
  bool copiesNeedNearStream = isHip5;
  // A 2D copy from host to host does not wait for its stream.
  bool rowsOnHostRace = isHip5;
  // A captured hipMallocAsync is served at once, and so is its free.
  bool graphsOwnNoMemory = isHip5;
  // The second launch of a graph with a host node corrupts the heap.
  bool hostNodesRunOnce = isHip5;
  // A graph's copy from host to host does not wait for the kernel before it in
  // HIP 5.2, and crashes or faults in HIP 7.
  bool graphsCannotCopyOnHost = isHip5 || isHip7;
  // A copy from pageable memory to a GPU does not wait for a host function that
  // comes before it in the stream.
  bool readsPageableTooEarly = isHip7;
  // If one thread starts to use a pool while another ends one, even on another
  // GPU, hipMemPoolDestroy may crash.
  bool poolsMustTakeTurns = isHip7;
};

// Set before the first program starts.
inline Quirks quirks;

// To be held during a call of HIP's.
inline std::unique_lock<std::mutex> takeTurn() {
  static std::mutex mutex;
  return quirks.callsMustTakeTurns ? std::unique_lock(mutex)
                                   : std::unique_lock<std::mutex>();
}

// To be held while a pool allocates or ends, as the default one does in a reset.
inline std::unique_lock<std::mutex> takePoolTurn() {
  static std::mutex mutex;
  return quirks.poolsMustTakeTurns ? std::unique_lock(mutex)
                                   : std::unique_lock<std::mutex>();
}
