// Runs the probe and reads its answer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "machine.h"

#include "files.h"
#include "gpu_targets.h"
#include "installation.h"
#include "rocm.h"

#include <algorithm>
#include <sstream>

namespace amdgpu_asan {

bool Gpu::xnackIsOn() const {
  return canHaveXnack(Target) && Target.find(":xnack+") != std::string::npos;
}

bool Machine::hasShutdownEvent() const {
  constexpr unsigned FirstWithEvent = 15;
  return ExtensionMinor.value_or(0) >= FirstWithEvent;
}

bool Machine::xnackIsOn() const {
  return !Gpus.empty() && std::ranges::all_of(Gpus, &Gpu::xnackIsOn);
}

/// HIP brings the ROCr that it is meant for.
static Arguments librariesToTry() {
  const auto Stack = getVariable("LD_LIBRARY_PATH")
                         ? Rocm::namedBy(ClangArguments({}))
                         : Rocm::chosenBy(ClangArguments({}));
  const auto Folder = Stack ? Stack->sharedLibraries() : std::nullopt;
  Arguments Libraries;
  for (const char *Name : {"libamdhip64.so", "libhsa-runtime64.so.1"}) {
    // AMD's wheels have no name without a version.
    for (const auto &File : entriesOf(Folder.value_or("")))
      if (File.filename().native().starts_with(Name))
        Libraries.push_back(File);
    Libraries.emplace_back(Name);
  }
  return Libraries;
}

static std::string hipVersionOf(unsigned long Number) {
  constexpr unsigned long Major = 10'000'000, Minor = 100'000;
  return std::to_string(Number / Major) + "." +
         std::to_string(Number % Major / Minor);
}

Machine Machine::probe(const Arguments &Run) {
  Arguments Command = Run;
  Command.insert(Command.end(),
                 {"--bare", "--", Installation::locate().probe()});
  std::ranges::copy(librariesToTry(), std::back_inserter(Command));

  Machine Found;
  std::istringstream Lines(capture(Command).Output);
  for (std::string Line; std::getline(Lines, Line);) {
    const std::string Key = Line.substr(0, Line.find(' '));
    const std::string Value =
        Line.substr(std::min(Key.size() + 1, Line.size()));
    if (Key == "hip")
      Found.HipLibrary = Value;
    else if (Key == "hip-version")
      Found.HipVersion = hipVersionOf(std::stoul(Value));
    else if (Key == "hsa")
      Found.HsaLibrary = Value;
    else if (Key == "extension")
      Found.ExtensionMinor = std::stoul(Value);
    else if (Key == "gpu")
      Found.Gpus.emplace_back().Name = Value;
    else if (Key == "target")
      Found.Gpus.back().Target =
          Value.substr(std::min(Value.find("gfx"), Value.size()));
    else if (Key == "vram")
      Found.Gpus.back().VramBytes = std::stoull(Value);
    else if (Key == "bar")
      Found.Gpus.back().HasLargeBar = Value == "large";
    else
      Found.Complaints += (Found.Complaints.empty() ? "" : "; ") + Line;
  }
  return Found;
}

} // namespace amdgpu_asan
