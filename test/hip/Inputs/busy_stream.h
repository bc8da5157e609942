// Keeps a stream busy, so that what follows stays queued.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <hip/hip_runtime.h>

#include "hip_test.h"

static __global__ void awaitFlag(const volatile char *flag) {
  while (!*flag)
    __builtin_amdgcn_s_sleep(8);
}

class BusyStream {
public:
  explicit BusyStream(hipStream_t stream) : stream(stream) {
    *flag = 0;
    awaitFlag<<<1, 1, 0, stream>>>(flag);
  }

  void letGo() { *flag = 1; }

  void finish() {
    letGo();
    EXPECT_OK(hipStreamSynchronize(stream));
  }

private:
  hipStream_t stream;
  volatile char *flag = pinnedBytes(1);
};
