// Vector comparisons, which give a lane mask (VOPC).
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

namespace sim::isa {
namespace {

// A variant is the set of outcomes for which the comparison holds.
constexpr U32 less = 1;
constexpr U32 equal = 2;
constexpr U32 greater = 4;
constexpr U32 unordered = 8;
constexpr U32 writesExec = 16;

// A condition's place in its list is that set.
constexpr std::array integerConditions{"f",  "lt", "eq", "le",
                                       "gt", "ne", "ge", "t"};
constexpr std::array realConditions{"f",   "lt",  "eq",  "le",  "gt",  "lg",
                                    "ge",  "o",   "u",   "nge", "nlg", "ngt",
                                    "nle", "neq", "nlt", "tru"};

template <typename Test>
void writeMask(Wave &wave, const Instruction &inst, Test holds) {
  Lanes<uint8_t> flags{};
  forEachLane(wave.exec(), [&](unsigned lane) { flags[lane] = holds(lane); });
  const LaneMask mask = toMask(flags);
  wave.setMask(inst.operands[0].index, mask);
  if ((inst.variant & writesExec) != 0)
    wave.setMask(reg::exec, mask);
}

template <typename T> U32 outcome(T a, T b) {
  const U32 ordered =
      (a < b ? less : 0) | (a == b ? equal : 0) | (a > b ? greater : 0);
  return ordered == 0 ? unordered : ordered;
}

template <typename T> void compare(Wave &wave, const Instruction &inst) {
  const Source<T> a(wave, inst, 0);
  const Source<T> b(wave, inst, 1);
  writeMask(wave, inst, [&, wanted = inst.variant](unsigned lane) {
    return (outcome(a[lane], b[lane]) & wanted) != 0;
  });
}

/// The bit that stands for x in v_cmp_class. After the two NaNs, the classes
/// run from minus to plus infinity.
template <typename T> unsigned classOf(T x) {
  enum Magnitude : uint8_t { Zero, Denormal, Normal, Infinite };
  constexpr unsigned minusZero = 5;
  constexpr unsigned plusZero = 6;
  if (isNan(x))
    return isSignaling(x) ? 0 : 1;
  Magnitude magnitude = isInfinite(x) ? Infinite : Normal;
  if (biasedExponent(x) == 0)
    magnitude = x == 0 ? Zero : Denormal;
  return isNegative(x) ? minusZero - magnitude : plusZero + magnitude;
}

template <typename T> void classify(Wave &wave, const Instruction &inst) {
  // Denormals are seen in any mode, so a float is read as its bits.
  using Read = std::conditional_t<std::is_same_v<T, float>, U32, T>;
  const Source<Read> values(wave, inst, 0);
  const Source<U32> classes(wave, inst, 1);
  writeMask(wave, inst, [&](unsigned lane) {
    return hasBit(classes[lane], classOf(std::bit_cast<T>(values[lane])));
  });
}

template <typename T> void addType(OpcodeTable &table, const char *suffix) {
  const auto add = [&](const std::string &condition, Handler run, U32 variant) {
    table.add("v_cmp_" + condition + suffix, {run, modifier::sdwa, variant});
    Opcode toExec{run, modifier::sdwa, variant | writesExec};
    if (table.arch() == Arch::Gfx1030)
      toExec.implicit = Opcode::Implicit::ExecAsResult;
    table.add("v_cmpx_" + condition + suffix, toExec);
  };
  U32 outcomes = 0;
  if constexpr (isReal<T>) {
    for (const char *condition : realConditions)
      add(condition, compare<T>, outcomes++);
    add("class", classify<T>, 0);
  } else {
    for (const char *condition : integerConditions)
      add(condition, compare<T>, outcomes++);
  }
}

} // namespace

void addVectorCompare(OpcodeTable &table) {
  addType<I16>(table, "_i16");
  addType<U16>(table, "_u16");
  addType<I32>(table, "_i32");
  addType<U32>(table, "_u32");
  addType<I64>(table, "_i64");
  addType<U64>(table, "_u64");
  addType<Half>(table, "_f16");
  addType<float>(table, "_f32");
  addType<double>(table, "_f64");
}

} // namespace sim::isa
