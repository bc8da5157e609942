// Packed pairs, mixed precision and dot products (VOP3P).
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

namespace sim::isa {
namespace {

constexpr Modifiers halfSelectors = modifier::opSel | modifier::opSelHi;

/// What a source gives to the low or the high half of a packed result.
Lanes<U32> packedSource(Wave &wave, const Instruction &inst, unsigned index,
                        Type type, bool forHigh) {
  Operand operand = inst.source(index);
  operand.negate = hasBit(forHigh ? inst.negateHigh : inst.negateLow, index);
  const bool fromHigh =
      forHigh ? !inst.has(modifier::opSelHi) || hasBit(inst.opSelHi, index)
              : hasBit(inst.opSel, index);
  Lanes<U32> values;
  readHalf(wave, operand, type, fromHigh, values);
  return values;
}

void writePair(Wave &wave, const Instruction &inst, const Lanes<U32> &low,
               const Lanes<U32> &high) {
  copyLanes(wave.exec(), low, wave.vector(inst.operands[0]));
  copyLanes(wave.exec(), high, wave.vector(inst.operands[0], 1));
}

/// Every operand is a pair of the result's type.
template <auto F, typename R, typename... Args>
Lanes<U32> computeHalf(Wave &wave, const Instruction &inst, bool high) {
  constexpr Type type = typeOf<ResultValue<R>>();
  Lanes<U32> values{};
  [&]<size_t... I>(std::index_sequence<I...>) {
    const std::array<Lanes<U32>, sizeof...(I)> sources{
        packedSource(wave, inst, I, type, high)...};
    forEachLane(wave.exec(), [&](unsigned lane) {
      values[lane] = toBits(resultValue(F(fromBits<Args>(sources[I][lane])...),
                                        inst.has(modifier::clamp)));
    });
  }(std::index_sequence_for<Args...>{});
  finishResult(wave, inst, type, wave.exec(), values);
  return values;
}

template <auto F, typename R, typename... Args>
Opcode packedOpcode(R (* /*signature*/)(Args...)) {
  const Handler run = [](Wave &wave, const Instruction &inst) {
    const Lanes<U32> low = computeHalf<F, R, Args...>(wave, inst, false);
    const Lanes<U32> high = computeHalf<F, R, Args...>(wave, inst, true);
    if (sizeof(ResultValue<R>) == sizeof(U32)) {
      writePair(wave, inst, low, high);
      return;
    }
    Lanes<U32> &to = wave.vector(inst.operands[0]);
    forEachLane(wave.exec(), [&](unsigned lane) {
      to[lane] = highWord.replaced(low[lane], high[lane]);
    });
  };
  return {run, halfSelectors | clampFor<R> |
                   (isReal<R> ? modifier::negateHalves : 0)};
}

template <auto F> Opcode packed() { return packedOpcode<F>(+F); }

void movePair(Wave &wave, const Instruction &inst) {
  writePair(wave, inst, packedSource(wave, inst, 0, Type::Int32, false),
            packedSource(wave, inst, 1, Type::Int32, false));
}

/// Here op_sel_hi marks a source as a half, and op_sel says which.
Lanes<float> mixedSource(Wave &wave, const Instruction &inst, unsigned index) {
  const bool isHalf = hasBit(inst.opSelHi, index);
  Lanes<U32> bits;
  readHalf(wave, inst.source(index), isHalf ? Type::F16 : Type::F32,
           isHalf && hasBit(inst.opSel, index), bits);
  Lanes<float> values{};
  forEachLane(wave.exec(), [&](unsigned lane) {
    values[lane] = isHalf ? static_cast<float>(fromBits<Half>(bits[lane]))
                          : fromBits<float>(bits[lane]);
  });
  return values;
}

template <typename T, BitField Part> Opcode mixedFma() {
  const Handler run = [](Wave &wave, const Instruction &inst) {
    const Lanes<float> a = mixedSource(wave, inst, 0);
    const Lanes<float> b = mixedSource(wave, inst, 1);
    const Lanes<float> c = mixedSource(wave, inst, 2);
    Lanes<U32> values{};
    forEachLane(wave.exec(), [&](unsigned lane) {
      values[lane] = toBits(static_cast<T>(fused(a[lane], b[lane], c[lane])));
    });
    finishResult(wave, inst, typeOf<T>(), wave.exec(), values);
    Lanes<U32> &to = wave.vector(inst.operands[0]);
    forEachLane(wave.exec(), [&](unsigned lane) {
      to[lane] = Part.replaced(to[lane], values[lane]);
    });
  };
  return {run, halfSelectors | modifier::clamp};
}

template <typename T, unsigned Elements> Exact<T> dot(T a, T b, T c) {
  constexpr unsigned width = bitsOf<T> / Elements;
  I64 total = c;
  for (unsigned shift = 0; shift < bitsOf<T>; shift += width)
    total += I64{extractField(a, shift, width)} * extractField(b, shift, width);
  return {total};
}

float dotOfHalves(U32 a, U32 b, float c) {
  const auto term = [&](BitField part) {
    return double{fromBits<Half>(part.of(a))} *
           double{fromBits<Half>(part.of(b))};
  };
  return static_cast<float>(term(lowWord) + term(highWord) + c);
}

/// An inline constant would be a half here, which Source<U32> cannot know.
Opcode halfDot() {
  const Handler run = [](Wave &wave, const Instruction &inst) {
    for (const Operand &operand : {inst.source(0), inst.source(1)})
      if (operand.asHalf != operand.as32)
        throw Unsupported("an inline constant is not implemented");
    valu<dotOfHalves>().run(wave, inst);
  };
  return {run, modifier::clamp};
}

template <typename T, unsigned Elements>
void addDot(OpcodeTable &table, const std::string &suffix) {
  const std::string name = "v_dot" + std::to_string(Elements);
  table.add(name + suffix, valu<dot<T, Elements>>());
  if (std::is_signed_v<T>)
    table.add(name + "c" + suffix, valu<dot<T, Elements>>().accumulating());
}

} // namespace

void addVectorPacked(OpcodeTable &table) {
  table.add({
      {"v_pk_add_i16", packed<exactSum<I16>>()},
      {"v_pk_add_u16", packed<exactSum<U16>>()},
      {"v_pk_sub_i16", packed<exactDifference<I16>>()},
      {"v_pk_sub_u16", packed<exactDifference<U16>>()},
      {"v_pk_mad_i16", packed<exactMad<I16>>()},
      {"v_pk_mad_u16", packed<exactMad<U16>>()},
      {"v_pk_mul_lo_u16", packed<lowProduct<U16>>()},
      {"v_pk_min_i16", packed<minimum<I16>>()},
      {"v_pk_min_u16", packed<minimum<U16>>()},
      {"v_pk_max_i16", packed<maximum<I16>>()},
      {"v_pk_max_u16", packed<maximum<U16>>()},
      {"v_pk_lshlrev_b16", packed<shiftLeftReversed<U16>>()},
      {"v_pk_lshrrev_b16", packed<shiftRightReversed<U16>>()},
      {"v_pk_ashrrev_i16", packed<shiftRightReversed<I16>>()},
      {"v_pk_add_f16", packed<sum<Half>>()},
      {"v_pk_mul_f16", packed<product<Half>>()},
      {"v_pk_fma_f16", packed<fused<Half>>()},
      {"v_pk_fmac_f16", packed<fused<Half>>().accumulating()},
      {"v_pk_min_f16", packed<minimum<Half>>()},
      {"v_pk_max_f16", packed<maximum<Half>>()},
      {"v_pk_add_f32", packed<sum<float>>()},
      {"v_pk_mul_f32", packed<product<float>>()},
      {"v_pk_fma_f32", packed<fused<float>>()},
      {"v_pk_mov_b32", {movePair, halfSelectors}},
      {"v_fma_mix_f32", mixedFma<float, wholeDword>()},
      {"v_fma_mixlo_f16", mixedFma<Half, lowWord>()},
      {"v_fma_mixhi_f16", mixedFma<Half, highWord>()},
      {"v_dot2_f32_f16", halfDot()},
      {"v_dot2c_f32_f16", halfDot().accumulating()},
  });
  constexpr unsigned nibbles = 8;
  addDot<I32, 2>(table, "_i32_i16");
  addDot<U32, 2>(table, "_u32_u16");
  addDot<I32, 4>(table, "_i32_i8");
  addDot<U32, 4>(table, "_u32_u8");
  addDot<I32, nibbles>(table, "_i32_i4");
  addDot<U32, nibbles>(table, "_u32_u4");
}

} // namespace sim::isa
