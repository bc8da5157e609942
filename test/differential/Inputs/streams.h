// Streams and events, and the order that keeps a program free of races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "kernels.h"
#include "worker.h"

inline void selectGpu(Worker &w, int gpu) {
  if (gpu != w.currentGpu)
    MUST(w, hipSetDevice(gpu));
  w.currentGpu = gpu;
}

inline Stream &anyStream(Worker &w) {
  Stream &stream = w.random.among(w.streams);
  selectGpu(w, stream.gpu);
  return stream;
}

inline void forgetWork(Worker &w, const Stream &stream) {
  for (Block &block : w.blocks)
    if (block.user == &stream)
      block.user = nullptr;
}

inline hipEvent_t recordEvent(Worker &w, const Stream &stream) {
  hipEvent_t event = nullptr;
  selectGpu(w, stream.gpu);
  MUST(w, hipEventCreateWithFlags(
              &event, w.random.oneIn(2) ? hipEventDisableTiming : 0));
  MUST(w, hipEventRecord(event, stream.handle));
  return event;
}

// Waits for a stream in one of the ways that HIP offers.
inline void finish(Worker &w, const Stream &stream) {
  selectGpu(w, stream.gpu);
  const size_t way = w.random.below(6);
  if (way == 0) {
    const std::shared_lock noCapture(captureMutex);
    MUST(w, hipDeviceSynchronize());
  } else if (way == 1) {
    hipEvent_t event = recordEvent(w, stream);
    MUST(w, hipEventSynchronize(event));
    MUST(w, hipEventDestroy(event));
  } else {
    MUST(w, hipStreamSynchronize(stream.handle));
  }
  forgetWork(w, stream);
}

inline void awaitBlock(Worker &w, const Block &block) {
  if (block.user)
    finish(w, *block.user);
}

// Puts what `stream` does next behind all earlier work on `block`.
inline void handOver(Worker &w, Block &block, Stream &stream) {
  if (block.user && block.user != &stream) {
    if (w.random.oneIn(4)) {
      awaitBlock(w, block);
    } else {
      hipEvent_t event = recordEvent(w, *block.user);
      selectGpu(w, stream.gpu);
      MUST(w, hipStreamWaitEvent(stream.handle, event, 0));
      MUST(w, hipEventDestroy(event));
    }
  }
  block.user = &stream;
  selectGpu(w, stream.gpu);
}

// A new stream costs as much as a whole program, so most are handed on. Whether
// there is a spare one depends on earlier seeds, so it is not noted.
class SpareStreams {
public:
  hipStream_t take(const Stream &like) {
    const std::lock_guard lock(mutex);
    std::vector<hipStream_t> &spares = lists[like.gpu][like.isNonBlocking];
    hipStream_t handle = nullptr;
    if (spares.empty()) {
      const auto turn = takeTurn();
      EXPECT_OK(hipStreamCreateWithFlags(
          &handle, like.isNonBlocking ? hipStreamNonBlocking : 0));
    } else {
      handle = spares.back();
      spares.pop_back();
    }
    return handle;
  }

  void give(const Stream &stream) {
    const std::lock_guard lock(mutex);
    lists[stream.gpu][stream.isNonBlocking].push_back(stream.handle);
  }

  void forget(int gpu) {
    const std::lock_guard lock(mutex);
    for (std::vector<hipStream_t> &spares : lists[gpu])
      spares.clear();
  }

private:
  std::mutex mutex;
  std::vector<hipStream_t> lists[GpuCount][2];
};
inline SpareStreams spareStreams;

// The first of a worker's streams is a null stream.
inline void openStreams(Worker &w) {
  for (Stream &stream : w.streams) {
    stream = {nullptr, w.random.among(w.role.gpus)};
    selectGpu(w, stream.gpu);
    // Waits that spin would take the processor from the simulated GPU.
    MUST(w, hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
    if (&stream == w.streams)
      continue;
    stream.isNonBlocking = !w.random.oneIn(3);
    stream.handle = spareStreams.take(stream);
  }
}

inline void closeStreams(Worker &w) {
  for (Stream &stream : w.streams) {
    finish(w, stream);
    if (!stream.handle)
      continue;
    if (w.random.oneIn(20) && !quirks.cannotDestroyStreams)
      MUST(w, hipStreamDestroy(stream.handle));
    else
      spareStreams.give(stream);
  }
}

inline void finishAnyStream(Worker &w) { finish(w, anyStream(w)); }

// Makes a stream lag, so that later calls find their blocks still in use.
inline void delayAnyStream(Worker &w) {
  const Stream &stream = anyStream(w);
  MUST(w, launchKernel(kernels.dawdle, 1, stream.handle, nullptr, 20));
}
