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

// In that file, a line that starts with this byte is the record of the finding
// whose text comes next.
constexpr char kRecordMark = '\x1e';

// Holds ID:KEY for a System V shared memory segment with a RunChannel in it.
// Unlike a file, that needs no free descriptor and no room on a disk.
constexpr char kRunChannelVariable[] = "AMDGPU_ASAN_REPORT_CHANNEL";

struct RunChannel {
  static constexpr unsigned long kSpillSize = 64 << 20;

  // Tells the segment from a later one with the same id. Covers this layout
  // too: a new layout needs a new variable.
  unsigned long key;
  unsigned long errors;      // Not exact, but not zero once there has been one.
  unsigned long spill_used;  // May grow beyond the size.
  // What could not be written to a file, as pairs of null-terminated strings:
  // the file's name and the text.
  char spill[kSpillSize];
};

}  // namespace __asan

#endif  // ASAN_RUN_PROTOCOL_H
