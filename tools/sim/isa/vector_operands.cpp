// DPP, SDWA, op_sel, sign modifiers, clamping and denormal flushing.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_operands.h"

namespace sim::isa {
namespace {

template <typename T>
void applySign(const Operand &operand, T signBit, Lanes<T> &values) {
  const T kept = operand.absolute ? ~signBit : ~T{0};
  const T flipped = operand.negate ? signBit : 0;
  for (T &value : values)
    value = (value & kept) ^ flipped;
}

void applySign(const Operand &operand, Type type, Lanes<U32> &values) {
  if (operand.absolute || operand.negate)
    applySign<U32>(operand,
                   type == Type::F16 ? Format<Half>::sign : Format<float>::sign,
                   values);
}

bool flushesInput(const Wave &wave, Type type) {
  return type == Type::F32 && mode::keepFloatDenormalsIn.of(wave.mode()) == 0;
}

void flush(LaneMask lanes, Lanes<U32> &values) {
  forEachLane(lanes, [&](unsigned lane) {
    values[lane] = toBits(flushed(fromBits<float>(values[lane])));
  });
}

template <typename T, typename R> void clamp(LaneMask lanes, Lanes<R> &values) {
  forEachLane(lanes, [&](unsigned lane) {
    values[lane] = toBits(clampedToUnit(fromBits<T>(values[lane])));
  });
}

bool hasDppSource(const Dpp &dpp, LaneMask exec, unsigned lane) {
  return dpp.from[lane] != Dpp::noLane &&
         (dpp.readsInactive || hasBit(exec, dpp.from[lane]));
}

template <typename T>
void applyDpp(const Wave &wave, const Dpp &dpp, Lanes<T> &values) {
  const Lanes<T> before = values;
  const LaneMask exec = wave.exec();
  for (unsigned lane = 0; lane < maxLanes; ++lane)
    values[lane] = hasDppSource(dpp, exec, lane) ? before[dpp.from[lane]] : 0;
}

void readDword(Wave &wave, const Operand &operand, Type type,
               Lanes<U32> &values) {
  if (operand.isVector())
    copyLanes(allLanes, wave.vector(operand), values);
  else if (operand.kind == Operand::Kind::Constant && type == Type::F16)
    values.fill(operand.asHalf);
  else
    values.fill(wave.scalar32(operand));
}

void select(BitField part, bool signExtend, Lanes<U32> &values) {
  if (part == wholeDword)
    return;
  for (U32 &value : values)
    value = signExtend ? part.signedOf(value) : part.of(value);
}

bool is16Bit(Type type) { return type == Type::Int16 || type == Type::F16; }

} // namespace

void copyLanes(LaneMask lanes, const Lanes<U32> &from, Lanes<U32> &to) {
  forEachLane(lanes, [&](unsigned lane) { to[lane] = from[lane]; });
}

LaneMask activeLanes(const Wave &wave, const Instruction &inst) {
  const LaneMask exec = wave.exec();
  if (!inst.has(modifier::dpp))
    return exec;
  LaneMask lanes = exec & inst.dpp.enabled;
  if (!inst.dpp.zeroFill)
    for (unsigned lane = 0; lane < maxLanes; ++lane)
      if (!hasDppSource(inst.dpp, exec, lane))
        lanes &= ~(LaneMask{1} << lane);
  return lanes;
}

const Lanes<U32> &readSource(Wave &wave, const Instruction &inst,
                             unsigned index, Type type, Lanes<U32> &buffer) {
  const Operand &operand = inst.source(index);
  if (operand.isVector() && inst.modifiers == 0 && !operand.absolute &&
      !operand.negate && !flushesInput(wave, type))
    return wave.vector(operand);
  readDword(wave, operand, type, buffer);
  if (inst.has(modifier::dpp) && index == 0)
    applyDpp(wave, inst.dpp, buffer);
  if (inst.has(modifier::sdwa))
    select(inst.sdwa.source.at(index), operand.signExtend, buffer);
  if (is16Bit(type) && hasBit(inst.opSel, index))
    select(highWord, false, buffer);
  applySign(operand, type, buffer);
  if (flushesInput(wave, type))
    flush(allLanes, buffer);
  return buffer;
}

const Lanes<U64> &readSource(Wave &wave, const Instruction &inst,
                             unsigned index, Type type, Lanes<U64> &buffer) {
  const Operand &operand = inst.source(index);
  if (operand.isVector()) {
    const Lanes<U32> &low = wave.vector(operand);
    const Lanes<U32> &high = wave.vector(operand, 1);
    for (unsigned lane = 0; lane < maxLanes; ++lane)
      buffer[lane] = joinDwords(low[lane], high[lane]);
  } else if (operand.literal && type == Type::F64) {
    buffer.fill(joinDwords(0, operand.as32));
  } else {
    buffer.fill(wave.scalar64(operand, type == Type::Signed64));
  }
  if (inst.has(modifier::dpp) && index == 0)
    applyDpp(wave, inst.dpp, buffer);
  if (operand.absolute || operand.negate)
    applySign(operand, Format<double>::sign, buffer);
  return buffer;
}

void readHalf(Wave &wave, const Operand &operand, Type type, bool high,
              Lanes<U32> &values) {
  if (is16Bit(type)) {
    readDword(wave, operand, type, values);
    select(high ? highWord : lowWord, false, values);
  } else if (high && operand.kind == Operand::Kind::Constant) {
    // Only a negative integer reaches into the upper dword.
    const bool isInteger = static_cast<U32>(operand.as64) == operand.as32;
    values.fill(isInteger ? highDword(operand.as64) : 0);
  } else {
    Operand dword = operand;
    dword.index += high ? 1 : 0;
    readDword(wave, dword, type, values);
  }
  applySign(operand, type, values);
  if (flushesInput(wave, type))
    flush(allLanes, values);
}

void finishResult(const Wave &wave, const Instruction &inst, Type type,
                  LaneMask lanes, Lanes<U32> &values) {
  if (type == Type::F16 && inst.has(modifier::clamp))
    clamp<Half>(lanes, values);
  if (type != Type::F32)
    return;
  if (inst.has(modifier::clamp))
    clamp<float>(lanes, values);
  if (mode::keepFloatDenormalsOut.of(wave.mode()) == 0)
    flush(lanes, values);
}

void writeResult(Wave &wave, const Instruction &inst, Type type, LaneMask lanes,
                 Lanes<U32> &values) {
  finishResult(wave, inst, type, lanes, values);
  Lanes<U32> &to = wave.vector(inst.operands[0]);
  BitField part = inst.sdwa.destination;
  Sdwa::Unused unused = inst.sdwa.unused;
  if (is16Bit(type) && inst.keepsOtherHalf && !inst.has(modifier::sdwa)) {
    // In op_sel, the destination's bit follows those of the sources.
    part = hasBit(inst.opSel, inst.operandCount - 1) ? highWord : lowWord;
    unused = Sdwa::Unused::Preserve;
  }
  if (part == wholeDword) {
    copyLanes(lanes, values, to);
    return;
  }
  forEachLane(lanes, [&](unsigned lane) {
    if (unused == Sdwa::Unused::SignExtend)
      to[lane] = BitField{0, part.width}.signedOf(values[lane]) << part.shift;
    else
      to[lane] = part.replaced(unused == Sdwa::Unused::Pad ? 0 : to[lane],
                               values[lane]);
  });
}

void writeResult(Wave &wave, const Instruction &inst, Type type, LaneMask lanes,
                 Lanes<U64> &values) {
  if (type == Type::F64 && inst.has(modifier::clamp))
    clamp<double>(lanes, values);
  Lanes<U32> &low = wave.vector(inst.operands[0]);
  Lanes<U32> &high = wave.vector(inst.operands[0], 1);
  forEachLane(lanes, [&](unsigned lane) {
    low[lane] = values[lane];
    high[lane] = highDword(values[lane]);
  });
}

} // namespace sim::isa
