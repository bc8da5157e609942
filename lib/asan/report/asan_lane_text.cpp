//===-- asan_lane_text.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lists the work-items of a wave in a report. Neighbouring work-items whose
// addresses are evenly spaced share a line.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_lane_text.h"

namespace __asan {

namespace {

// The work-items from `first` to `first + extent - 1` on each axis.
struct Box {
  KernelLane first;
  u32 extent[3];
  sptr step[3];  // From one address to the next. It is 0 where the extent is 1.

  uptr LastAddress() const {
    uptr address = first.address;
    for (uptr axis = 0; axis < 3; axis++)
      address += (extent[axis] - 1) * static_cast<uptr>(step[axis]);
    return address;
  }

  // Merges `next` into this box and returns true, if it is the box's next layer
  // along the axis and its addresses keep the same spacing.
  bool Extend(const Box &next, uptr axis) {
    for (uptr i = 0; i < 3; i++) {
      const bool fits =
          i == axis
              ? next.first.work_item[i] == first.work_item[i] + extent[i]
              : next.first.work_item[i] == first.work_item[i] &&
                    next.extent[i] == extent[i] && next.step[i] == step[i];
      if (!fits)
        return false;
    }
    const uptr distance = next.first.address - first.address;
    if (next.extent[axis] > 1 ||
        (extent[axis] > 1 &&
         distance != extent[axis] * static_cast<uptr>(step[axis])))
      return false;
    if (extent[axis]++ == 1)
      step[axis] = distance;
    return true;
  }
};

}  // namespace

// Merges the boxes that adjoin along the axis, and returns how many are left.
static uptr MergeAlong(uptr axis, Box *boxes, uptr count) {
  uptr kept = 0;
  for (uptr i = 0; i < count; i++) {
    uptr earlier = 0;
    while (earlier < kept && !boxes[earlier].Extend(boxes[i], axis)) earlier++;
    if (earlier == kept)
      boxes[kept++] = boxes[i];
  }
  return kept;
}

static void AppendWorkItems(const Box &box, bool are_flat,
                            InternalScopedString *text) {
  const bool is_one = box.extent[0] * box.extent[1] * box.extent[2] == 1;
  text->AppendF("work-item%s %s", is_one ? "" : "s", are_flat ? "" : "(");
  for (uptr axis = 0; axis < (are_flat ? 1 : 3); axis++) {
    const u32 first = box.first.work_item[axis];
    text->AppendF("%s%u", axis ? "," : "", first);
    if (box.extent[axis] > 1)
      text->AppendF("..%u", first + box.extent[axis] - 1);
  }
  text->Append(are_flat ? "" : ")");
}

// Appends the address step of each axis. A single step is shown if the
// addresses of each row continue those of the row before.
static void AppendSteps(const Box &box, InternalScopedString *text) {
  uptr axes[3], count = 0;
  bool is_even = true;
  for (uptr axis = 0; axis < 3; axis++) {
    if (box.extent[axis] == 1)
      continue;
    if (count)
      is_even &= box.step[axis] ==
                 box.step[axes[count - 1]] * box.extent[axes[count - 1]];
    axes[count++] = axis;
  }
  for (uptr i = 0; i < count; i++) {
    text->AppendF(", step %zd", box.step[axes[i]]);
    if (is_even)
      return;
    text->AppendF(" in %c", "xyz"[axes[i]]);
  }
}

static void AppendAddresses(const Box &box, bool are_offsets,
                            InternalScopedString *text) {
  const char *format = are_offsets ? "%s%zd" : "%s0x%012zx";
  text->AppendF(format, are_offsets ? " at offset " : " at ",
                box.first.address);
  if (!box.step[0] && !box.step[1] && !box.step[2])
    return;
  text->AppendF(format, "..", box.LastAddress());
  AppendSteps(box, text);
}

void PrintLanes(const WaveFacts &wave) {
  constexpr uptr kMostLines = 8;
  Box boxes[WaveFacts::kLanes];
  uptr count = wave.lane_count, unshown = wave.lane_count;
  for (uptr i = 0; i < count; i++) {
    boxes[i] = {wave.lanes[i], {1, 1, 1}, {}};
    if (wave.has_no_addresses)
      boxes[i].first.address = 0;
  }
  for (uptr axis = 0; axis < 3; axis++) count = MergeAlong(axis, boxes, count);
  InternalScopedString text;
  for (uptr i = 0; i < Min(count, kMostLines); i++) {
    const Box &box = boxes[i];
    text.Append("    ");
    AppendWorkItems(box, wave.has_flat_work_items, &text);
    if (!wave.has_no_addresses)
      AppendAddresses(box, wave.has_offsets, &text);
    text.Append("\n");
    unshown -= uptr{box.extent[0]} * box.extent[1] * box.extent[2];
  }
  if (unshown)
    text.AppendF("    and %zu more\n", unshown);
  Printf("%s\n", text.data());
}

}  // namespace __asan
