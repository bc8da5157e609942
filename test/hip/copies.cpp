// Each copy and set is silent up to its block's last byte, and reported beyond
// it and after the free.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %recover %run %t every-call host-memory arrays rows large
// RUN: %cxx %s -o %t.plain %link_hip
// RUN: %recover %run(xnack=0,small_bar=1) %t.plain every-call rows large

#include "Inputs/hip_test.h"

#include <functional>
#include <vector>

constexpr size_t Size = 256;

// Each uses the device block `block` up to offset `end`.
struct Call {
  std::string name;
  const char *access;
  std::function<hipError_t(char *block, size_t end)> run;
};

static hipStream_t stream;
static char *other;
static char host[2 * Size];
static std::vector<Call> calls;

// Adds the forms of `name` that this HIP has. Those without a stream ignore it.
template <typename Run>
static void add(const std::string &name, const char *access, Run run) {
  for (const char *form : {"", "Async", "_spt", "Async_spt"}) {
    const std::string full = name + form;
    if (hipHas(full))
      calls.push_back({full, access, [=](char *block, size_t end) {
                         return run(full.c_str(), block, end);
                       }});
  }
}

#define ADD(name, access, ...)                                                 \
  add(#name, access, [](const char *function, char *block, size_t end) {       \
    return callHip(function, __VA_ARGS__, stream);                             \
  })

template <typename T> static const T *address(const T &temporary) {
  return &temporary; // NOLINT(bugprone-return-const-ref-from-parameter)
}

static hip_Memcpy2D driverCopy2D(char *block, size_t end) {
  hip_Memcpy2D params{};
  params.srcMemoryType = static_cast<hipMemoryType>(isHip6() ? 1 : 0);
  params.srcHost = host;
  params.dstMemoryType = static_cast<hipMemoryType>(isHip6() ? 2 : 1);
  params.dstDevice = block;
  params.dstXInBytes = end - Size + 64;
  params.dstPitch = 128;
  params.WidthInBytes = 64;
  params.srcPitch = 64;
  params.Height = 2;
  return params;
}

#if HIP_VERSION_MAJOR >= 7
static hipMemcpy3DPeerParms peerCopy3D(char *block, size_t end) {
  const hipMemcpy3DParms copy = copy3D(block, other, end);
  return {nullptr, {},          copy.srcPtr, 0,          nullptr,
          {},      copy.dstPtr, 0,           copy.extent};
}

// In each batch, the operation on `block` comes after a good one.
static hipError_t copyBatch(char *block, size_t end) {
  void *dsts[] = {other, host}, *srcs[] = {other + 8, block};
  size_t sizes[] = {8, end}, failed = 0;
  const hipError_t error = hipMemcpyBatchAsync(dsts, srcs, sizes, 2, nullptr,
                                               nullptr, 0, &failed, stream);
  EXPECT(error == hipSuccess || failed == 1);
  return error;
}

static hipError_t copyBatch3D(char *block, size_t end) {
  const auto side = [](char *start) {
    return hipMemcpy3DOperand{hipMemcpyOperandTypePointer,
                              {{start, 32, 4, {}}}};
  };
  constexpr auto InOrder = hipMemcpySrcAccessOrderStream;
  hipMemcpy3DBatchOp copies[] = {
      {side(other), side(other + Size), {8, 2, 2}, InOrder, 0},
      {side(other), side(block + end - 5 * 32 - 8), {8, 2, 2}, InOrder, 0}};
  size_t failed = 0;
  return hipMemcpy3DBatchAsync(2, copies, &failed, 0, stream);
}

static void listCallsOfHip7() {
  constexpr size_t Two = 2, Pitch = 128, Width = 32;
  ADD(hipMemcpy3DPeer, "WRITE", address(peerCopy3D(block, end)));
  ADD(hipMemsetD2D8, "WRITE", block + end - Pitch - Width, Pitch, 1, Width,
      Two);
  ADD(hipMemsetD2D16, "WRITE", block + end - Pitch - Width, Pitch, 1, Width / 2,
      Two);
  ADD(hipMemsetD2D32, "WRITE", block + end - Pitch - Width, Pitch, 1, Width / 4,
      Two);
  calls.push_back({"hipMemcpyBatchAsync", "READ", copyBatch});
  calls.push_back({"hipMemcpy3DBatchAsync", "WRITE", copyBatch3D});
}
#endif

static void listCalls() {
#if HIP_VERSION_MAJOR >= 7
  listCallsOfHip7();
#endif
  constexpr size_t Two = 2, Pitch = 128, Width = 32;
  ADD(hipMemcpy, "WRITE", block, host, end, hipMemcpyHostToDevice);
  ADD(hipMemcpyWithStream, "READ", host, block, end, hipMemcpyDefault);
  ADD(hipMemcpyHtoD, "WRITE", block, host, end);
  ADD(hipMemcpyDtoH, "READ", host, block, end);
  ADD(hipMemcpyDtoD, "READ", other, block, end);
  ADD(hipMemcpyPeer, "WRITE", block, 0, other, 0, end);
  ADD(hipMemcpy2D, "READ", host, Width, block + end - Pitch - Width, Pitch,
      Width, Two, hipMemcpyDeviceToHost);
  ADD(hipMemcpy3D, "WRITE", address(copy3D(block, other, end)));
  ADD(hipMemcpyParam2D, "WRITE", address(driverCopy2D(block, end)));
  ADD(hipDrvMemcpy2DUnaligned, "WRITE", address(driverCopy2D(block, end)));
  if (isHip6())
    ADD(hipDrvMemcpy3D, "WRITE",
        address(driverCopy3D<size_t>(block, other, end)));
  else
    ADD(hipDrvMemcpy3D, "WRITE",
        address(driverCopy3D<unsigned>(block, other, end)));
  ADD(hipMemset, "WRITE", block, 1, end);
  ADD(hipMemsetD8, "WRITE", block, 1, end);
  ADD(hipMemsetD16, "WRITE", block, 1, end / 2);
  ADD(hipMemsetD32, "WRITE", block, 1, end / 4);
  ADD(hipMemset2D, "WRITE", block + end - Pitch - Width, Pitch, 1, Width, Two);
  ADD(hipMemset3D, "WRITE", copy3D(block, other, end).dstPtr, 1,
      hipExtent{Width, 2, 2});
}

static void everyCall() {
  stream = newStream();
  other = deviceBytes(2 * Size);
  char *block = deviceBytes(Size);
  char *freed = deviceBytes(Size);
  EXPECT_OK(hipFree(freed));
  listCalls();
  EXPECT_EQ(calls.size(), isHip7() ? 54 : isHip6() ? 44 : 39);
  for (const Call &call : calls) {
    std::fprintf(stderr, "%s\n", call.name.c_str());
    EXPECT_OK(call.run(block, Size));
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_REFUSED(call.run(block, Size + 4), "heap-buffer-overflow",
                   call.access, "#0", " in " + call.name + " ", "everyCall",
                   "0 bytes after 256-byte region", "#0", " in hipMalloc ");
    EXPECT_REFUSED(call.run(freed, Size), "heap-use-after-free", call.access,
                   " in " + call.name + " ", "freed by", "#0", " in hipFree ");
  }
}

static void hostMemory() {
  char *device = deviceBytes(Page);
  char *heap = new char[100];
  char *pinned = pinnedBytes(100);
  char local[100] = {};
  EXPECT_REFUSED(hipMemcpy(device, heap, 101, hipMemcpyHostToDevice),
                 "heap-buffer-overflow", "READ of size 101",
                 "0 bytes after 100-byte region");
  EXPECT_REFUSED(hipMemcpy(pinned - 1, device, 10, hipMemcpyDeviceToHost),
                 "heap-buffer-overflow", "1 bytes before 100-byte region",
                 "hipHostMalloc");
  EXPECT_REFUSED(hipMemcpy(local, device, 101, hipMemcpyDeviceToHost),
                 "stack-buffer-overflow", "WRITE of size 101");
  EXPECT_REFUSED(hipMemcpy(host, device, Page, hipMemcpyDeviceToHost),
                 "global-buffer-overflow");
  EXPECT_REFUSED(hipMemcpy(device, device + 8, 100, hipMemcpyDeviceToDevice),
                 "hipMemcpy-param-overlap");
  EXPECT_REFUSED(hipMemset(device, 0, -8), "negative-size-param");
  EXPECT_REFUSED(hipMemsetD32(device, 0, SIZE_MAX / 4 + 2),
                 "negative-size-param");
  EXPECT_REFUSED(hipHostRegister(heap, 101, 0), "heap-buffer-overflow",
                 " in hipHostRegister ");
  EXPECT_OK(hipHostRegister(heap, 100, 0));
  EXPECT_OK(hipMemcpy(heap, device, 100, hipMemcpyDeviceToHost));
  EXPECT_REFUSED(hipMemcpy(heap, device, 101, hipMemcpyDeviceToHost),
                 "heap-buffer-overflow");
  EXPECT_OK(hipHostUnregister(heap));
  delete[] heap;
  EXPECT_REFUSED(hipMemcpy(device, heap, 1, hipMemcpyHostToDevice),
                 "heap-use-after-free");
}

// The linear side is checked before HIP looks at the array.
static void arrays() {
  constexpr size_t Zero = 0, Two = 2, Pitch = 128, Width = 32;
  char *block = deviceBytes(Size);
  calls.clear();
  ADD(hipMemcpy2DToArray, "READ", nullptr, Zero, Zero,
      block + end - Pitch - Width, Pitch, Width, Two, hipMemcpyDefault);
  ADD(hipMemcpy2DFromArray, "WRITE", block + end - Pitch - Width, Pitch,
      nullptr, Zero, Zero, Width, Two, hipMemcpyDefault);
  ADD(hipMemcpyToArray, "READ", nullptr, Zero, Zero, block, end,
      hipMemcpyDefault);
  ADD(hipMemcpyFromArray, "WRITE", block, nullptr, Zero, Zero, end,
      hipMemcpyDefault);
  ADD(hipMemcpyHtoA, "READ", nullptr, Zero, block, end);
  ADD(hipMemcpyDtoA, "READ", nullptr, Zero, block, end);
  ADD(hipMemcpyAtoH, "WRITE", block, nullptr, Zero, end);
  ADD(hipMemcpyAtoD, "WRITE", block, nullptr, Zero, end);
  EXPECT_EQ(calls.size(), isHip6() ? 17 : 10);
  for (const Call &call : calls) {
    std::fprintf(stderr, "%s\n", call.name.c_str());
    EXPECT(call.run(block, Size) != hipSuccess);
    EXPECT_REFUSED(call.run(block, Size + 1), call.access,
                   " in " + call.name + " ", "0 bytes after 256-byte region");
  }
}

// The padding after the last row need not exist.
static void rows() {
  char *block = nullptr;
  size_t pitch = 0;
  EXPECT_OK(hipMallocPitch(out(block), &pitch, 100, 3));
  std::vector<char> tight(2 * 128 + 100, 5);
  EXPECT_OK(hipMemcpy2D(block, pitch, tight.data(), 128, 100, 3,
                        hipMemcpyHostToDevice));
  EXPECT_EQ(firstByte(block + 2 * pitch + 99), 5);
  EXPECT_REFUSED(hipMemset2D(block, pitch, 0, 100, 4), "heap-buffer-overflow",
                 "WRITE of size 100", " in hipMallocPitch ");
  EXPECT_REFUSED(hipMemcpy2D(tight.data(), 128, block, pitch, 101, 3,
                             hipMemcpyDeviceToHost),
                 "0 bytes after 356-byte region");
}

// HIP locks whole pages for such a copy, the host block's redzones included.
static void large() {
  constexpr size_t Bytes = 3000000;
  std::vector<char> from(Bytes, 7), to(Bytes);
  char *device = deviceBytes(Bytes);
  EXPECT_OK(hipMemcpy(device, from.data(), Bytes, hipMemcpyHostToDevice));
  EXPECT_OK(hipMemcpy(to.data(), device, Bytes, hipMemcpyDeviceToHost));
  EXPECT(from == to);
  EXPECT_REFUSED(hipMemcpy(to.data() + 1, device, Bytes, hipMemcpyDeviceToHost),
                 "0 bytes after 3000000-byte region");

  // Both redzones, even where ROCr's own blocks would be aligned.
  for (const size_t size : {size_t{1}, 2 * MiB, 6 * MiB}) {
    char *block = deviceBytes(size);
    EXPECT(isPoisoned(block - 1) && isPoisoned(block + size));
    EXPECT(!isPoisoned(block, size));
  }
}

int main(int, char **argv) {
  return runHipModes(argv, {{"every-call", everyCall},
                            {"host-memory", hostMemory},
                            {"arrays", arrays},
                            {"rows", rows},
                            {"large", large}});
}
