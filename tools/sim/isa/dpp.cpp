// Turns DPP modifiers into a source for each lane.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "dpp.h"

namespace sim::isa {
namespace {

constexpr unsigned bankSize = 4;
constexpr unsigned rowSize = 16;
constexpr unsigned none = Dpp::noLane;

constexpr unsigned rowStart(unsigned lane) { return lane - lane % rowSize; }

struct Pattern {
  std::string_view name;
  unsigned (*source)(unsigned lane, unsigned n);
};

constexpr auto patterns = std::to_array<Pattern>({
    {"quad_perm",
     [](unsigned lane, unsigned n) {
       const unsigned place = lane % bankSize;
       return lane - place + (n >> (2 * place)) % bankSize;
     }},
    {"row_shl",
     [](unsigned lane, unsigned n) {
       return lane % rowSize + n < rowSize ? lane + n : none;
     }},
    {"row_shr",
     [](unsigned lane, unsigned n) {
       return lane % rowSize >= n ? lane - n : none;
     }},
    {"row_ror",
     [](unsigned lane, unsigned n) {
       return rowStart(lane) + (lane - n) % rowSize;
     }},
    {"wave_shl",
     [](unsigned lane, unsigned) {
       return lane + 1 < maxLanes ? lane + 1 : none;
     }},
    {"wave_shr",
     [](unsigned lane, unsigned) { return lane > 0 ? lane - 1 : none; }},
    {"wave_rol", [](unsigned lane, unsigned) { return (lane + 1) % maxLanes; }},
    {"wave_ror", [](unsigned lane, unsigned) { return (lane - 1) % maxLanes; }},
    {"row_mirror",
     [](unsigned lane, unsigned) { return lane ^ (rowSize - 1); }},
    {"row_half_mirror",
     [](unsigned lane, unsigned) { return lane ^ (rowSize / 2 - 1); }},
    // The last of each n + 1 lanes goes to all of the next n + 1.
    {"row_bcast",
     [](unsigned lane, unsigned n) {
       return lane > n ? lane - lane % (n + 1) - 1 : none;
     }},
    {"row_newbcast",
     [](unsigned lane, unsigned n) { return rowStart(lane) + n; }},
    {"row_share", [](unsigned lane, unsigned n) { return rowStart(lane) + n; }},
    {"row_xmask", [](unsigned lane, unsigned n) { return lane ^ n; }},
    {"dpp8",
     [](unsigned lane, unsigned n) {
       constexpr unsigned eight = 8;
       const unsigned place = lane % eight;
       return lane - place + (n >> (3 * place)) % eight;
     }},
});

/// Of every four groups of lanes, keeps those whose bit is set.
LaneMask groups(unsigned bits, unsigned groupSize) {
  constexpr unsigned groupCount = 4;
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < maxLanes; ++lane)
    if (hasBit(bits, lane / groupSize % groupCount))
      lanes |= LaneMask{1} << lane;
  return lanes;
}

} // namespace

bool applyDppModifier(std::string_view name, unsigned argument, Dpp &dpp) {
  for (const Pattern &pattern : patterns) {
    if (pattern.name != name)
      continue;
    for (unsigned lane = 0; lane < maxLanes; ++lane)
      dpp.from[lane] = pattern.source(lane, argument);
    // This form has no room for bound_ctrl, and acts as if it were set.
    dpp.zeroFill |= name == "dpp8";
    return true;
  }
  if (name == "row_mask")
    dpp.enabled &= groups(argument, rowSize);
  else if (name == "bank_mask")
    dpp.enabled &= groups(argument, bankSize);
  else if (name == "bound_ctrl")
    dpp.zeroFill = true;
  else if (name == "fi")
    dpp.readsInactive = argument != 0;
  else
    return false;
  return true;
}

} // namespace sim::isa
