// Turns a seed into a program, and runs it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "failures.h"
#include "graphs.h"
#include "on_threads.h"
#include "queries.h"
#include "reset.h"
#include "waiting.h"

inline void work(Worker &w, size_t stepCount) {
  // A step is listed as often as it should come up.
  constexpr void (*Steps[])(Worker &) = {
      runAnyOperation, runAnyOperation, runAnyOperation,   runAnyOperation,
      runAnyOperation, runAnyOperation, releaseAnyBlock,   releaseAnyBlock,
      readAnyBlock,    queryAnyBlock,   churnPool,         trimPool,
      launchGraph,     launchGraph,     finishAnyStream,   delayAnyStream,
      makeFailingCall, takeLastError,   waitInHostFunction};
  openStreams(w);
  const size_t stepOfReset = w.random.below(stepCount);
  for (size_t step = 0; step < stepCount; ++step) {
    w.random.among(Steps)(w);
    if (w.role.resetsGpus && step == stepOfReset)
      resetGpus(w);
  }
  releaseAll(w, /*leaveDeviceBlocks=*/false);
}

inline void runProgram(long seed) {
  Random random(seed);
  const int steps = random.oneIn(10) ? 42 : 9;
  const int threads = 1 + static_cast<int>(random.below(MaxThreads));
  const bool hasGpuEach = threads == GpuCount && random.oneIn(2);
  const bool allHaveHostFunctions = threads > 1 && !random.oneIn(3);

  std::deque<Worker> workers;
  for (int thread = 0; thread < threads; ++thread) {
    Role role{};
    role.thread = thread;
    role.isOnlyThread = threads == 1;
    role.gpus = hasGpuEach ? std::vector{thread} : std::vector{0, 1};
    role.ownsGpus = role.isOnlyThread || hasGpuEach;
    role.resetsGpus = role.ownsGpus && !quirks.hasNoResets &&
                      random.oneIn(hasGpuEach || quirks.hasNoPools ? 2 : 8);
    role.hasHostFunctions = allHaveHostFunctions || thread == 0;
    role.ownsHostFunctions = !allHaveHostFunctions && thread == 0;
    workers.emplace_back(role, random.next());
  }
  onThreads(threads,
            [&](int thread) { work(workers[thread], steps / threads); });
  for (Worker &worker : workers)
    destroyPools(worker);
}
