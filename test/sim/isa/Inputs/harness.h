// Seeded inputs, and comparison of a kernel's results with the CPU's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <type_traits>

using Half = _Float16;
template <typename T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

inline int checks = 0;
inline int failures = 0;

inline void require(hipError_t status) {
  if (status == hipSuccess)
    return;
  printf("FAIL: %s\n", hipGetErrorName(status));
  exit(1);
}

/// Zeroed pinned memory, which both sides can use.
template <typename T> class Shared {
public:
  explicit Shared(size_t count) {
    require(hipHostMalloc(&data_, count * sizeof(T)));
    memset(static_cast<void *>(data_), 0, count * sizeof(T));
  }
  Shared(const Shared &) = delete;
  ~Shared() { require(hipHostFree(data_)); }
  T *get() const { return data_; }
  T &operator[](size_t index) const { return data_[index]; }

private:
  T *data_ = nullptr;
};

/// What the comparison needs to know of a scalar or vector type. It is data,
/// not a template, to keep compiles short.
struct Shape {
  unsigned bytes;
  unsigned elements;
  unsigned fractionBits; ///< Zero for an integer.

  unsigned bits() const { return bytes * 8; }
  uint64_t sign() const { return uint64_t{1} << (bits() - 1); }
  uint64_t infinity() const {
    return (sign() - 1) >> fractionBits << fractionBits;
  }
  uint64_t one() const { return (infinity() >> 1) & infinity(); }
  uint64_t at(const void *array, size_t index) const {
    uint64_t value = 0;
    memcpy(&value, static_cast<const char *>(array) + index * bytes, bytes);
    return value;
  }
};

template <typename T> inline constexpr Shape shapeOf{sizeof(T), 1, 0};
template <> inline constexpr Shape shapeOf<Half>{2, 1, 10};
template <> inline constexpr Shape shapeOf<float>{4, 1, 23};
template <> inline constexpr Shape shapeOf<double>{8, 1, 52};
template <typename T, int N>
inline constexpr Shape shapeOf<Vector<T, N>>{sizeof(T), N,
                                             shapeOf<T>.fractionBits};

/// An edge case, a value of everyday size, or any bits but a signaling NaN's.
inline uint64_t randomElement(Shape shape) {
  static std::mt19937_64 random(1);
  const uint64_t bits = random() >> (64 - shape.bits());
  const uint64_t sign = bits & shape.sign();
  const unsigned kind = random() % 4;
  if (shape.fractionBits == 0) {
    const uint64_t edges[] = {
        0, 1, 2, ~uint64_t{0}, shape.sign(), shape.sign() - 1};
    if (kind == 0)
      return edges[random() % std::size(edges)];
    return kind == 1 ? bits >> random() % shape.bits() : bits;
  }
  const uint64_t unit = uint64_t{1} << shape.fractionBits;
  const uint64_t nan = shape.infinity() | unit / 2;
  const uint64_t edges[] = {0,
                            1,
                            bits % unit,
                            unit,
                            shape.one(),
                            shape.one() + unit / 2,
                            shape.infinity() - 1,
                            shape.infinity(),
                            nan};
  if (kind == 0)
    return sign | edges[random() % std::size(edges)];
  if (kind == 1)
    return (bits ^ sign) > shape.infinity() ? nan : bits;
  const unsigned binades = 12;
  return sign | (shape.one() + (random() % binades - binades / 2) * unit +
                 bits % unit);
}

inline void fillRandomly(void *array, Shape shape, size_t count) {
  for (size_t i = 0; i < count * shape.elements; ++i) {
    const uint64_t value = randomElement(shape);
    memcpy(static_cast<char *>(array) + i * shape.bytes, &value, shape.bytes);
  }
}

/// All NaNs are alike. With any tolerance, so are the two zeros.
inline bool agree(Shape shape, uint64_t a, uint64_t b, unsigned ulps) {
  if (a == b || shape.fractionBits == 0)
    return a == b;
  const uint64_t sizeA = a & ~shape.sign();
  const uint64_t sizeB = b & ~shape.sign();
  if (sizeA > shape.infinity() || sizeB > shape.infinity())
    return sizeA > shape.infinity() && sizeB > shape.infinity();
  if (((a ^ b) & shape.sign()) != 0)
    return sizeA + sizeB < ulps;
  return (sizeA > sizeB ? sizeA - sizeB : sizeB - sizeA) <= ulps;
}

/// Returns the index of the first wrong value, or `count`.
inline size_t expectSame(const char *name, Shape shape, const void *gpu,
                         const void *cpu, size_t count, unsigned ulps = 0) {
  ++checks;
  for (size_t i = 0; i < count * shape.elements; ++i) {
    if (agree(shape, shape.at(gpu, i), shape.at(cpu, i), ulps))
      continue;
    ++failures;
    printf("FAIL: %s, %u x %u bits, at %zu: GPU %#lx, CPU %#lx\n", name,
           shape.elements, shape.bits(), i, shape.at(gpu, i), shape.at(cpu, i));
    return i / shape.elements;
  }
  return count;
}
