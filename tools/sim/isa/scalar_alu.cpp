// Scalar arithmetic, logic and comparisons (SOP1, SOP2, SOPK, SOPC).
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "numbers.h"
#include "opcodes.h"
#include "wave.h"

#include <utility>

namespace sim::isa {
namespace {

/// What a plain result does to SCC.
enum class Scc : uint8_t { Kept, NonZero };

/// A parameter of type bool is SCC.
template <typename T> T read(const Wave &wave, const Operand &operand) {
  if constexpr (std::is_same_v<T, bool>)
    return wave.scc;
  else if constexpr (sizeof(T) == sizeof(U64))
    return wave.scalar64(operand, std::is_signed_v<T>);
  else
    return static_cast<T>(wave.scalar32(operand));
}

template <typename T> void write(Wave &wave, const Operand &operand, T value) {
  if constexpr (sizeof(T) == sizeof(U64))
    wave.setPair(operand.index, value);
  else
    wave.sgpr[operand.index] = value;
}

template <auto F, Scc Effect, typename R, typename... Args>
Opcode scalarOpcode(R (* /*signature*/)(Args...)) {
  const Handler run = [](Wave &wave, const Instruction &inst) {
    const R result = [&]<size_t... I>(std::index_sequence<I...>) {
      return F(read<Args>(wave, inst.source(I))...);
    }(std::index_sequence_for<Args...>{});
    if constexpr (std::is_same_v<R, bool>) {
      wave.scc = result;
    } else if constexpr (isFlagged<R>) {
      write(wave, inst.operands[0], result.value);
      wave.scc = result.flag;
    } else {
      write(wave, inst.operands[0], result);
      if (Effect == Scc::NonZero)
        wave.scc = result != 0;
    }
  };
  return {.run = run, .destinations = std::is_same_v<R, bool> ? 0 : 1};
}

/// The opcode that computes F. The function's signature gives the operands.
template <auto F> Opcode salu() { return scalarOpcode<F, Scc::Kept>(+F); }
template <auto F> Opcode testing() { return scalarOpcode<F, Scc::NonZero>(+F); }

/// Combines the source with EXEC, and leaves the old or the new EXEC in the
/// destination.
template <typename T, auto F, bool SavesOld = true> Opcode updateExec() {
  return {[](Wave &wave, const Instruction &inst) {
    constexpr Operand exec{.kind = Operand::Kind::Sgpr, .index = reg::exec};
    const T old = read<T>(wave, exec);
    const T updated = F(read<T>(wave, inst.source(0)), old);
    write(wave, inst.operands[0], SavesOld ? old : updated);
    write(wave, exec, updated);
    wave.scc = updated != 0;
  }};
}

template <typename T> T notAnd(T a, T b) { return ~a & b; }
template <typename T> T notOr(T a, T b) { return ~a | b; }
template <typename T> T andNot(T a, T b) { return a & ~b; }
template <typename T> T orNot(T a, T b) { return a | ~b; }
template <typename T> T nand(T a, T b) { return ~(a & b); }
template <typename T> T nor(T a, T b) { return ~(a | b); }

Flagged<I32> overflowing(I64 exact) {
  return {static_cast<I32>(exact), exact != static_cast<I32>(exact)};
}

template <unsigned Shift> Flagged<U32> shiftAdd(U32 a, U32 b) {
  const U64 total = (U64{a} << Shift) + b;
  return {static_cast<U32>(total), highDword(total) != 0};
}

template <typename T> T packedField(T value, U32 field) {
  constexpr BitField width{16, 7};
  return extractField(value, field, width.of(field));
}

template <typename T> Flagged<T> lesser(T a, T b) {
  return {std::min(a, b), a < b};
}
template <typename T> Flagged<T> greater(T a, T b) {
  return {std::max(a, b), a > b};
}

U32 magnitude(I32 a) { return a < 0 ? -static_cast<U32>(a) : a; }

template <typename T> void addBitwise(OpcodeTable &table, const char *suffix) {
  table.add(
      {
          {"s_mov", salu<identity<T>>()},
          {"s_cmov", salu<[](T a, T old, bool scc) { return scc ? a : old; }>()
                         .accumulating()},
          {"s_cselect", salu<[](T a, T b, bool scc) { return scc ? a : b; }>()},
          {"s_not", testing<bitNot<T>>()},
          {"s_and", testing<bitAnd<T>>()},
          {"s_or", testing<bitOr<T>>()},
          {"s_xor", testing<bitXor<T>>()},
          {"s_andn2", testing<andNot<T>>()},
          {"s_orn2", testing<orNot<T>>()},
          {"s_nand", testing<nand<T>>()},
          {"s_nor", testing<nor<T>>()},
          {"s_xnor", testing<bitXnor<T>>()},
          {"s_lshl", testing<shiftLeft<T>>()},
          {"s_lshr", testing<shiftRight<T>>()},
          {"s_bfm", salu<fieldMask<T>>()},
          {"s_brev", salu<reversedBits<T>>()},
          {"s_bcnt0_i32", testing<[](T a) { return std::popcount<T>(~a); }>()},
          {"s_bcnt1_i32", testing<[](T a) { return std::popcount(a); }>()},
          {"s_ff0_i32", salu<[](T a) { return firstOneFromLow<T>(~a); }>()},
          {"s_ff1_i32", salu<firstOneFromLow<T>>()},
          {"s_flbit_i32", salu<firstOneFromHigh<T>>()},
          {"s_bitset0",
           salu<[](U32 bit, T old) { return old & ~shiftLeft<T>(1, bit); }>()
               .accumulating()},
          {"s_bitset1",
           salu<[](U32 bit, T old) { return old | shiftLeft<T>(1, bit); }>()
               .accumulating()},
          {"s_bitcmp0",
           salu<[](T a, U32 bit) { return !hasBit(a, bit % bitsOf<T>); }>()},
          {"s_bitcmp1",
           salu<[](T a, U32 bit) { return hasBit(a, bit % bitsOf<T>); }>()},
      },
      suffix);
}

template <typename T>
void addExecUpdates(OpcodeTable &table, const char *suffix) {
  table.add(
      {
          {"s_and_save", updateExec<T, bitAnd<T>>()},
          {"s_or_save", updateExec<T, bitOr<T>>()},
          {"s_xor_save", updateExec<T, bitXor<T>>()},
          {"s_andn2_save", updateExec<T, andNot<T>>()},
          {"s_orn2_save", updateExec<T, orNot<T>>()},
          {"s_andn1_save", updateExec<T, notAnd<T>>()},
          {"s_orn1_save", updateExec<T, notOr<T>>()},
          {"s_nand_save", updateExec<T, nand<T>>()},
          {"s_nor_save", updateExec<T, nor<T>>()},
          {"s_xnor_save", updateExec<T, bitXnor<T>>()},
          {"s_andn1_wr", updateExec<T, notAnd<T>, false>()},
          {"s_andn2_wr", updateExec<T, andNot<T>, false>()},
      },
      suffix);
}

template <typename T, typename Second>
void addComparisons(OpcodeTable &table, const std::string &prefix,
                    const std::string &type) {
  const auto add = [&](const char *condition, const Opcode &opcode) {
    table.add(prefix + condition + type, opcode);
  };
  add("eq", salu<[](T a, Second b) { return a == b; }>());
  add("lg", salu<[](T a, Second b) { return a != b; }>());
  add("gt", salu<[](T a, Second b) { return a > b; }>());
  add("ge", salu<[](T a, Second b) { return a >= b; }>());
  add("lt", salu<[](T a, Second b) { return a < b; }>());
  add("le", salu<[](T a, Second b) { return a <= b; }>());
}

void addArithmetic(OpcodeTable &table) {
  table.add({
      {"s_add_u32",
       salu<[](U32 a, U32 b) { return addWithCarry(a, b, false); }>()},
      {"s_sub_u32",
       salu<[](U32 a, U32 b) { return subtractWithBorrow(a, b, false); }>()},
      {"s_addc_u32", salu<addWithCarry>()},
      {"s_subb_u32", salu<subtractWithBorrow>()},
      {"s_add_i32",
       salu<[](I32 a, I32 b) { return overflowing(I64{a} + b); }>()},
      {"s_sub_i32",
       salu<[](I32 a, I32 b) { return overflowing(I64{a} - b); }>()},
      {"s_addk_i32",
       salu<[](I16 k, I32 a) { return overflowing(I64{a} + k); }>()
           .accumulating()},
      {"s_mulk_i32", salu<[](I16 k, U32 a) { return a * k; }>().accumulating()},
      {"s_movk_i32", salu<[](I16 k) { return I32{k}; }>()},
      {"s_cmovk_i32",
       salu<[](I16 k, I32 old, bool scc) { return scc ? k : old; }>()
           .accumulating()},
      {"s_mul_i32", salu<lowProduct<U32>>()},
      {"s_mul_hi_u32", salu<highProduct<U32>>()},
      {"s_mul_hi_i32", salu<highProduct<I32>>()},
      {"s_min_i32", salu<lesser<I32>>()},
      {"s_min_u32", salu<lesser<U32>>()},
      {"s_max_i32", salu<greater<I32>>()},
      {"s_max_u32", salu<greater<U32>>()},
      {"s_abs_i32", testing<magnitude>()},
      {"s_absdiff_i32", testing<[](U32 a, U32 b) {
         return magnitude(static_cast<I32>(a - b));
       }>()},
      {"s_lshl1_add_u32", salu<shiftAdd<1>>()},
      {"s_lshl2_add_u32", salu<shiftAdd<2>>()},
      {"s_lshl3_add_u32", salu<shiftAdd<3>>()},
      {"s_lshl4_add_u32", salu<shiftAdd<4>>()},
      {"s_ashr_i32", testing<shiftRight<I32>>()},
      {"s_ashr_i64", testing<shiftRight<I64>>()},
      {"s_bfe_u32", testing<packedField<U32>>()},
      {"s_bfe_i32", testing<packedField<I32>>()},
      {"s_bfe_u64", testing<packedField<U64>>()},
      {"s_bfe_i64", testing<packedField<I64>>()},
      {"s_flbit_i32", salu<firstUnlikeSign<I32>>()},
      {"s_flbit_i32_i64", salu<firstUnlikeSign<I64>>()},
      {"s_sext_i32_i8",
       salu<[](I32 a) { return extractField(a, 0, CHAR_BIT); }>()},
      {"s_sext_i32_i16", salu<[](I16 a) { return I32{a}; }>()},
      {"s_pack_ll_b32_b16",
       salu<[](U32 a, U32 b) -> U32 { return highWord.replaced(a, b); }>()},
      {"s_pack_lh_b32_b16",
       salu<[](U32 a, U32 b) -> U32 { return lowWord.replaced(b, a); }>()},
      {"s_pack_hh_b32_b16", salu<[](U32 a, U32 b) -> U32 {
         return lowWord.replaced(b, highWord.of(a));
       }>()},
      {"s_cmp_eq_u64", salu<[](U64 a, U64 b) { return a == b; }>()},
      {"s_cmp_lg_u64", salu<[](U64 a, U64 b) { return a != b; }>()},
  });
}

} // namespace

void addScalarAlu(OpcodeTable &table) {
  addArithmetic(table);
  addBitwise<U32>(table, "_b32");
  addBitwise<U64>(table, "_b64");
  addComparisons<I32, I32>(table, "s_cmp_", "_i32");
  addComparisons<U32, U32>(table, "s_cmp_", "_u32");
  addComparisons<I32, I16>(table, "s_cmpk_", "_i32");
  addComparisons<U32, U16>(table, "s_cmpk_", "_u32");
  addExecUpdates<U32>(table, "exec_b32");
  addExecUpdates<U64>(table, "exec_b64");
}

} // namespace sim::isa
