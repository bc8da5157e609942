// Calls that HIP refuses, although they misuse no memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "memory.h"

inline void makeFailingCall(Worker &w) {
  constexpr size_t TooMuch = size_t{1} << 50;
  constexpr unsigned TooManyLanes = 4096;
  const Stream &stream = anyStream(w);
  void *block = nullptr;
  char bytes[2][64] = {};
  hipGraph_t graph = nullptr;
  switch (w.random.below(11)) {
  case 0:
    return EXPECT(TRY(w, hipMalloc(&block, TooMuch)));
  case 1:
    return EXPECT(TRY(w, hipMalloc(nullptr, 100)));
  case 2:
    return EXPECT(TRY(w, hipHostMalloc(&block, TooMuch, 0)));
  case 3:
    return EXPECT(TRY(w, hipMallocManaged(&block, 100, ~0U)));
  case 4:
    return EXPECT(TRY(w, hipMallocAsync(nullptr, 100, stream.handle)));
  case 5:
    return EXPECT(TRY(w, hipSetDevice(GpuCount)));
  case 6:
    return EXPECT(TRY(
        w, hipMemcpyAsync(nullptr, bytes, 1, hipMemcpyDefault, stream.handle)));
  case 7:
    // The rows are wider than the pitch.
    return EXPECT(TRY(w, hipMemcpy2DAsync(bytes[0], 8, bytes[1], 8, 16, 2,
                                          hipMemcpyDefault, stream.handle)));
  case 8:
    return EXPECT(TRY(w, launchKernel(kernels.dawdle, TooManyLanes,
                                      stream.handle, nullptr, 0)));
  case 9:
    return EXPECT(TRY(w, hipStreamEndCapture(stream.handle, &graph)));
  case 10:
    return EXPECT(TRY(w, hipHostRegister(nullptr, 100, 0)));
  }
}

inline void takeLastError(Worker &w) { (void)TRY(w, hipGetLastError()); }
