// What the generated programs share.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "../kernel_test.h"

// Clang can see some of the planted bugs.
#pragma clang diagnostic ignored "-Warray-bounds"

#define INLINED __host__ __device__ constexpr __attribute__((always_inline))
#define CALLED __device__ __attribute__((noinline))
// For the host's code, which is then compiled sooner.
#define UNOPTIMIZED __attribute__((optnone))

using Quad = int __attribute__((ext_vector_type(4)));

struct Triple {
  int first, middle, last;
};

struct Mixed {
  double first;
  char middle;
  long last;
};

struct __attribute__((packed)) Packed {
  char first;
  short middle;
  int last;
};

// Each part of an element holds the same number, and valueOf reads them all.
template <typename T> INLINED T make(int number) {
  if constexpr (__is_class(T))
    return {decltype(T::first)(number), decltype(T::middle)(number), number};
  else
    return T(number);
}

template <typename T> INLINED unsigned valueOf(T element) {
  if constexpr (__is_class(T))
    return unsigned(element.first) + element.middle + element.last;
  else if constexpr (__is_same(T, Quad))
    return element.x + element.y + element.z + element.w;
  else
    return unsigned(element);
}

INLINED int initial(int index) { return index % 64 + 1; }

template <typename T> struct View {
  long before;
  T *data;
};

template <typename T> CALLED T *moved(T *pointer, int distance) {
  return pointer + distance;
}

template <typename T>
CALLED __attribute__((no_sanitize("address"))) T peek(const T *pointer) {
  return *pointer;
}

inline hipStream_t stream() {
  static hipStream_t created;
  if (!created)
    EXPECT_OK(hipStreamCreate(&created));
  return created;
}

inline char *managed(size_t size) {
  void *block = nullptr;
  EXPECT_OK(hipMallocManaged(&block, size));
  return static_cast<char *>(block);
}

inline char *pooled(size_t size) {
  // HIP 7 would unmap freed blocks, and their use would end the program.
  hipMemPool_t pool;
  uint64_t kept = UINT64_MAX;
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(
      hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &kept));
  void *block = nullptr;
  EXPECT_OK(hipMallocAsync(&block, size, stream()));
  EXPECT_OK(hipStreamSynchronize(stream()));
  return static_cast<char *>(block);
}

inline void freePooled(void *block) {
  EXPECT_OK(hipFreeAsync(block, stream()));
  EXPECT_OK(hipStreamSynchronize(stream()));
}

// The size need not be a whole number of elements.
template <typename T> T *filled(char *block, size_t size) {
  T *elements = new T[size / sizeof(T) + 1];
  for (size_t i = 0; i <= size / sizeof(T); ++i)
    elements[i] = make<T>(initial(i));
  EXPECT_OK(hipMemcpy(block, elements, size, hipMemcpyDefault));
  delete[] elements;
  return reinterpret_cast<T *>(block);
}

inline char *addressOf(const void *symbol) {
  void *address = nullptr;
  EXPECT_OK(hipGetSymbolAddress(&address, symbol));
  return static_cast<char *>(address);
}

// A live block for far jumps to land in, and for pointers that are not chosen.
inline char *bystander() {
  static char *const block = onDevice<char>(64 * KiB);
  return block;
}

// The index that leads from `object` to the middle of the bystander.
template <typename T> long jumpFrom(const void *object) {
  return (bystander() + 32 * KiB - static_cast<const char *>(object)) /
         long(sizeof(T));
}

constexpr size_t MostWorkItems = 256;

inline unsigned *sums() {
  static unsigned *const block = pinned<unsigned>(MostWorkItems);
  return block;
}

inline void printResult(const char *kernel) {
  finish();
  unsigned total = 0;
  for (size_t i = 0; i < MostWorkItems; ++i)
    total += sums()[i];
  std::memset(sums(), 0, MostWorkItems * sizeof total);
  std::printf("%s %u\n", kernel, total);
  std::fflush(stdout);
}
