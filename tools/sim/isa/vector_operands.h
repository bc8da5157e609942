// Reads and writes the operands of vector arithmetic, with their modifiers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_VECTOR_OPERANDS_H
#define AMDGPU_SIM_ISA_VECTOR_OPERANDS_H

#include "numbers.h"
#include "wave.h"

namespace sim::isa {

/// As much of an operand's type as its modifiers and constants depend on.
enum class Type : uint8_t { Int16, Int32, Signed64, Unsigned64, F16, F32, F64 };

template <typename T> constexpr Type typeOf() {
  if (sizeof(T) == sizeof(U16))
    return isReal<T> ? Type::F16 : Type::Int16;
  if (sizeof(T) == sizeof(U32))
    return isReal<T> ? Type::F32 : Type::Int32;
  if (isReal<T>)
    return Type::F64;
  return std::is_signed_v<T> ? Type::Signed64 : Type::Unsigned64;
}

/// How a T is held in registers.
template <typename T>
using Raw = std::conditional_t<sizeof(T) == sizeof(U64), U64, U32>;

/// The lanes that an instruction writes: EXEC, less those that DPP leaves out.
LaneMask activeLanes(const Wave &wave, const Instruction &inst);

/// The values of source `index`: either `buffer`, filled, or a register.
const Lanes<U32> &readSource(Wave &wave, const Instruction &inst,
                             unsigned index, Type type, Lanes<U32> &buffer);
const Lanes<U64> &readSource(Wave &wave, const Instruction &inst,
                             unsigned index, Type type, Lanes<U64> &buffer);

/// One half of a packed source: a word of a register, or one of a pair.
void readHalf(Wave &wave, const Operand &operand, Type type, bool high,
              Lanes<U32> &values);

/// Applies `clamp` and the denormal mode to real results.
void finishResult(const Wave &wave, const Instruction &inst, Type type,
                  LaneMask lanes, Lanes<U32> &values);

/// Finishes the results and puts them in the first operand.
void writeResult(Wave &wave, const Instruction &inst, Type type, LaneMask lanes,
                 Lanes<U32> &values);
void writeResult(Wave &wave, const Instruction &inst, Type type, LaneMask lanes,
                 Lanes<U64> &values);

void copyLanes(LaneMask lanes, const Lanes<U32> &from, Lanes<U32> &to);

} // namespace sim::isa

#endif
