// What the sanitizer reported during a run, taken apart.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_FINDINGS_H
#define AMDGPU_ASAN_REPORT_FINDINGS_H

#include "launch_tally.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace amdgpu_asan {

/// What is not known is empty, or 0.
struct Frame {
  std::string Pc;
  std::string Function;
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  std::string Module;
  std::string ModuleOffset;
};

using Stack = std::vector<Frame>;

struct Access {
  bool IsWrite = false;
  std::optional<std::uint64_t> Size;
};

/// The other access of a race, or a barrier that was skipped.
struct Conflict {
  std::optional<Access> Accessed;
  std::vector<std::int64_t> WorkItem;
  Stack Frames;
};

struct Block {
  std::string Begin;
  std::uint64_t Size = 0;
  std::int64_t Offset = 0; ///< Of the bad address, from Begin.
  std::string Variable;
  Stack Allocation;
  Stack Free;
};

struct Launch {
  std::string Kernel; ///< Empty for a graph.
  Stack Frames;
};

/// The launch of the kernel that has made the error.
struct LaunchShape {
  std::optional<std::int64_t> Number;
  std::vector<std::int64_t> GridSize, BlockSize;
  std::optional<std::int64_t> DynamicSharedBytes;
};

/// The block that one of a kernel's arguments points to.
struct Pointee {
  std::string Begin;
  std::uint64_t Size = 0;
  std::int64_t Offset = 0;
  bool IsFreed = false;
  std::string Variable;
};

/// A pointer inside a struct that is passed by value.
struct InnerPointer {
  std::int64_t Offset = 0;
  std::string Value;
  std::optional<Pointee> Target;
};

struct KernelArgument {
  std::string Name, Type;
  std::optional<std::int64_t> Size;
  std::string Value;
  std::optional<Pointee> Target;
  std::vector<InnerPointer> Pointers;
};

/// The bytes of the block that nothing has written, around the bad one.
struct UnwrittenRange {
  std::int64_t Offset = 0, Size = 0;
};

/// The asynchronous copy of a stream race.
struct Copy {
  std::string Side; ///< The one that the host has used.
  std::string Begin;
  std::uint64_t Size = 0;
  Stack Frames;
};

struct Leak {
  std::uint64_t Bytes = 0;
  std::uint64_t Allocations = 0;
};

/// Where a launcher has started a process. Empty if none has.
struct Placement {
  std::optional<unsigned> Rank;
  std::string Host;

  auto operator<=>(const Placement &) const = default;
};

struct Process {
  Placement Place;
  unsigned Pid = 0;
  std::string Program;

  auto operator<=>(const Process &) const = default;
};

struct Finding {
  Process Source;
  /// After a merge, the other processes that have had the same finding.
  std::set<Process> AlsoIn;
  std::string Kind;
  std::string Message;
  std::string Address;
  std::optional<unsigned> Device;
  std::string Kernel;
  std::optional<Access> Accessed;
  Stack Frames;
  std::optional<Conflict> Other;
  std::optional<Block> Region;
  /// The streams of a free in stream order, and of the use after it.
  std::string FreedIn, UsedIn;
  std::optional<UnwrittenRange> Unwritten;
  std::vector<Launch> Launches;
  std::optional<LaunchShape> Shape;
  std::vector<KernelArgument> KernelArguments;
  std::optional<Copy> Pending;
  std::optional<Leak> Leaked;
  bool Complete = false; ///< False if the process died while printing it.
  std::string Text;
};

struct Warning {
  Process Source;
  std::set<Process> AlsoIn;
  std::string Message;
};

struct Findings {
  /// Adds what the process has printed, records included.
  void read(const Process &Source, std::string_view Output);

  std::vector<Finding> Errors;
  std::vector<Warning> Warnings;
  LaunchTally Kernels;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_FINDINGS_H
