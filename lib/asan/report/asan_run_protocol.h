//===-- asan_run_protocol.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// How a checked process tells `amdgpu-asan run` of its errors. The command
// compiles this file too. Variables of their own carry the addresses, since
// test drivers often replace ASAN_OPTIONS.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RUN_PROTOCOL_H
#define ASAN_RUN_PROTOCOL_H

namespace __asan {

// Each process appends all that it prints to the file <pid>.<program> in the
// folder that this variable names.
constexpr char kReportFolderVariable[] = "AMDGPU_ASAN_REPORT_FOLDER";

// The name of a rank's file goes on with this byte, the rank, this byte again
// and the host.
constexpr char kRankMark = '\x1f';

// In that file, a line that starts with this byte has the kind of the finding
// whose record comes next. Symbolizing the record can take seconds, in which a
// launcher may kill the process.
constexpr char kKindMark = '\x1a';

// A line that starts with this byte is the record of the finding whose text
// comes next.
constexpr char kRecordMark = '\x1e';

// What has become of a kernel's launch.
enum LaunchOutcome : unsigned char {
  kLaunchChecked,
  kLaunchUnchecked,
  kLaunchSuppressed,  // Unchecked, as a `kernel:` suppression asks.
  kLaunchFailed,
  kLaunchOutcomes,
};

// A line that starts with this byte goes on with "OUTCOME CHANGE KERNEL". It
// names a kernel that has had that outcome, or, if the process cannot reach the
// channel, changes the outcome's count.
constexpr char kLaunchMark = '\x1d';

// A line that starts with this byte names a GPU program whose launches nothing
// counts. The command's launcher writes it.
constexpr char kUncountedMark = '\x1c';

// Holds ID:KEY for a System V shared memory segment with a RunChannel in it.
// Unlike a file, that needs no free descriptor and no room on a disk.
constexpr char kRunChannelVariable[] = "AMDGPU_ASAN_REPORT_CHANNEL";

struct RunChannel {
  static constexpr unsigned long kSpillSize = 64 << 20;

  // Tells the segment from a later one with the same id. Covers this layout
  // too: a new one needs a new variable, unless it only adds to the end.
  unsigned long key;
  unsigned long errors;      // Not exact, but not zero once there has been one.
  unsigned long spill_used;  // May grow beyond the size.
  // What could not be written to a file, as pairs of null-terminated strings:
  // the file's name and the text.
  char spill[kSpillSize];
  // The segment of an older command ends before these. They are updated at each
  // launch, so it does not matter how a process ends.
  long launches[kLaunchOutcomes];
};

}  // namespace __asan

#endif  // ASAN_RUN_PROTOCOL_H
