// Conversions between the vector unit's types.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

namespace sim::isa {
namespace {

/// Conversion to an integer truncates and saturates, and takes NaN for zero.
template <typename To, typename From> To convert(From x) {
  if constexpr (isReal<To>) {
    return static_cast<To>(x);
  } else {
    using Limits = std::numeric_limits<To>;
    if (isNan(x))
      return 0;
    return static_cast<To>(std::clamp<double>(x, Limits::min(), Limits::max()));
  }
}

template <unsigned Byte> float byteToFloat(U32 x) {
  return static_cast<float>(extractField(x, Byte * CHAR_BIT, CHAR_BIT));
}

I32 roundHalfUp(float x) {
  constexpr double half = 0.5;
  return convert<I32>(std::floor(x + half));
}

template <typename T> U32 pack(T low, T high) {
  return highWord.replaced(toBits(low), toBits(high));
}

Half truncatedToHalf(float x) {
  const Half nearest = static_cast<Half>(x);
  const bool roundedAway = std::abs(static_cast<float>(nearest)) > std::abs(x);
  return roundedAway ? fromBits<Half>(toBits(nearest) - 1) : nearest;
}

template <typename To, typename From> U32 packSaturated(From low, From high) {
  return pack(Exact<To>{low}.narrowed(true), Exact<To>{high}.narrowed(true));
}

} // namespace

void addVectorConvert(OpcodeTable &table) {
  table.add({
      {"v_cvt_f16_f32", valu<convert<Half, float>>()},
      {"v_cvt_f16_i16", valu<convert<Half, I16>>()},
      {"v_cvt_f16_u16", valu<convert<Half, U16>>()},
      {"v_cvt_f32_f16", valu<convert<float, Half>>()},
      {"v_cvt_f32_f64", valu<convert<float, double>>()},
      {"v_cvt_f32_i32", valu<convert<float, I32>>()},
      {"v_cvt_f32_u32", valu<convert<float, U32>>()},
      {"v_cvt_f64_f32", valu<convert<double, float>>()},
      {"v_cvt_f64_i32", valu<convert<double, I32>>()},
      {"v_cvt_f64_u32", valu<convert<double, U32>>()},
      {"v_cvt_i16_f16", valu<convert<I16, Half>>()},
      {"v_cvt_u16_f16", valu<convert<U16, Half>>()},
      {"v_cvt_i32_f32", valu<convert<I32, float>>()},
      {"v_cvt_u32_f32", valu<convert<U32, float>>()},
      {"v_cvt_i32_f64", valu<convert<I32, double>>()},
      {"v_cvt_u32_f64", valu<convert<U32, double>>()},
      {"v_cvt_f32_ubyte0", valu<byteToFloat<0>>()},
      {"v_cvt_f32_ubyte1", valu<byteToFloat<1>>()},
      {"v_cvt_f32_ubyte2", valu<byteToFloat<2>>()},
      {"v_cvt_f32_ubyte3", valu<byteToFloat<3>>()},
      {"v_cvt_rpi_i32_f32", valu<roundHalfUp>()},
      {"v_cvt_flr_i32_f32",
       valu<[](float x) { return convert<I32>(std::floor(x)); }>()},
      {"v_cvt_pkrtz_f16_f32", valu<[](float low, float high) {
         return pack(truncatedToHalf(low), truncatedToHalf(high));
       }>()},
      {"v_cvt_pk_u16_u32", valu<packSaturated<U16, U32>>()},
      {"v_cvt_pk_i16_i32", valu<packSaturated<I16, I32>>()},
      {"v_pack_b32_f16", valu<pack<Half>>().withOpSel()},
  });
}

} // namespace sim::isa
