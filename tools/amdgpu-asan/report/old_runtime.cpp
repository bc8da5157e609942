// Reads the lines that only the reports of our runtime 0.1.0 have.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "old_runtime.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Regex.h>

using llvm::Regex;
using llvm::StringRef;

namespace amdgpu_asan {

using Groups = llvm::SmallVector<StringRef>;

/// Where the stack under a heading belongs. Null if the heading is not ours.
static Stack *stackUnder(StringRef Heading, Finding &Report, Block *Described) {
  static const Regex Launched(
      "^(Kernel '(.*)' \\(launch|A graph|The kernel|A kernel).* "
      "(launched|captured) by thread ");
  static const Regex Began(
      "^(previously )?(attached|mapped|reserved|registered) by ");
  static const Regex Ended(
      "^(detached|unmapped|unregistered|HSA runtime shut down) by ");

  if (Groups Found; Launched.match(Heading, &Found)) {
    const StringRef Kernel = Found[2].empty() ? Report.Kernel : Found[2];
    return &Report.Launches.emplace_back(Launch{Kernel.str(), {}}).Frames;
  }
  // A canary's report has the stack of the call that looked at it.
  if (Heading.starts_with("found "))
    return &Report.Frames;
  if (Described && Began.match(Heading))
    return &Described->Allocation;
  if (Described && Ended.match(Heading))
    return &Described->Free;
  return nullptr;
}

bool readOldRuntimeLine(StringRef Line, Finding &Report, Block *Described,
                        Stack *&Frames) {
  static const Regex InKernel("^In kernel '(.*)', by");
  static const Regex Changed("^WRITE changed ([0-9]+)");

  Groups Found;
  if (Line.ends_with(" here:")) {
    Stack *Next = stackUnder(Line, Report, Described);
    if (Next)
      Frames = Next;
    return Next;
  }
  if (Report.Kernel.empty() && InKernel.match(Line, &Found)) {
    Report.Kernel = Found[1];
    return true;
  }
  if (std::uint64_t Size = 0; !Report.Accessed && Changed.match(Line, &Found) &&
                              !Found[1].getAsInteger(10, Size)) {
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
