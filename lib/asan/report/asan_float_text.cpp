//===-- asan_float_text.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints floats and doubles in decimal. The digits are computed in long double,
// which has 11 more bits of precision than double.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_float_text.h"

namespace __asan {

static long double Scaled(long double value, int exponent) {
  long double power = 1, square = 10;
  for (int rest = exponent < 0 ? -exponent : exponent; rest; rest /= 2) {
    power *= rest % 2 ? square : 1;
    square *= square;
  }
  return exponent < 0 ? value / power : value * power;
}

// Appends the value 0.DIGITS times 10 to the power of `point`, where DIGITS are
// the decimal digits of `number`.
static void AppendDecimal(u64 number, int point, InternalScopedString *text) {
  constexpr int kLongestPlain = 10, kMostLeadingZeros = 4;
  InternalScopedString digits;
  digits.AppendF("%llu", number);
  const int count = digits.length();
  if (point > kLongestPlain || point < -kMostLeadingZeros)
    return text->AppendF("%c%s%se%d", digits.data()[0], count > 1 ? "." : "",
                         digits.data() + 1, point - 1);
  for (int i = Min(point - 1, 0); i < Max(count, point + 1); i++)
    text->AppendF("%s%c", i == point ? "." : "",
                  i >= 0 && i < count ? digits.data()[i] : '0');
}

// Returns the bits of the float that has the value of an IEEE half.
static u32 WidenHalf(u16 half) {
  constexpr u32 kHalfInfinity = 0x7c00, kInfinity = 0x7f800000;
  const u32 sign = (half & 0x8000U) << 16, rest = (half & 0x7fffU) << 13;
  if ((half & kHalfInfinity) == kHalfInfinity)
    return sign | kInfinity | rest;
  // The product corrects the exponent's bias, also for a subnormal half.
  return sign |
         __builtin_bit_cast(u32, __builtin_bit_cast(float, rest) * 0x1p112F);
}

void AppendFloat(u64 bits, uptr size, InternalScopedString *text) {
  if (size == sizeof(u16))
    bits = WidenHalf(bits);
  constexpr int kMostDigits = 17;
  const bool is_single = size <= sizeof(float);
  const double value = is_single
                           ? __builtin_bit_cast(float, static_cast<u32>(bits))
                           : __builtin_bit_cast(double, bits);
  if (__builtin_isnan(value))
    return text->Append("nan");
  text->Append(__builtin_signbit(value) ? "-" : "");
  const double magnitude = __builtin_fabs(value);
  if (magnitude == 0 || __builtin_isinf(value))
    return text->Append(magnitude == 0 ? "0.0" : "inf");
  int point = 0;
  while (magnitude >= Scaled(1, point)) point++;
  while (magnitude < Scaled(1, point - 1)) point--;
  for (int count = 1;; count++) {
    const u64 number = __builtin_llroundl(Scaled(magnitude, count - point));
    const long double back = Scaled(number, point - count);
    const double read =
        is_single ? static_cast<float>(back) : static_cast<double>(back);
    if (read != magnitude && count < kMostDigits)
      continue;
    // Rounding may have carried into a new digit.
    return number == Scaled(1, count) ? AppendDecimal(1, point + 1, text)
                                      : AppendDecimal(number, point, text);
  }
}

}  // namespace __asan
