// The three steps that surround Newton's iteration in an IEEE division.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

namespace sim::isa {
namespace {

template <typename T> struct Scaling;
template <> struct Scaling<float> {
  static constexpr int power = 64;
  static constexpr int hugeQuotient = 96;
  using Wide = double;
};
template <> struct Scaling<double> {
  static constexpr int power = 128;
  static constexpr int hugeQuotient = 768;
  using Wide = __float128;
};

/// Scales `value`, which is the numerator or the denominator, so that the
/// iteration meets no denormal. The flag says that only one of the two is
/// scaled, and so the quotient is.
template <typename T> Flagged<T> scale(T value, T denominator, T numerator) {
  if (numerator == 0 || denominator == 0)
    return {std::numeric_limits<T>::quiet_NaN(), false};
  const auto up = [&] { return std::ldexp(value, Scaling<T>::power); };
  const auto down = [&] { return std::ldexp(value, -Scaling<T>::power); };
  const bool isDenominator = value == denominator;

  if (biasedExponent(numerator) - biasedExponent(denominator) >=
      Scaling<T>::hugeQuotient)
    return {isDenominator ? up() : value, true};
  if (biasedExponent(denominator) == 0)
    return {up(), false};
  const bool tinyReciprocal = biasedExponent<T>(1 / denominator) == 0;
  const bool tinyQuotient = biasedExponent<T>(numerator / denominator) == 0;
  if (tinyReciprocal && tinyQuotient)
    return {isDenominator ? down() : value, true};
  if (tinyReciprocal)
    return {down(), false};
  if (tinyQuotient)
    return {isDenominator ? value : up(), true};
  if (biasedExponent(numerator) <= std::numeric_limits<T>::digits)
    return {up(), false};
  return {value, false};
}

/// The iteration's last step, which undoes the scaling before it rounds.
template <typename T> T fusedAndUnscaled(T a, T b, T quotient, bool isScaled) {
  if (!isScaled)
    return fused(a, b, quotient);
  using Wide = typename Scaling<T>::Wide;
  const int power =
      std::abs(quotient) >= 1 ? Scaling<T>::power : -Scaling<T>::power;
  return static_cast<T>((Wide{a} * Wide{b} + Wide{quotient}) *
                        Wide{std::ldexp(1.0, power)});
}

/// Supplies the sign, and the results that the iteration cannot reach.
template <typename T> T fixUp(T quotient, T denominator, T numerator) {
  using F = Format<T>;
  if (isNan(numerator) || isNan(denominator))
    return quieted(isNan(numerator) ? numerator : denominator);
  if ((numerator == 0 && denominator == 0) ||
      (isInfinite(numerator) && isInfinite(denominator)))
    return fromBits<T>(F::sign | F::exponent.mask() | F::quiet);

  const U64 sign = (toBits(numerator) ^ toBits(denominator)) & F::sign;
  const int underflow = -(F::bias + static_cast<int>(F::fractionBits));
  if (numerator == 0 || isInfinite(denominator) ||
      biasedExponent(numerator) - biasedExponent(denominator) < underflow)
    return fromBits<T>(sign);
  if (denominator == 0 || isInfinite(numerator) || isNan(quotient))
    return fromBits<T>(sign | F::exponent.mask());
  return fromBits<T>(sign | (toBits(quotient) & ~F::sign));
}

template <typename T> void addSteps(OpcodeTable &table, const char *suffix) {
  table.add({{"v_div_scale", valu<scale<T>>()},
             {"v_div_fmas",
              valu<fusedAndUnscaled<T>>().reading(Opcode::Implicit::Vcc)},
             {"v_div_fixup", valu<fixUp<T>>()}},
            suffix);
}

} // namespace

void addVectorDivision(OpcodeTable &table) {
  addSteps<float>(table, "_f32");
  addSteps<double>(table, "_f64");
  table.add({{"v_div_fixup_f16", valu<fixUp<Half>>().withOpSel()},
             {"v_div_fixup_legacy_f16", valu<fixUp<Half>>()}});
}

} // namespace sim::isa
