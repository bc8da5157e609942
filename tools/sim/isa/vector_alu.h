// Makes a vector opcode from the function that it computes in each lane.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_VECTOR_ALU_H
#define AMDGPU_SIM_ISA_VECTOR_ALU_H

#include "opcodes.h"
#include "vector_operands.h"

#include <utility>

namespace sim::isa {

/// A last parameter of this type is the lane's own number.
struct LaneId {
  unsigned value;
};

/// A source operand, as a T for each lane.
template <typename T> class Source {
public:
  Source(Wave &wave, const Instruction &inst, unsigned index)
      : values_(readSource(wave, inst, index, typeOf<T>(), buffer_)) {}
  Source(const Source &) = delete;
  Source &operator=(const Source &) = delete;
  ~Source() = default;

  T operator[](unsigned lane) const { return fromBits<T>(values_[lane]); }

private:
  Lanes<Raw<T>> buffer_;
  const Lanes<Raw<T>> &values_;
};

/// A lane mask in SGPRs.
template <> class Source<bool> {
public:
  Source(Wave &wave, const Instruction &inst, unsigned index)
      : flags_(toFlags(wave.scalar64(inst.source(index)))) {}
  bool operator[](unsigned lane) const { return flags_[lane] != 0; }

private:
  Lanes<uint8_t> flags_;
};

template <> class Source<LaneId> {
public:
  Source(Wave & /*wave*/, const Instruction & /*inst*/, unsigned /*index*/) {}
  LaneId operator[](unsigned lane) const { return {lane}; }
};

/// The part of a function's result that goes to the VGPR.
template <typename R> auto resultValue(R result, bool clamp) {
  if constexpr (isExact<R>)
    return result.narrowed(clamp);
  else if constexpr (isFlagged<R>)
    return result.value;
  else
    return result;
}
template <typename R> using ResultValue = decltype(resultValue(R{}, false));

template <typename R>
constexpr Modifiers clampFor = isReal<R> || isExact<R> ? modifier::clamp : 0;

template <auto F, typename R, typename... Args>
void runInLanes(Wave &wave, const Instruction &inst,
                const Source<Args> &...sources) {
  using Value = ResultValue<R>;
  const LaneMask lanes = activeLanes(wave, inst);
  const bool clamp = inst.has(modifier::clamp);
  Lanes<Raw<Value>> values;
  Lanes<uint8_t> flags{};
  forEachLane(lanes, [&](unsigned lane) {
    const R result = F(sources[lane]...);
    values[lane] = toBits(resultValue(result, clamp));
    if constexpr (isFlagged<R>)
      flags[lane] = result.flag;
  });
  writeResult(wave, inst, typeOf<Value>(), lanes, values);
  if (isFlagged<R>)
    wave.setMask(inst.operands[1].index, toMask(flags));
}

template <auto F, typename R, typename... Args>
Opcode vectorOpcode(R (* /*signature*/)(Args...)) {
  const Handler run = [](Wave &wave, const Instruction &inst) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      runInLanes<F, R, Args...>(wave, inst, Source<Args>(wave, inst, I)...);
    }(std::index_sequence_for<Args...>{});
  };
  return {.run = run,
          .accepted = modifier::sdwa | modifier::dpp | clampFor<R>,
          .destinations = isFlagged<R> ? 2 : 1};
}

/// The opcode that computes F. The function's signature gives the operands.
template <auto F> Opcode valu() { return vectorOpcode<F>(+F); }

} // namespace sim::isa

#endif
