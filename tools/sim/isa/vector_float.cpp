// Vector arithmetic on half, float and double.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

#include <numbers>

namespace sim::isa {
namespace {

/// An operation that is exact in double, or is approximate on hardware.
template <typename T, auto F> T viaDouble(T x) {
  return static_cast<T>(F(static_cast<double>(x)));
}

/// The transcendental unit, which takes float denormals for zero in any mode.
/// Its results are within an ulp; these are rounded from double.
template <typename T, auto F> T approximate(T x) {
  if constexpr (std::is_same_v<T, float>)
    return flushed(viaDouble<T, F>(flushed(x)));
  else
    return viaDouble<T, F>(x);
}

double reciprocal(double x) { return 1 / x; }
double squareRoot(double x) { return std::sqrt(x); }
double reciprocalRoot(double x) { return 1 / std::sqrt(x); }
double binaryLogarithm(double x) { return std::log2(x); }
double powerOfTwo(double x) { return std::exp2(x); }
double radians(double turns) {
  return 2 * std::numbers::pi * std::remainder(turns, 1.0);
}
double sineOfTurns(double x) { return std::sin(radians(x)); }
double cosineOfTurns(double x) { return std::cos(radians(x)); }
double roundDown(double x) { return std::floor(x); }
double roundUp(double x) { return std::ceil(x); }
double roundToZero(double x) { return std::trunc(x); }
double roundToEven(double x) { return std::rint(x); }

double mantissa(double x) {
  int unused = 0;
  return std::frexp(x, &unused);
}

template <typename Integer, typename T> Integer exponent(T x) {
  int result = 0;
  std::frexp(static_cast<double>(x), &result);
  return isNan(x) || isInfinite(x) ? 0 : result;
}

template <typename T> T fraction(T x) {
  const T belowOne = fromBits<T>(toBits(T{1}) - 1);
  const T result = x - viaDouble<T, roundDown>(x);
  return result > belowOne ? belowOne : result;
}

template <typename T, typename Integer> T scaled(T x, Integer power) {
  return static_cast<T>(std::ldexp(static_cast<double>(x), power));
}

template <typename T> T difference(T a, T b) { return a - b; }
template <typename T> T reversedDifference(T a, T b) { return b - a; }

/// Rounds twice, and has no denormals.
template <typename T> T unfused(T a, T b, T c) {
  return flushed(sum(flushed(product(flushed(a), flushed(b))), flushed(c)));
}

float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }
float legacyFused(float a, float b, float c) {
  return a == 0 || b == 0 ? 0 + c : fused(a, b, c);
}

/// 53 bits of 2 / pi, from where they start to matter for reducing x.
double twoOverPiSegment(double x, U32 segment) {
  static constexpr auto fractionOfTwoOverPi = std::to_array<U64>(
      {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
       0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
       0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
       0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
       0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
       0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
       0x56033046fc7b6bab});
  constexpr int width = 53;
  constexpr U32 segments = 32;
  constexpr int lastUnshiftedExponent = 1077;
  // So far down, the result would underflow; the caller scales x to match.
  constexpr int firstRescaledExponent = 1968;
  constexpr int rescale = 128;

  const int first = static_cast<int>(segment % segments) * width +
                    std::max(0, biasedExponent(x) - lastUnshiftedExponent);
  U64 bits = 0;
  for (int place = first; place < first + width; ++place) {
    const size_t word = place / bitsOf<U64>;
    bits <<= 1;
    if (word < fractionOfTwoOverPi.size() &&
        hasBit(fractionOfTwoOverPi[word],
               bitsOf<U64> - 1 - place % bitsOf<U64>))
      bits |= 1;
  }
  const int extra = biasedExponent(x) >= firstRescaledExponent ? rescale : 0;
  return std::ldexp(static_cast<double>(bits), extra - width - first);
}

template <typename T> void addForAll(OpcodeTable &table, const char *suffix) {
  table.add({{"v_add", valu<sum<T>>()},
             {"v_mul", valu<product<T>>()},
             {"v_min", valu<minimum<T>>()},
             {"v_max", valu<maximum<T>>()},
             {"v_floor", valu<viaDouble<T, roundDown>>()},
             {"v_ceil", valu<viaDouble<T, roundUp>>()},
             {"v_trunc", valu<viaDouble<T, roundToZero>>()},
             {"v_rndne", valu<viaDouble<T, roundToEven>>()},
             {"v_fract", valu<fraction<T>>()},
             {"v_frexp_mant", valu<viaDouble<T, mantissa>>()},
             {"v_rcp", valu<approximate<T, reciprocal>>()},
             {"v_rsq", valu<approximate<T, reciprocalRoot>>()},
             {"v_sqrt", valu<approximate<T, squareRoot>>()}},
            suffix);
}

template <typename T>
void addForHalfAndFloat(OpcodeTable &table, const char *suffix) {
  const auto ternary = [](const Opcode &opcode) {
    return std::is_same_v<T, Half> ? opcode.withOpSel() : opcode;
  };
  table.add({{"v_sub", valu<difference<T>>()},
             {"v_subrev", valu<reversedDifference<T>>()},
             {"v_fma", ternary(valu<fused<T>>())},
             {"v_fmac", valu<fused<T>>().accumulating()},
             {"v_fmamk", valu<fused<T>>()},
             {"v_fmaak", valu<fused<T>>()},
             {"v_min3", ternary(valu<minimum3<T>>())},
             {"v_max3", ternary(valu<maximum3<T>>())},
             {"v_med3", ternary(valu<median<T>>())},
             {"v_log", valu<approximate<T, binaryLogarithm>>()},
             {"v_exp", valu<approximate<T, powerOfTwo>>()},
             {"v_sin", valu<viaDouble<T, sineOfTurns>>()},
             {"v_cos", valu<viaDouble<T, cosineOfTurns>>()}},
            suffix);
}

} // namespace

void addVectorFloat(OpcodeTable &table) {
  addForAll<Half>(table, "_f16");
  addForAll<float>(table, "_f32");
  addForAll<double>(table, "_f64");
  addForHalfAndFloat<Half>(table, "_f16");
  addForHalfAndFloat<float>(table, "_f32");
  table.add({
      {"v_fma_f64", valu<fused<double>>()},
      {"v_fma_legacy_f16", valu<fused<Half>>()},
      {"v_fmac_f64", valu<fused<double>>().accumulating()},
      {"v_mad_f32", valu<unfused<float>>()},
      {"v_madmk_f32", valu<unfused<float>>()},
      {"v_madak_f32", valu<unfused<float>>()},
      {"v_mac_f32", valu<unfused<float>>().accumulating()},
      {"v_mul_legacy_f32", valu<legacyProduct>()},
      {"v_fma_legacy_f32", valu<legacyFused>()},
      {"v_fmac_legacy_f32", valu<legacyFused>().accumulating()},
      {"v_rcp_iflag_f32", valu<approximate<float, reciprocal>>()},
      {"v_ldexp_f16", valu<scaled<Half, I16>>()},
      {"v_ldexp_f32", valu<scaled<float, I32>>()},
      {"v_ldexp_f64", valu<scaled<double, I32>>()},
      {"v_frexp_exp_i16_f16", valu<exponent<I16, Half>>()},
      {"v_frexp_exp_i32_f32", valu<exponent<I32, float>>()},
      {"v_frexp_exp_i32_f64", valu<exponent<I32, double>>()},
      {"v_trig_preop_f64", valu<twoOverPiSegment>()},
  });
}

} // namespace sim::isa
