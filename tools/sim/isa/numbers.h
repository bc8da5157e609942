// The types that instructions compute with, and arithmetic that families share.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_NUMBERS_H
#define AMDGPU_SIM_ISA_NUMBERS_H

#include "lanes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace sim::isa {

// Short names, as in the mnemonics, keep each row of a table on a line.
using I16 = int16_t;
using U16 = uint16_t;
using I32 = int32_t;
using U32 = uint32_t;
using I64 = int64_t;
using U64 = uint64_t;
using Half = _Float16;

template <typename T>
constexpr bool isReal = std::is_floating_point_v<T> || std::is_same_v<T, Half>;

/// The unsigned integer as wide as T.
template <typename T>
using Bits =
    std::conditional_t<sizeof(T) == sizeof(U16), U16,
                       std::conditional_t<sizeof(T) == sizeof(U32), U32, U64>>;

template <typename T> Bits<T> toBits(T value) {
  return std::bit_cast<Bits<T>>(value);
}
template <typename T> T fromBits(U64 bits) {
  return std::bit_cast<T>(static_cast<Bits<T>>(bits));
}

/// A result with a carry or a condition, for SCC or a lane mask.
template <typename T> struct Flagged {
  T value;
  bool flag;
};
template <typename T> constexpr bool isFlagged = false;
template <typename T> constexpr bool isFlagged<Flagged<T>> = true;

/// An integer result that wraps to T, or saturates under `clamp`.
template <typename T> struct Exact {
  I64 value;

  T narrowed(bool saturate) const {
    using Limits = std::numeric_limits<T>;
    return static_cast<T>(
        saturate ? std::clamp<I64>(value, Limits::min(), Limits::max())
                 : value);
  }
};
template <typename T> constexpr bool isExact = false;
template <typename T> constexpr bool isExact<Exact<T>> = true;

/// The layout of an IEEE 754 number.
template <typename T> struct Format {
  static constexpr unsigned fractionBits = sizeof(T) == sizeof(Half)    ? 10
                                           : sizeof(T) == sizeof(float) ? 23
                                                                        : 52;
  static constexpr BitField exponent{fractionBits,
                                     bitsOf<T> - 1 - fractionBits};
  static constexpr int bias = lowBits(exponent.width - 1);
  static constexpr U64 sign = U64{1} << (bitsOf<T> - 1);
  static constexpr U64 quiet = U64{1} << (fractionBits - 1);
};

template <typename T> int biasedExponent(T x) {
  return static_cast<int>(Format<T>::exponent.of(toBits(x)));
}
template <typename T> bool isNan(T x) {
  return (toBits(x) & ~Format<T>::sign) > Format<T>::exponent.mask();
}
template <typename T> bool isInfinite(T x) {
  return (toBits(x) & ~Format<T>::sign) == Format<T>::exponent.mask();
}
template <typename T> bool isNegative(T x) {
  return (toBits(x) & Format<T>::sign) != 0;
}
template <typename T> bool isSignaling(T x) {
  return isNan(x) && (toBits(x) & Format<T>::quiet) == 0;
}
template <typename T> T quieted(T x) {
  return fromBits<T>(toBits(x) | Format<T>::quiet);
}
template <typename T> T flushed(T x) {
  return biasedExponent(x) == 0 ? fromBits<T>(toBits(x) & Format<T>::sign) : x;
}

/// What `clamp` does to a real result. NaN becomes zero.
template <typename T> T clampedToUnit(T x) {
  return x > 0 ? std::min(x, T{1}) : T{0};
}

/// Among reals, a quiet NaN loses, a signaling one wins, and -0 is below +0.
template <bool Greater, typename T> T extreme(T a, T b) {
  if constexpr (isReal<T>) {
    if (isSignaling(a) || isSignaling(b))
      return quieted(isSignaling(a) ? a : b);
    if (isNan(a) || isNan(b))
      return isNan(a) ? b : a;
    if (a == b)
      return isNegative(a) == Greater ? b : a;
  }
  return (a > b) == Greater ? a : b;
}
template <typename T> T minimum(T a, T b) { return extreme<false>(a, b); }
template <typename T> T maximum(T a, T b) { return extreme<true>(a, b); }
template <typename T> T minimum3(T a, T b, T c) {
  return minimum(minimum(a, b), c);
}
template <typename T> T maximum3(T a, T b, T c) {
  return maximum(maximum(a, b), c);
}
template <typename T> T median(T a, T b, T c) {
  if constexpr (isReal<T>)
    if (isNan(a) || isNan(b) || isNan(c))
      return minimum3(a, b, c);
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

template <typename T> T sum(T a, T b) { return a + b; }
template <typename T> T product(T a, T b) { return a * b; }
template <typename T> T fused(T a, T b, T c) {
  if constexpr (std::is_same_v<T, Half>)
    return static_cast<Half>(double{a} * double{b} + double{c});
  else
    return std::fma(a, b, c);
}

template <typename T> Exact<T> exactSum(T a, T b) { return {I64{a} + b}; }
template <typename T> Exact<T> exactDifference(T a, T b) {
  return {I64{a} - b};
}
template <typename T> Exact<T> exactMad(T a, T b, T c) {
  return {I64{a} * b + c};
}
template <typename T> T lowProduct(T a, T b) { return U64{a} * b; }
template <typename T> T highProduct(T a, T b) {
  return highDword(static_cast<U64>(I64{a}) * static_cast<U64>(I64{b}));
}
inline Flagged<U32> addWithCarry(U32 a, U32 b, bool carry) {
  const U32 total = a + b + U32{carry};
  return {total, carry ? total <= a : total < a};
}
inline Flagged<U32> subtractWithBorrow(U32 a, U32 b, bool borrow) {
  return {a - b - U32{borrow}, borrow ? a <= b : a < b};
}

template <typename T> T shiftLeft(T value, U32 count) {
  return value << (count % bitsOf<T>);
}
template <typename T> T shiftRight(T value, U32 count) {
  return value >> (count % bitsOf<T>);
}
/// Vector shifts take the count first.
template <typename T> T shiftLeftReversed(U32 count, T value) {
  return shiftLeft(value, count);
}
template <typename T> T shiftRightReversed(U32 count, T value) {
  return shiftRight(value, count);
}

template <typename T> T bitAnd(T a, T b) { return a & b; }
template <typename T> T bitOr(T a, T b) { return a | b; }
template <typename T> T bitXor(T a, T b) { return a ^ b; }
template <typename T> T bitXnor(T a, T b) { return ~(a ^ b); }
template <typename T> T bitNot(T a) { return ~a; }
template <typename T> T identity(T a) { return a; }

template <typename T> T extractField(T value, U32 shift, U32 width) {
  const BitField field{0, static_cast<uint8_t>(std::min(width, bitsOf<T>))};
  const T shifted = shiftRight(value, shift);
  return std::is_signed_v<T> ? field.signedOf(shifted) : field.of(shifted);
}
template <typename T> T fieldMask(U32 width, U32 shift) {
  return shiftLeft<T>(lowBits(width % bitsOf<T>), shift);
}
template <typename T> T reversedBits(T value) {
  T result = 0;
  for (unsigned bit = 0; bit < bitsOf<T>; ++bit)
    result = result << 1 | ((value >> bit) & 1);
  return result;
}
/// The searches give -1 where there is no such bit.
template <typename T> I32 firstOneFromLow(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}
template <typename T> I32 firstOneFromHigh(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}
template <typename T> I32 firstUnlikeSign(T value) {
  return firstOneFromHigh(toBits<T>(value < 0 ? ~value : value));
}

} // namespace sim::isa

#endif
