// Vector integer arithmetic and bit operations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

namespace sim::isa {
namespace {

/// The low 24 bits, which the fast multipliers use.
template <typename T> I64 low24(T value) {
  constexpr unsigned width = 24;
  return extractField(value, 0, width);
}
template <typename T> Exact<T> multiply24(T a, T b) {
  return {low24(a) * low24(b)};
}
template <typename T> U32 multiplyHigh24(T a, T b) {
  return highDword(low24(a) * low24(b));
}
template <typename T> Exact<T> mad24(T a, T b, T c) {
  return {low24(a) * low24(b) + c};
}

template <typename Narrow, typename Wide>
Exact<Wide> madWidening(Narrow a, Narrow b, Wide c) {
  return {I64{a} * b + c};
}

Flagged<U64> madUnsigned64(U32 a, U32 b, U64 c) {
  const U64 total = U64{a} * b + c;
  return {total, total < c};
}

/// The flag is the sign of the 65-bit sum.
Flagged<I64> madSigned64(I32 a, I32 b, I64 c) {
  I64 total = 0;
  const bool overflowed = __builtin_add_overflow(I64{a} * b, c, &total);
  return {total, (total < 0) != overflowed};
}

template <typename T> Exact<T> reversedDifference(T a, T b) {
  return exactDifference(b, a);
}

template <typename T> T bitField(T value, U32 shift, U32 width) {
  return extractField(value, shift, width % bitsOf<T>);
}

U32 alignBits(U32 high, U32 low, U32 count) {
  return joinDwords(low, high) >> (count % bitsOf<U32>);
}

U32 permutedByte(U64 bytes, unsigned selector) {
  constexpr unsigned firstSign = 8;
  constexpr unsigned zero = 12;
  if (selector < firstSign)
    return extractField(bytes, selector * CHAR_BIT, CHAR_BIT);
  if (selector < zero) {
    const unsigned word = selector - firstSign;
    return hasBit(bytes, (word + 1) * bitsOf<U16> - 1) ? UINT8_MAX : 0;
  }
  return selector == zero ? 0 : UINT8_MAX;
}

U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  U32 result = 0;
  for (unsigned shift = 0; shift < bitsOf<U32>; shift += CHAR_BIT)
    result |= permutedByte(joinDwords(low, high),
                           extractField(selectors, shift, CHAR_BIT))
              << shift;
  return result;
}

template <typename Element> Exact<U32> sumOfDistances(U32 a, U32 b, U32 c) {
  I64 total = c;
  for (unsigned shift = 0; shift < bitsOf<U32>; shift += bitsOf<Element>)
    total += std::abs(I64{static_cast<Element>(a >> shift)} -
                      static_cast<Element>(b >> shift));
  return {total};
}

/// Adds M0 to the number of the source or of the destination. Out of range,
/// hardware reads the first VGPR and drops a write.
template <bool MovesSource, bool MovesDestination>
void moveRelative(Wave &wave, const Instruction &inst) {
  const U64 distance = wave.sgpr[reg::m0];
  Operand from = inst.source(0);
  Operand to = inst.operands[0];
  if (MovesSource)
    from.index =
        wave.hasVgpr(from.index + distance) ? from.index + distance : 0;
  if (MovesDestination) {
    if (!wave.hasVgpr(to.index + distance))
      return;
    to.index += distance;
  }
  Lanes<U32> values;
  readHalf(wave, from, Type::Int32, false, values);
  copyLanes(wave.exec(), values, wave.vector(to));
}

template <typename T> void addOrdering(OpcodeTable &table, const char *suffix) {
  const auto ternary = [](const Opcode &opcode) {
    return sizeof(T) == sizeof(U16) ? opcode.withOpSel() : opcode;
  };
  table.add({{"v_min", valu<minimum<T>>()},
             {"v_max", valu<maximum<T>>()},
             {"v_min3", ternary(valu<minimum3<T>>())},
             {"v_max3", ternary(valu<maximum3<T>>())},
             {"v_med3", ternary(valu<median<T>>())}},
            suffix);
}

void addSums(OpcodeTable &table) {
  table.add({
      {"v_add_u32", valu<exactSum<U32>>()},
      {"v_sub_u32", valu<exactDifference<U32>>()},
      {"v_subrev_u32", valu<reversedDifference<U32>>()},
      {"v_add_i32", valu<exactSum<I32>>()},
      {"v_sub_i32", valu<exactDifference<I32>>()},
      {"v_add_u16", valu<exactSum<U16>>()},
      {"v_sub_u16", valu<exactDifference<U16>>()},
      {"v_subrev_u16", valu<reversedDifference<U16>>()},
      {"v_add_i16", valu<exactSum<I16>>().withOpSel()},
      {"v_sub_i16", valu<exactDifference<I16>>().withOpSel()},
      {"v_add_co_u32",
       valu<[](U32 a, U32 b) { return addWithCarry(a, b, false); }>()},
      {"v_sub_co_u32",
       valu<[](U32 a, U32 b) { return subtractWithBorrow(a, b, false); }>()},
      {"v_subrev_co_u32",
       valu<[](U32 a, U32 b) { return subtractWithBorrow(b, a, false); }>()},
      {"v_addc_co_u32", valu<addWithCarry>()},
      {"v_subb_co_u32", valu<subtractWithBorrow>()},
      {"v_subbrev_co_u32", valu<[](U32 a, U32 b, bool borrow) {
         return subtractWithBorrow(b, a, borrow);
       }>()},
      {"v_add3_u32", valu<[](U32 a, U32 b, U32 c) { return a + b + c; }>()},
      {"v_xad_u32", valu<[](U32 a, U32 b, U32 c) { return (a ^ b) + c; }>()},
      {"v_lshl_add_u32",
       valu<[](U32 a, U32 n, U32 c) { return shiftLeft(a, n) + c; }>()},
      {"v_add_lshl_u32",
       valu<[](U32 a, U32 b, U32 n) { return shiftLeft(a + b, n); }>()},
      {"v_sad_u8", valu<sumOfDistances<uint8_t>>()},
      {"v_sad_u16", valu<sumOfDistances<U16>>()},
      {"v_sad_u32", valu<sumOfDistances<U32>>()},
  });
}

void addProducts(OpcodeTable &table) {
  table.add({
      {"v_mul_lo_u16", valu<lowProduct<U16>>()},
      {"v_mul_lo_u32", valu<lowProduct<U32>>()},
      {"v_mul_hi_u32", valu<highProduct<U32>>()},
      {"v_mul_hi_i32", valu<highProduct<I32>>()},
      {"v_mul_u32_u24", valu<multiply24<U32>>()},
      {"v_mul_i32_i24", valu<multiply24<I32>>()},
      {"v_mul_hi_u32_u24", valu<multiplyHigh24<U32>>()},
      {"v_mul_hi_i32_i24", valu<multiplyHigh24<I32>>()},
      {"v_mad_u32_u24", valu<mad24<U32>>()},
      {"v_mad_i32_i24", valu<mad24<I32>>()},
      {"v_mad_legacy_u16", valu<exactMad<U16>>()},
      {"v_mad_legacy_i16", valu<exactMad<I16>>()},
      {"v_mad_u16", valu<exactMad<U16>>().withOpSel()},
      {"v_mad_i16", valu<exactMad<I16>>().withOpSel()},
      {"v_mad_u32_u16", valu<madWidening<U16, U32>>().withOpSel()},
      {"v_mad_i32_i16", valu<madWidening<I16, I32>>().withOpSel()},
      {"v_mad_u64_u32", valu<madUnsigned64>()},
      {"v_mad_i64_i32", valu<madSigned64>()},
  });
}

void addBitwise(OpcodeTable &table) {
  table.add({
      {"v_mov_b32", valu<identity<U32>>()},
      {"v_movrels_b32", {moveRelative<true, false>}},
      {"v_movreld_b32", {moveRelative<false, true>}},
      {"v_movrelsd_b32", {moveRelative<true, true>}},
      {"v_accvgpr_read_b32", valu<identity<U32>>()},
      {"v_accvgpr_write_b32", valu<identity<U32>>()},
      {"v_accvgpr_mov_b32", valu<identity<U32>>()},
      {"v_cndmask_b32",
       valu<[](U32 a, U32 b, bool set) { return set ? b : a; }>()},
      {"v_not_b32", valu<bitNot<U32>>()},
      {"v_and_b32", valu<bitAnd<U32>>()},
      {"v_or_b32", valu<bitOr<U32>>()},
      {"v_xor_b32", valu<bitXor<U32>>()},
      {"v_xnor_b32", valu<bitXnor<U32>>()},
      {"v_xor3_b32", valu<[](U32 a, U32 b, U32 c) { return a ^ b ^ c; }>()},
      {"v_or3_b32", valu<[](U32 a, U32 b, U32 c) { return a | b | c; }>()},
      {"v_and_or_b32", valu<[](U32 a, U32 b, U32 c) { return (a & b) | c; }>()},
      {"v_lshl_or_b32",
       valu<[](U32 a, U32 n, U32 c) { return shiftLeft(a, n) | c; }>()},
      {"v_lshlrev_b16", valu<shiftLeftReversed<U16>>()},
      {"v_lshrrev_b16", valu<shiftRightReversed<U16>>()},
      {"v_ashrrev_i16", valu<shiftRightReversed<I16>>()},
      {"v_lshlrev_b32", valu<shiftLeftReversed<U32>>()},
      {"v_lshrrev_b32", valu<shiftRightReversed<U32>>()},
      {"v_ashrrev_i32", valu<shiftRightReversed<I32>>()},
      {"v_lshlrev_b64", valu<shiftLeftReversed<U64>>()},
      {"v_lshrrev_b64", valu<shiftRightReversed<U64>>()},
      {"v_ashrrev_i64", valu<shiftRightReversed<I64>>()},
      {"v_bfe_u32", valu<bitField<U32>>()},
      {"v_bfe_i32", valu<bitField<I32>>()},
      {"v_bfm_b32", valu<fieldMask<U32>>()},
      {"v_bfi_b32",
       valu<[](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); }>()},
      {"v_bfrev_b32", valu<reversedBits<U32>>()},
      {"v_bcnt_u32_b32",
       valu<[](U32 a, U32 b) { return std::popcount(a) + b; }>()},
      {"v_ffbl_b32", valu<firstOneFromLow<U32>>()},
      {"v_ffbh_u32", valu<firstOneFromHigh<U32>>()},
      {"v_ffbh_i32", valu<firstUnlikeSign<I32>>()},
      {"v_alignbit_b32", valu<alignBits>()},
      {"v_alignbyte_b32", valu<[](U32 high, U32 low, U32 n) {
         return alignBits(high, low, n * CHAR_BIT);
       }>()},
      {"v_perm_b32", valu<permuteBytes>()},
  });
}

} // namespace

void addVectorInteger(OpcodeTable &table) {
  addSums(table);
  addProducts(table);
  addBitwise(table);
  addOrdering<I16>(table, "_i16");
  addOrdering<U16>(table, "_u16");
  addOrdering<I32>(table, "_i32");
  addOrdering<U32>(table, "_u32");
}

} // namespace sim::isa
