//===-- asan_run_protocol.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The protocol by which a checked process passes its reports to
// `amdgpu-asan run`. The command compiles this file too. The folder and the
// channel are named by environment variables of their own, since test drivers
// often replace ASAN_OPTIONS.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RUN_PROTOCOL_H
#define ASAN_RUN_PROTOCOL_H

namespace __asan {

// Each process appends all that the sanitizer prints to its report file, which
// is <pid>.<program> in the folder that this variable names.
constexpr char kReportFolderVariable[] = "AMDGPU_ASAN_REPORT_FOLDER";

// In a parallel job, the file's name continues with this byte, the rank, this
// byte again and the host.
constexpr char kRankMark = '\x1f';

// In the report file, a line that starts with this byte gives the kind of the
// finding whose record comes next. It is written first because symbolizing the
// record can take seconds, during which mpirun may kill the process.
constexpr char kKindMark = '\x1a';

// A line that starts with this byte is the JSON record of the finding whose
// text comes next.
constexpr char kRecordMark = '\x1e';

// What has become of a kernel's launch.
enum LaunchOutcome : unsigned char {
  kLaunchChecked,
  kLaunchUnchecked,
  kLaunchSuppressed,  // Left out by a suppression or an option.
  kLaunchFailed,
  kLaunchOutcomes,
};

// A line that starts with this byte continues with "OUTCOME CHANGE KERNEL". It
// either names a kernel that has had that outcome, or adds CHANGE to the
// outcome's count. A process counts in this way only if it cannot reach
// RunChannel::launches.
constexpr char kLaunchMark = '\x1d';

// A line that starts with this byte names a GPU program whose launches cannot
// be counted. The command's preloaded launcher library writes it.
constexpr char kUncountedMark = '\x1c';

// Holds ID:KEY for a System V shared memory segment with a RunChannel in it.
// Unlike a file, the segment needs no free descriptor and no room on a disk.
constexpr char kRunChannelVariable[] = "AMDGPU_ASAN_REPORT_CHANNEL";

struct RunChannel {
  static constexpr unsigned long kSpillSize = 64 << 20;

  // Must equal the variable's KEY, since a later segment may get the same ID.
  // The key does not identify the layout. So a new layout needs a new variable,
  // unless it only adds fields at the end.
  unsigned long key;
  unsigned long errors;      // Not exact, but nonzero after the first error.
  unsigned long spill_used;  // May exceed kSpillSize; that text is dropped.
  // Text that could not be written to a report file, as pairs of
  // null-terminated strings: the file's name and the text.
  char spill[kSpillSize];
  // The number of launches with each outcome. The counts are updated at each
  // launch, so they are right however a process ends. The segment of an older
  // version of the command ends before this field.
  long launches[kLaunchOutcomes];
};

}  // namespace __asan

#endif  // ASAN_RUN_PROTOCOL_H
