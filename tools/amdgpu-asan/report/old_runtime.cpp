// Reads the lines that only the reports of our runtime 0.1.0 have.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "old_runtime.h"

#include <llvm/ADT/STLExtras.h>

using llvm::StringRef;

namespace amdgpu_asan {

/// Regular expressions would be too slow for a merge of thousands of files.
static bool startsWithAny(StringRef Line,
                          std::initializer_list<StringRef> Starts) {
  return llvm::any_of(Starts,
                      [&](StringRef Start) { return Line.starts_with(Start); });
}

/// Where the stack under a heading belongs. Null if the heading is not ours.
static Stack *stackUnder(StringRef Heading, Finding &Report, Block *Described) {
  if (startsWithAny(Heading,
                    {"Kernel '", "A graph", "The kernel", "A kernel"}) &&
      (Heading.contains(" launched by thread ") ||
       Heading.contains(" captured by thread "))) {
    const StringRef Kernel = Heading.consume_front("Kernel '")
                                 ? Heading.rsplit("' (launch").first
                                 : StringRef(Report.Kernel);
    return &Report.Launches.emplace_back(Launch{Kernel.str(), {}}).Frames;
  }
  // A canary's report has the stack of the call that looked at it.
  if (Heading.starts_with("found "))
    return &Report.Frames;
  Heading.consume_front("previously ");
  if (Described && startsWithAny(Heading, {"attached by ", "mapped by ",
                                           "reserved by ", "registered by "}))
    return &Described->Allocation;
  if (Described &&
      startsWithAny(Heading, {"detached by ", "unmapped by ",
                              "unregistered by ", "HSA runtime shut down by "}))
    return &Described->Free;
  return nullptr;
}

bool readOldRuntimeLine(StringRef Line, Finding &Report, Block *Described,
                        Stack *&Frames) {
  if (Line.ends_with(" here:")) {
    Stack *Next = stackUnder(Line, Report, Described);
    if (Next)
      Frames = Next;
    return Next;
  }
  if (Report.Kernel.empty() && Line.contains("', by") &&
      Line.consume_front("In kernel '")) {
    Report.Kernel = Line.rsplit("', by").first;
    return true;
  }
  if (std::uint64_t Size = 0; !Report.Accessed &&
                              Line.consume_front("WRITE changed ") &&
                              !Line.consumeInteger(10, Size)) {
    Report.Accessed = {/*IsWrite=*/true, Size};
    return true;
  }
  return false;
}

void readOldRuntimeSummary(StringRef Summary, Finding &Report) {
  // A canary's summary names a kernel only where no other can have done it.
  if (const auto [Kind, Kernel] = Summary.split(" in ");
      Kind == Report.Kind && StringRef(Report.Message).ends_with("canary"))
    Report.Kernel = Kernel;
}

} // namespace amdgpu_asan
