// Each call that reaches ROCr is failed in turn. The program gets an error or a
// working block, and nothing is left behind.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %rocr_shim %link_hsa
// RUN: %run %t 2>&1 | FileCheck %s -implicit-check-not=ERROR
// CHECK: failed {{[3-9][0-9]|[0-9][0-9][0-9]}} calls

#include "hsa_test.h"
#include "rocr_shim.h"

#include <sanitizer/allocator_interface.h>

static long callsBeforeFailure;
static hsa_status_t failure;
static long refusedFrees;

static void countDown(const char *function) {
  if (callsBeforeFailure-- != 0)
    return;
  shim::fail(function, -1, 1, failure);
  refusedFrees += is(function, "hsa_amd_memory_pool_free");
}

// A call that has failed once works the second time.
template <typename Call> static void expectErrorOrSuccess(Call call) {
  const hsa_status_t status = call();
  if (status == HSA_STATUS_SUCCESS)
    return;
  EXPECT_EQ(status, failure);
  EXPECT_OK(call());
}
#define RETRY(...) expectErrorOrSuccess([&] { return __VA_ARGS__; })

static void useBlock(const Hsa &hsa, hsa_amd_memory_pool_t pool, size_t size) {
  void *block = nullptr;
  RETRY(hsa_amd_memory_pool_allocate(pool, size, 0, &block));
  EXPECT(!isPoisoned(block, size));
  RETRY(hsa_amd_agents_allow_access(1, &hsa.gpu, nullptr, block));

  hsa_amd_pointer_info_t info{};
  for (const size_t structSize :
       {sizeof info, offsetof(hsa_amd_pointer_info_t, sizeInBytes)}) {
    info.size = structSize;
    RETRY(hsa_amd_pointer_info(static_cast<char *>(block) + 1, &info, nullptr,
                               nullptr, nullptr));
    EXPECT_EQ(info.agentBaseAddress, block);
  }

  const uint64_t written = size;
  uint64_t read = 0;
  RETRY(hsa_memory_copy(block, &written, sizeof written));
  RETRY(hsa_memory_copy(&read, block, sizeof read));
  EXPECT_EQ(read, written);
  RETRY(hsa_amd_memory_pool_free(block));
}

static void liveOnce() {
  shim::setHook(countDown);
  RETRY(hsa_init());
  shim::setHook(nullptr);
  const Hsa hsa;
  shim::setHook(countDown);
  useBlock(hsa, hsa.vram, Page);
  useBlock(hsa, hsa.system, Page);
  __sanitizer_purge_allocator();
  useBlock(hsa, hsa.vram, 300 * MiB);
  useBlock(hsa, hsa.vram, Page);
  RETRY(hsa_shut_down());
  RETRY(hsa_shut_down());
  shim::setHook(nullptr);
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

int main() {
  for (const hsa_status_t status :
       {HSA_STATUS_ERROR, HSA_STATUS_ERROR_OUT_OF_RESOURCES}) {
    failure = status;
    for (long turn = 0; turn == 0 || callsBeforeFailure < 0; ++turn) {
      callsBeforeFailure = turn;
      refusedFrees = 0;
      liveOnce();
      // What ROCr will not take back stays with it.
      EXPECT_EQ(shim::liveAllocationCount(), refusedFrees);
    }
  }
  printf("failed %ld calls\n", shim::failedCallCount());
}
