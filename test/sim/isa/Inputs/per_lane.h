// Functions of three values, run on the GPU and on the CPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "harness.h"

#include <cmath>

constexpr unsigned caseWaves = 64;
constexpr size_t caseCount = size_t{caseWaves} * 64;

/// Inputs that are the same in all lanes send integer work to the scalar unit.
template <typename T, typename R, typename F>
__global__ void apply(F f, const T *__restrict__ in, R *__restrict__ out) {
  const size_t wave = __builtin_amdgcn_workgroup_id_x();
  const size_t i = wave * 64 + __builtin_amdgcn_workitem_id_x();
  out[i] = f(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4)
    out[caseCount + wave] = f(in[3 * wave], in[3 * wave + 1], in[3 * wave + 2]);
}

struct Case {
  const char *name;
  Shape input;
  Shape output;
  bool alsoUniform;
  unsigned ulps;
  const void *function;
  void (*run)(const void *function, const void *in, void *gpu, void *cpu);
};

[[gnu::noinline]] inline void runCase(const Case &test) {
  constexpr size_t widest = 16;
  static Shared<char> in(widest * caseCount * 3);
  static Shared<char> gpu(widest * (caseCount + caseWaves));
  static Shared<char> cpu(widest * caseCount);
  fillRandomly(in.get(), test.input, caseCount * 3);
  test.run(test.function, in.get(), gpu.get(), cpu.get());
  require(hipDeviceSynchronize());
  size_t count = caseCount;
  size_t wrong = expectSame(test.name, test.output, gpu.get(), cpu.get(), count,
                            test.ulps);
  if (wrong == count && test.alsoUniform) {
    const char *uniform =
        &gpu[count * test.output.bytes * test.output.elements];
    count = caseWaves;
    wrong = expectSame(test.name, test.output, uniform, cpu.get(), count,
                       test.ulps);
  }
  if (wrong == count)
    return;
  const unsigned inputs = 3 * test.input.elements;
  for (unsigned i = 0; i < inputs; ++i)
    printf("  input %#lx\n", test.input.at(in.get(), wrong * inputs + i));
}

template <typename T, typename F>
void check(const char *name, unsigned ulps, F f) {
  using R = decltype(f(T{}, T{}, T{}));
  runCase({name, shapeOf<T>, shapeOf<R>,
           std::is_integral_v<T> && sizeof(T) >= 4, ulps, &f,
           [](const void *function, const void *input, void *gpu, void *cpu) {
             const F &f = *static_cast<const F *>(function);
             const T *in = static_cast<const T *>(input);
             apply<<<caseWaves, 64>>>(f, in, static_cast<R *>(gpu));
#pragma clang loop vectorize(disable) unroll(disable)
             for (unsigned i = 0; i < caseCount; ++i, in += 3)
               static_cast<R *>(cpu)[i] = f(in[0], in[1], in[2]);
           }});
}

/// An expression in a, b and c, which have the type T.
#define NEAR(ulps, ...)                                                        \
  check<T>(#__VA_ARGS__, ulps, [](T a, T b, T c) { return __VA_ARGS__; })
#define SAME(...) NEAR(0, __VA_ARGS__)

#define BOTH __host__ __device__ inline __attribute__((always_inline))

template <typename T> BOTH T least(T a, T b) { return a < b ? a : b; }
template <typename T> BOTH T most(T a, T b) { return a < b ? b : a; }

template <typename T> BOTH unsigned comparisons(T a, T b) {
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 |
         !(a > b) << 4 | !(a >= b) << 5 | (a > T(100)) << 6;
}

template <typename T> BOTH T divisor(T b) {
  return b == 0 || b == T(-1) ? T(3) : b;
}

template <typename T> void checkInteger() {
  constexpr unsigned bits = sizeof(T) * 8;
  SAME(T((a + b) * c - (a ^ ~b) + (c & ~a) + (a | b | 5)));
  SAME(T(T(a << (b & (bits - 1))) ^ (c >> (b & (bits - 1)))));
  SAME(T(a / divisor(b) + c % divisor(b) + c / 7));
  SAME(T(least(a, b) - most(most(a, b), c) + least(most(a, T(3)), T(90))));
  SAME(comparisons(a, b));
  if constexpr (sizeof(T) > 1)
    SAME(T(__builtin_elementwise_add_sat(Vector<T, 1>(a), Vector<T, 1>(b)).x ^
           __builtin_elementwise_sub_sat(Vector<T, 1>(a), Vector<T, 1>(c)).x));
  SAME(Vector<double, 2>{float(a), double(b)});
}

inline void checkBits() {
  using T = uint32_t;
  SAME(T(__builtin_popcount(a) + (b ? __builtin_clz(b) : 99) * 64 +
         (c ? __builtin_ctz(c) : 77) * 8192 + __builtin_clrsb(a)));
  SAME(__builtin_bswap32(a) + __builtin_bitreverse32(b) +
       __builtin_rotateleft32(c, a));
  SAME(((a >> 5) & 0x7f) + (int(b << 9) >> 20) + ((a & c) | (b & ~c)) +
       (((1U << (a & 31)) - 1) << (b & 31)));
  SAME((a & 0xffffff) * (b & 0xffffff) +
       (int(a << 8) >> 8) * (int(c << 8) >> 8));
  SAME(uint64_t{a} * b + int64_t{int(a)} * int(c));
  SAME(T(uint64_t{a} * b >> 32) ^ T(int64_t{int(a)} * int(c) >> 32));
  SAME((a >> 16) + int8_t(b >> 8) * (c >> 24) + (int16_t(c) ^ uint8_t(a)) +
       abs(int(b >> 1) - int(c >> 1)));
  SAME((a & 0xff00) | (b >> 24) | (c << 16));
  SAME(float(a & 0xff) + float((b >> 8) & 0xff) * float(c >> 24));
}

inline void checkWideBits() {
  using T = uint64_t;
  SAME(T(__builtin_popcountl(a) + (b ? __builtin_clzl(b) : 99) * 128 +
         (c ? __builtin_ctzl(c) : 77) * 16384) ^
       __builtin_bitreverse64(a));
  SAME(T((static_cast<unsigned __int128>(a) * b + c) >> 64));
}

/// Keeps a real within what any integer type here can hold.
template <typename T> BOTH T below(T x, T limit) {
  return x > -limit && x < limit ? x : T(1);
}

template <typename T> void checkReal() {
  SAME(T(T(a * b) - T(c + T(0.5))));
  SAME(T(-__builtin_elementwise_abs(a) * T(b + T(1234.5))));
  // The CPU rounds a half's fma twice, and the GPU divides halves as floats.
  NEAR(sizeof(T) == 2, __builtin_elementwise_fma(a, b, T(-c)));
  NEAR(sizeof(T) == 2, T(a / b));
  SAME(__builtin_elementwise_sqrt(a));
  NEAR(1, __builtin_elementwise_min(__builtin_elementwise_max(a, b), c));
  SAME(Vector<T, 2>{__builtin_elementwise_floor(a),
                    __builtin_elementwise_ceil(b)});
  SAME(Vector<T, 2>{__builtin_elementwise_trunc(a),
                    __builtin_elementwise_rint(b)});
  SAME(__builtin_elementwise_copysign(a < b ? a : c, b));
  SAME(comparisons(a, b) | __builtin_isnan(c) << 8 | __builtin_isinf(c) << 9 |
       __builtin_isnormal(c) << 10 | __builtin_issubnormal(c) << 11);
  SAME(int(below(a, T(6e4))) + int64_t(below(b, T(6e4))) +
       unsigned(__builtin_elementwise_abs(below(c, T(6e4)))));
  SAME(Vector<double, 2>{float(a), Half(float(b))});
}

template <typename T> BOTH T splitAndJoin(T x) {
  int exponent = 0;
  const T mantissa = std::frexp(x, &exponent);
  return std::ldexp(mantissa, exponent / 2);
}

/// Bounds are those of OpenCL, which the device library keeps to.
template <typename T> void checkLibrary() {
  NEAR(4, std::sin(a));
  NEAR(5, std::tan(a));
  NEAR(3, std::exp(a));
  NEAR(3, std::log(a));
  NEAR(16, std::pow(a, b));
  NEAR(6, std::atan2(a, b));
  NEAR(3, std::log1p(a));
  NEAR(16, std::erf(a));
  SAME(std::fmod(a, b));
  SAME(splitAndJoin(a) + std::round(b));
}

template <typename T> void checkPackedInteger() {
  SAME(a * b + c - (a >> (b & 7)) + (c << (a & 7)));
  SAME(__builtin_elementwise_min(a, b.yx) + __builtin_elementwise_max(a.yy, c) +
       3);
  SAME(__builtin_elementwise_add_sat(a, b) ^
       __builtin_elementwise_sub_sat(a, c));
}

template <typename T> void checkPackedReal() {
  SAME(T(a * b.yx) - c.xx);
  SAME(T(a + 1) * -b);
  NEAR(sizeof(T) == 4, __builtin_elementwise_fma(a, -b.yy, c));
}

inline void checkMixed() {
  using T = Vector<Half, 2>;
  SAME(__builtin_fmaf(float(a.x), float(b.y), -float(c.x)));
  SAME(T{Half(__builtin_fmaf(a.x, b.x, c.y)),
         Half(__builtin_fmaf(a.y, b.y, c.x))});
}

inline void checkBytes() {
  using T = Vector<uint8_t, 4>;
  SAME(T(a.wzyx + b * c.yyxw));
  SAME(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + c.x);
}

[[gnu::noinline]] __host__ __device__ inline unsigned
recurse(unsigned depth, unsigned *caller) {
  unsigned local = depth * 3;
  *caller += depth;
  return depth == 0 ? 1 : recurse(depth - 1, &local) * 5 + local;
}
[[gnu::noinline]] __host__ __device__ inline unsigned twice(unsigned x) {
  return 2 * x;
}
[[gnu::noinline]] __host__ __device__ inline unsigned squared(unsigned x) {
  return x * x;
}

BOTH unsigned calls(unsigned a, unsigned b) {
  unsigned total = b;
  const unsigned result = recurse(a % 6, &total);
  return (b % 2 == 0 ? twice : squared)(result) + total;
}

template <typename Element> BOTH unsigned onStack(unsigned a, unsigned b) {
  constexpr unsigned size = 37;
  volatile Element array[size];
  for (unsigned i = 0; i < size; ++i)
    array[i] = a * i;
  array[b % size] = b;
  return array[a % size] + array[(a >> 8) % size];
}

BOTH unsigned inRegisters(unsigned a, unsigned b) {
  Vector<unsigned, 32> array = a;
  for (unsigned i = 0; i < 32; i += 3)
    array[i] = b + i;
  array[b % 32] = 7;
  return array[a % 32];
}

BOTH unsigned diverge(unsigned a, unsigned b) {
  for (unsigned i = a % 9; i != 0; --i) {
    switch (b % 5) {
    case 0:
      return a;
    case 1:
      b = b * 3 + i;
      continue;
    case 2:
      a ^= b;
      break;
    default:
      a += i;
    }
    b >>= 1;
  }
  return a + b;
}

inline void checkControl() {
  using T = unsigned;
  SAME(calls(a, b));
  SAME(onStack<int8_t>(a, b) + onStack<uint16_t>(b, c) +
       onStack<uint64_t>(c, a));
  SAME(inRegisters(a, b));
  SAME(diverge(a, b));
}

inline void checkPerLane() {
  checkInteger<int8_t>();
  checkInteger<int16_t>();
  checkInteger<uint16_t>();
  checkInteger<int32_t>();
  checkInteger<uint32_t>();
  checkInteger<int64_t>();
  checkInteger<uint64_t>();
  checkBits();
  checkWideBits();
  checkReal<Half>();
  checkReal<float>();
  checkReal<double>();
  checkLibrary<float>();
  checkLibrary<double>();
  checkPackedInteger<Vector<int16_t, 2>>();
  checkPackedInteger<Vector<uint16_t, 2>>();
  checkPackedReal<Vector<Half, 2>>();
  checkPackedReal<Vector<float, 2>>();
  checkMixed();
  checkBytes();
  checkControl();
}
