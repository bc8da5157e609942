// What the HIP tests share. They run with halt_on_error=0, so that one process
// can hold many bugs; any report that is not expected ends it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "test_program.h"

#include <hip/hip_runtime_api.h>

#include <atomic>
#include <dlfcn.h>
#include <string>
#include <thread>

extern "C" __attribute__((weak)) void
__asan_set_error_report_callback(void (*callback)(const char *));
extern "C" __attribute__((weak)) void
__asan_poison_memory_region(const volatile void *begin, size_t size);
extern "C" __attribute__((weak)) void
__asan_unpoison_memory_region(const volatile void *begin, size_t size);

inline char lastReport[64 * KiB];
inline std::atomic<int> reportsDue;

inline void keepReport(const char *text) {
  EXPECT(reportsDue-- > 0);
  std::snprintf(lastReport, sizeof lastReport, "%s", text);
}

// `bug` must give one report, which holds `parts` in this order.
template <typename Bug>
void expectReport(std::initializer_list<std::string> parts, Bug bug) {
  EXPECT(__asan_set_error_report_callback);
  __asan_set_error_report_callback(keepReport);
  reportsDue = 1;
  bug();
  const char *rest = reportsDue ? "" : lastReport;
  for (const std::string &part : parts) {
    rest = std::strstr(rest, part.c_str());
    if (!rest) {
      std::fprintf(stderr, "no report with \"%s\"\n", part.c_str());
      _exit(99);
    }
  }
}

// The same for a call, which must then fail.
#define EXPECT_REFUSED(call, ...)                                              \
  expectReport({__VA_ARGS__}, [&] {                                            \
    EXPECT_EQ(call, hipErrorInvalidValue);                                     \
    EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);                        \
  })

inline int runHipModes(char **argv, std::initializer_list<Mode> modes) {
  if (__asan_set_error_report_callback)
    __asan_set_error_report_callback(keepReport);
  return runModes(argv, modes);
}

inline int hipMajorVersion() {
  int version = 0;
  EXPECT_OK(hipRuntimeGetVersion(&version));
  return version / 10000000;
}

inline bool isHip6() { return hipMajorVersion() >= 6; }
inline bool isHip7() { return hipMajorVersion() >= 7; }

// Calls a function that the headers of HIP 5.2 lack.
template <typename... Arguments>
hipError_t callHip(const char *name, Arguments... arguments) {
  void *function = dlsym(RTLD_DEFAULT, name);
  EXPECT(function);
  return reinterpret_cast<hipError_t (*)(Arguments...)>(function)(arguments...);
}

inline bool hipHas(const std::string &name) {
  return dlsym(RTLD_DEFAULT, name.c_str());
}

inline void **out(char *&pointer) {
  return reinterpret_cast<void **>(&pointer);
}

inline char *deviceBytes(size_t size) {
  char *block = nullptr;
  EXPECT_OK(hipMalloc(out(block), size));
  return block;
}

inline char *pinnedBytes(size_t size) {
  char *block = nullptr;
  EXPECT_OK(hipHostMalloc(out(block), size, 0));
  return block;
}

inline char *managedBytes(size_t size) {
  char *block = nullptr;
  EXPECT_OK(hipMallocManaged(out(block), size, hipMemAttachGlobal));
  return block;
}

inline char *poolBytes(size_t size, hipStream_t stream) {
  char *block = nullptr;
  EXPECT_OK(hipMallocAsync(out(block), size, stream));
  return block;
}

inline char firstByte(const char *device) {
  char byte = 0;
  EXPECT_OK(hipMemcpy(&byte, device, 1, hipMemcpyDeviceToHost));
  return byte;
}

inline hipStream_t newStream() {
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

// The headers of HIP 5.2 reserve the bytes of maxSize.
inline hipMemPool_t newPool(size_t maxSize = 0) {
  constexpr size_t OffsetOfMaxSize = 24;
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  std::memcpy(reinterpret_cast<char *>(&properties) + OffsetOfMaxSize, &maxSize,
              sizeof maxSize);
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipMemPoolCreate(&pool, &properties));
  return pool;
}

// For hipMemCreate. From HIP 6 on, the type comes first.
inline hipMemAllocationProp propertiesOfVram() {
  hipMemAllocationProp properties{};
  const int fields[] = {hipMemAllocationTypePinned,
                        hipMemHandleTypePosixFileDescriptor,
                        hipMemLocationTypeDevice, 0};
  std::memcpy(&properties, fields, sizeof fields);
  return properties;
}

// A pool with a limit has no quarantine, and so reuses its blocks at once.
inline void useLimitedPool() {
  EXPECT_OK(hipDeviceSetMemPool(0, newPool(1024 * MiB)));
}

inline uint64_t attribute(hipMemPool_t pool, hipMemPoolAttr name) {
  uint64_t value = 0;
  EXPECT_OK(hipMemPoolGetAttribute(pool, name, &value));
  return value;
}

inline char *bytesFrom(hipMemPool_t pool, size_t size, hipStream_t stream) {
  char *block = nullptr;
  EXPECT_OK(hipMallocFromPoolAsync(out(block), size, pool, stream));
  return block;
}

// Makes the current pool keep its freed blocks.
inline void keepPoolMemory() {
  hipMemPool_t pool = nullptr;
  uint64_t threshold = UINT64_MAX;
  EXPECT_OK(hipDeviceGetMemPool(&pool, 0));
  EXPECT_OK(
      hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
}

// The graph of what `body` puts into `stream`.
template <typename Body> hipGraph_t capture(hipStream_t stream, Body body) {
  hipGraph_t graph = nullptr;
  EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  body();
  EXPECT_OK(hipStreamEndCapture(stream, &graph));
  return graph;
}

inline hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t exec = nullptr;
  EXPECT_OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  return exec;
}

inline void launch(hipGraphExec_t exec, hipStream_t stream) {
  EXPECT_OK(hipGraphLaunch(exec, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
}

// HIP_MEMCPY3D, whose numbers and memory types changed with HIP 6.
template <typename Number> struct DriverCopy3D {
  struct Side {
    Number x, y, z, level;
    int type;
    const void *host, *device, *array;
    Number pitch, height;
  } src, dst;
  Number width, height, depth;
};

// Two slices of two rows, 64 bytes apart, from device to device. The last row
// ends at `size`.
template <typename Number>
DriverCopy3D<Number> driverCopy3D(char *dst, char *src, size_t size) {
  const int device = isHip6() ? 2 : 1;
  const Number x = size - 3 * 64 - 32;
  return {{0, 0, 0, 0, device, nullptr, src, nullptr, 64, 2},
          {x, 0, 0, 0, device, nullptr, dst, nullptr, 64, 2},
          32,
          2,
          2};
}

// The same copy for the runtime's calls.
inline hipMemcpy3DParms copy3D(char *dst, char *src, size_t size) {
  hipMemcpy3DParms params{};
  params.srcPtr = {src, 64, 64, 2};
  params.dstPtr = {dst + (size - 3 * 64 - 32), 64, 32, 2};
  params.extent = {32, 2, 2};
  params.kind = hipMemcpyDeviceToDevice;
  return params;
}
