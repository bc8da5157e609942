// Calls that HIP 7 added, other than its copies, sets and launches.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: rocm-7
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %recover %run %t entry-points managed-ranges values value-nodes

#include "Inputs/hip_test.h"

#include <sys/mman.h>
#include <vector>

#if HIP_VERSION_MAJOR >= 7
static hipStream_t stream;

static void entryPoints() {
  char *block = deviceBytes(100);
  hipError_t (*set)(void *, int, size_t) = nullptr;
  const auto expectIntercepted = [&](const std::string &name) {
    EXPECT_OK(set(block, 0, 100));
    EXPECT_REFUSED(set(block, 0, 101), "#0", " in " + name + " ");
    set = nullptr;
  };
  void **result = reinterpret_cast<void **>(&set);
  hipDriverEntryPointQueryResult status{};
  EXPECT_OK(hipGetDriverEntryPoint("hipMemset", result, 0, &status));
  expectIntercepted("hipMemset");
  EXPECT_OK(hipGetDriverEntryPoint("hipMemset", result,
                                   hipEnablePerThreadDefaultStream, &status));
  expectIntercepted("hipMemset_spt");
  EXPECT_OK(callHip("hipGetDriverEntryPoint_spt", "hipMemset", result,
                    uint64_t{0}, &status));
  expectIntercepted("hipMemset_spt");
  EXPECT_OK(hipGetProcAddress("hipMemset_spt", result, HIP_VERSION / 100000, 0,
                              nullptr));
  expectIntercepted("hipMemset_spt");
}

// HIP would take the redzone for a part of the block.
static void managedRanges() {
  char *block = managedBytes(100);
  const hipMemLocation gpu{hipMemLocationTypeDevice, 0};
  for (const size_t size : {100, 101}) {
    const hipError_t expected = size == 100 ? hipSuccess : hipErrorInvalidValue;
    EXPECT_EQ(hipMemPrefetchAsync_v2(block, size, gpu, 0, stream), expected);
    EXPECT_EQ(hipMemAdvise_v2(block, size, hipMemAdviseSetReadMostly, gpu),
              expected);
    EXPECT_EQ(hipGetLastError(), expected);
  }
}

// Writes 64 bits to each of the addresses.
struct Batch {
  Batch(std::initializer_list<char *> addresses) {
    for (char *address : addresses) {
      hipStreamBatchMemOpParams &write = writes.emplace_back();
      write.writeValue = {hipStreamMemOpWriteValue64, address, {7}, 0, nullptr};
    }
    EXPECT_OK(hipDevicePrimaryCtxRetain(&node.ctx, 0));
    node.count = writes.size();
    node.paramArray = writes.data();
  }

  hipError_t run() {
    return hipStreamBatchMemOp(stream, node.count, writes.data(), 0);
  }

  std::vector<hipStreamBatchMemOpParams> writes;
  hipBatchMemOpNodeParams node{};
};

static void values() {
  char *block = deviceBytes(12);
  EXPECT_OK(hipStreamWriteValue32(stream, block + 8, 1, 0));
  EXPECT_OK(hipStreamWaitValue32(stream, block + 8, 1, hipStreamWaitValueEq));
  EXPECT_OK(hipStreamWriteValue64(stream, block, 7, 0));
  // This gives no report, although Debian's build of HIP refuses every batch.
  static_cast<void>(Batch{block}.run());
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(firstByte(block), 7);
  const char *after = "0 bytes after 12-byte region";
  EXPECT_REFUSED(hipStreamWriteValue32(stream, block + 12, 1, 0),
                 "WRITE of size 4", after);
  EXPECT_REFUSED(hipStreamWriteValue64(stream, block + 8, 1, 0),
                 "WRITE of size 8", after);
  EXPECT_REFUSED(hipStreamWaitValue32(stream, block + 12, 0, 0),
                 "READ of size 4", after);
  EXPECT_REFUSED(hipStreamWaitValue64(stream, block + 8, 0, 0),
                 "READ of size 8", after);
  EXPECT_REFUSED(Batch({block, block + 8}).run(), "WRITE of size 8",
                 " in hipStreamBatchMemOp ", after);
}

static void valueNodes() {
  char *kept = deviceBytes(8), *first = deviceBytes(8),
       *second = deviceBytes(8), *third = deviceBytes(8);
  Batch added{kept, first}, changed{kept, second}, longer{kept, kept, third},
      shorter{kept};
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddBatchMemOpNode(&node, graph, nullptr, 0, &added.node));
  const auto expectUses = [](hipGraphExec_t exec, char *block,
                             const char *setUpBy) {
    launch(exec, stream);
    EXPECT_OK(hipFree(block));
    EXPECT_REFUSED(hipGraphLaunch(exec, stream), "heap-use-after-free",
                   "node was set up by", setUpBy);
  };
  expectUses(instantiate(graph), first, " in hipGraphAddBatchMemOpNode ");
  EXPECT_OK(hipGraphBatchMemOpNodeSetParams(node, &changed.node));
  hipGraphExec_t exec = instantiate(graph);
  expectUses(exec, second, " in hipGraphBatchMemOpNodeSetParams ");
  EXPECT_OK(hipGraphExecBatchMemOpNodeSetParams(exec, node, &longer.node));
  expectUses(exec, third, " in hipGraphExecBatchMemOpNodeSetParams ");
  EXPECT_OK(hipGraphExecBatchMemOpNodeSetParams(exec, node, &shorter.node));
  launch(exec, stream);
}

// The importer gets the block from its first byte, or nothing.
// RUN: not %run %t dmabuf 2>&1 | FileCheck %s
// RUN: %env_asan_opts=device_left_redzone=0 %run %t dmabuf
// CHECK: WARNING: AddressSanitizer: hipMemGetHandleForAddressRange fails for the 2097152-byte block
// CHECK-SAME: Set ASAN_OPTIONS=device_left_redzone=0 to share it.
// CHECK-NEXT: hipMemGetHandleForAddressRange{{.*}} is 0x1, not 0
static void dmabuf() {
  constexpr size_t Size = 2 * MiB;
  char *block = deviceBytes(Size);
  EXPECT_OK(hipMemcpy(block, "first", 6, hipMemcpyHostToDevice));
  int descriptor = -1;
  EXPECT_OK(hipMemGetHandleForAddressRange(&descriptor, block, Size,
                                           hipMemRangeHandleTypeDmaBufFd, 0));
  void *view = mmap(nullptr, Size, PROT_READ, MAP_SHARED, descriptor, 0);
  EXPECT(view != MAP_FAILED && is(static_cast<char *>(view), "first"));
}

int main(int, char **argv) {
  stream = newStream();
  return runHipModes(argv, {{"entry-points", entryPoints},
                            {"managed-ranges", managedRanges},
                            {"values", values},
                            {"value-nodes", valueNodes},
                            {"dmabuf", dmabuf}});
}
#endif
