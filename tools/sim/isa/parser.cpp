// The syntax of operands and modifiers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "parser.h"

#include "dpp.h"
#include "numbers.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <vector>

namespace sim::isa {
namespace {

using Text = std::string_view;
using Kind = Operand::Kind;

template <typename T> struct Named {
  Text name;
  T value;
};

template <typename T, size_t N>
std::optional<T> lookUp(const std::array<Named<T>, N> &table, Text name) {
  for (const Named<T> &entry : table)
    if (entry.name == name)
      return entry.value;
  return std::nullopt;
}

template <typename T> T required(std::optional<T> value, Text word) {
  if (!value)
    throw Unsupported("operand " + std::string(word));
  return *value;
}

bool strip(Text &text, Text prefix, Text suffix = "") {
  if (text.size() < prefix.size() + suffix.size() ||
      !text.starts_with(prefix) || !text.ends_with(suffix))
    return false;
  text.remove_prefix(prefix.size());
  text.remove_suffix(suffix.size());
  return true;
}

/// Splits at spaces and commas, except within brackets.
std::vector<Text> words(Text text) {
  std::vector<Text> result;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ' ';
    if (c == '(' || c == '[') {
      ++depth;
    } else if (c == ')' || c == ']') {
      --depth;
    } else if ((c == ' ' || c == ',') && depth == 0) {
      if (i > start)
        result.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  return result;
}

std::optional<int64_t> integer(Text text) {
  constexpr int decimal = 10;
  constexpr int hexadecimal = 16;
  const bool negative = strip(text, "-");
  const int base = strip(text, "0x") ? hexadecimal : decimal;
  uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end())
    return std::nullopt;
  return static_cast<int64_t>(negative ? -value : value);
}

/// Packs a list such as [1,0,1], with its first element in the lowest bits.
unsigned packList(Text list, unsigned elementBits) {
  strip(list, "[", "]");
  unsigned packed = 0;
  unsigned shift = 0;
  for (const Text element : words(list)) {
    packed |= required(integer(element), element) << shift;
    shift += elementBits;
  }
  return packed;
}

bool parseConstant(Text text, Operand &operand) {
  constexpr double perTurn = 0x1.45f306dc9c882p-3; // The hardware's 1 / 2 pi.
  static constexpr auto reals =
      std::to_array<Named<double>>({{"0.5", 0.5},
                                    {"-0.5", -0.5},
                                    {"1.0", 1},
                                    {"-1.0", -1},
                                    {"2.0", 2},
                                    {"-2.0", -2},
                                    {"4.0", 4},
                                    {"-4.0", -4},
                                    {"0.15915494", perTurn},
                                    {"0.15915494309189532", perTurn}});
  if (const auto real = lookUp(reals, text)) {
    operand.asHalf = toBits(static_cast<Half>(*real));
    operand.as32 = toBits(static_cast<float>(*real));
    operand.as64 = toBits(*real);
  } else if (const auto value = integer(text)) {
    operand.literal = text.starts_with("0x");
    operand.asHalf = operand.as32 = operand.as64 = *value;
  } else {
    return false;
  }
  operand.kind = Kind::Constant;
  return true;
}

bool parseRegister(Text text, Operand &operand) {
  static constexpr auto named =
      std::to_array<Named<unsigned>>({{"vcc", reg::vcc},
                                      {"vcc_lo", reg::vcc},
                                      {"vcc_hi", reg::vcc + 1},
                                      {"exec", reg::exec},
                                      {"exec_lo", reg::exec},
                                      {"exec_hi", reg::exec + 1},
                                      {"m0", reg::m0},
                                      {"flat_scratch", reg::flatScratch},
                                      {"flat_scratch_lo", reg::flatScratch},
                                      {"flat_scratch_hi", reg::flatScratch + 1},
                                      {"src_shared_base", reg::sharedBase},
                                      {"src_private_base", reg::privateBase}});
  static constexpr auto files = std::to_array<Named<Kind>>(
      {{"s", Kind::Sgpr}, {"v", Kind::Vgpr}, {"a", Kind::Agpr}});
  if (text == "null") {
    // A source gives the constant's zero, and a result goes to the index.
    operand.kind = Kind::Constant;
    operand.index = reg::discarded;
    return true;
  }
  if (const auto index = lookUp(named, text)) {
    operand.kind = Kind::Sgpr;
    operand.index = *index;
    return true;
  }
  const auto kind = lookUp(files, text.substr(0, 1));
  if (!kind)
    return false;
  text.remove_prefix(1);
  if (strip(text, "[", "]"))
    text = text.substr(0, text.find(':'));
  const auto index = integer(text);
  if (!index)
    return false;
  operand.kind = *kind;
  operand.index = *index;
  return true;
}

std::optional<Operand> parseOperand(Text text) {
  Operand operand;
  if (text == "off" || parseConstant(text, operand))
    return operand;
  operand.signExtend = strip(text, "sext(", ")");
  operand.negate =
      strip(text, "neg(", ")") || (!operand.signExtend && strip(text, "-"));
  operand.absolute = strip(text, "|", "|");
  if (parseConstant(text, operand) || parseRegister(text, operand))
    return operand;
  return std::nullopt;
}

/// Words that spell out Instruction::immediate, which handlers read instead.
bool describesImmediate(Text word) {
  static constexpr auto prefixes = std::to_array<Text>(
      {"vmcnt(", "expcnt(", "lgkmcnt(", "hwreg(", "sendmsg(", "gpr_idx(",
       "depctr_", "offset:swizzle(", "offset0:", "offset1:"});
  return std::ranges::any_of(
      prefixes, [&](Text prefix) { return word.starts_with(prefix); });
}

bool parseSdwa(Text name, Text value, Sdwa &sdwa) {
  static constexpr auto parts =
      std::to_array<Named<BitField>>({{"BYTE_0", {0, 8}},
                                      {"BYTE_1", {8, 8}},
                                      {"BYTE_2", {16, 8}},
                                      {"BYTE_3", {24, 8}},
                                      {"WORD_0", lowWord},
                                      {"WORD_1", highWord},
                                      {"DWORD", wholeDword}});
  static constexpr auto unused = std::to_array<Named<Sdwa::Unused>>(
      {{"UNUSED_PAD", Sdwa::Unused::Pad},
       {"UNUSED_SEXT", Sdwa::Unused::SignExtend},
       {"UNUSED_PRESERVE", Sdwa::Unused::Preserve}});
  if (name == "src0_sel")
    sdwa.source[0] = required(lookUp(parts, value), value);
  else if (name == "src1_sel")
    sdwa.source[1] = required(lookUp(parts, value), value);
  else if (name == "dst_sel")
    sdwa.destination = required(lookUp(parts, value), value);
  else if (name == "dst_unused")
    sdwa.unused = required(lookUp(unused, value), value);
  else
    return false;
  return true;
}

/// Returns the modifier's group, or zero if it has none.
Modifiers parseModifier(Text word, Instruction &inst) {
  static constexpr auto switches =
      std::to_array<Named<Modifiers>>({{"clamp", modifier::clamp},
                                       {"gds", modifier::gds},
                                       {"glc", modifier::glc},
                                       {"slc", modifier::streaming},
                                       {"dlc", modifier::streaming},
                                       {"offen", modifier::offen}});
  struct List {
    uint8_t Instruction::*bits;
    Modifiers group;
  };
  static constexpr auto lists = std::to_array<Named<List>>(
      {{"op_sel", {&Instruction::opSel, modifier::opSel}},
       {"op_sel_hi", {&Instruction::opSelHi, modifier::opSelHi}},
       {"neg_lo", {&Instruction::negateLow, modifier::negateHalves}},
       {"neg_hi", {&Instruction::negateHigh, modifier::negateHalves}}});

  if (const auto group = lookUp(switches, word))
    return *group;
  const Text name = word.substr(0, word.find(':'));
  const Text value = word.substr(std::min(word.size(), name.size() + 1));
  if (const auto list = lookUp(lists, name)) {
    inst.*list->bits = packList(value, 1);
    return list->group;
  }
  if (name == "offset") {
    inst.offset = static_cast<int32_t>(required(integer(value), word));
    return modifier::offset;
  }
  if (parseSdwa(name, value, inst.sdwa))
    return modifier::sdwa;
  const unsigned argument = value.starts_with('[')
                                ? packList(value, name == "dpp8" ? 3 : 2)
                                : integer(value).value_or(0);
  return applyDppModifier(name, argument, inst.dpp) ? modifier::dpp : 0;
}

} // namespace

std::string_view opcodeName(std::string_view text) {
  Text name = text.substr(0, text.find(' '));
  for (const Text suffix : {"_e32", "_e64", "_sdwa", "_dpp"})
    strip(name, "", suffix);
  return name;
}

void parseOperands(Instruction &inst, Modifiers accepted) {
  const std::vector<Text> all = words(inst.text);
  for (const Text word : std::span(all).subspan(1)) {
    if (describesImmediate(word))
      continue;
    if (const auto operand = parseOperand(word)) {
      inst.operands.at(inst.operandCount++) = *operand;
      continue;
    }
    const Modifiers group = parseModifier(word, inst);
    if ((group & accepted) == 0)
      throw Unsupported("'" + std::string(word) + "' is not implemented");
    inst.modifiers |= group;
  }
}

} // namespace sim::isa
