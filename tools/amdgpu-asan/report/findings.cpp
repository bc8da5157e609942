// Reads reports as the runtime prints them, so that one reader serves ours,
// ASan's own and LeakSanitizer's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "findings.h"

#include "files.h"
#include "frame.h"

#include <algorithm>
#include <string>
#include <utility>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace fs = std::filesystem;
using llvm::Regex;
using llvm::StringRef;

namespace amdgpu_asan {
namespace {

using Groups = llvm::SmallVector<StringRef>;

std::uint64_t number(StringRef Text) {
  std::uint64_t Value = 0;
  Text.getAsInteger(0, Value);
  return Value;
}

/// The kind that a headline gives. The summary, if one comes, knows better.
std::string kindOf(StringRef Headline) {
  if (Headline.starts_with("attempting free"))
    return "bad-free";
  Headline.consume_front("attempting ");
  return Headline.take_until([](char C) { return C == ' ' || C == ':'; }).str();
}

/// Takes the output of one process, line by line.
class Reader {
public:
  Reader(Process Source, Findings &Result)
      : Source(std::move(Source)), Result(Result) {}

  void read(StringRef Line) {
    const bool FollowsRuler = std::exchange(SawRuler, Ruler.match(Line));
    if (SawRuler) {
      endReport();
    } else if (FollowsRuler && Headline.match(Line, &Found)) {
      beginReport(Line, Found[1], Found[2]);
    } else if (WarningLine.match(Line, &Found)) {
      Result.Warnings.push_back({Source, Found[1].str()});
    } else if (InReport) {
      readReportLine(Line);
    }
  }

  void endReport() {
    finishFinding();
    InReport = false;
  }

private:
  void beginReport(StringRef Line, StringRef Tool, StringRef Message) {
    InReport = true;
    // Each entry in a list of leaks is a finding of its own.
    if (Tool == "LeakSanitizer" || Message.ends_with(" leaks"))
      return;
    beginFinding(kindOf(Message), Message);
    Current->Text = (Line + "\n").str();
    if (Groups Address; AddressIn.match(Message, &Address))
      Current->Address = Address[2];
    readDevice(Message);
  }

  void beginFinding(std::string Kind, StringRef Message) {
    Current = &Result.Errors.emplace_back();
    Current->Source = Source;
    Current->Kind = std::move(Kind);
    Current->Message = Message;
    Frames = &Current->Frames;
    BlocksSeen = 0;
  }

  void finishFinding() {
    Current = nullptr;
    Frames = nullptr;
  }

  void readReportLine(StringRef Line) {
    if (LeakLine.match(Line, &Found)) {
      beginFinding("memory-leak", Line.rsplit(" allocated from").first);
      Current->Leaked = {number(Found[1]), number(Found[2])};
    }
    if (Line.starts_with("SUMMARY: ")) {
      if (Current && !Current->Leaked)
        readSummary(Line);
      endReport();
    } else if (Current) {
      Current->Text += (Line + "\n").str();
      readDetail(Line);
    }
  }

  void readSummary(StringRef Line) {
    Current->Text += (Line + "\n").str();
    Current->Complete = true;
    const StringRef Summary = Line.split("Sanitizer: ").second;
    if (!Summary.empty())
      Current->Kind = kindOf(Summary);
    // A canary's summary names a kernel only where no other can have done it.
    if (const auto [Kind, Kernel] = Summary.split(" in ");
        Kind == Current->Kind &&
        StringRef(Current->Message).ends_with("canary"))
      Current->Kernel = Kernel;
  }

  void readDetail(StringRef Line) {
    if (const auto Parsed = parseFrame(Line)) {
      if (Frames)
        Frames->push_back(*Parsed);
    } else if (Line.empty()) {
      // A stack ends with an empty line, and a leak with its stack.
      if (Frames && !Frames->empty())
        Frames = nullptr;
      if (Current->Leaked) {
        Current->Complete = true;
        finishFinding();
      }
    } else if (LaunchLine.match(Line, &Found)) {
      Current->Launches.push_back(
          {Found[2].empty() ? Current->Kernel : Found[2].str(), {}});
      Frames = &Current->Launches.back().Frames;
    } else if (AccessLine.match(Line, &Found) && !Current->Accessed) {
      Current->Accessed = {Found[1] == "WRITE",
                           Found[4].empty() ? std::nullopt
                                            : std::optional(number(Found[4]))};
    } else if (KernelLine.match(Line, &Found) && Current->Kernel.empty()) {
      Current->Kernel = Found[1];
    } else {
      readAboutBlock(Line);
    }
  }

  /// A report may describe more blocks, but is about the first.
  void readAboutBlock(StringRef Line) {
    if (HeapPlace.match(Line, &Found))
      addBlock(Found[1], Found[3], Found[2], "");
    else if (GlobalPlace.match(Line, &Found))
      addBlock(Found[1], Found[4], Found[5], Found[2]);
    else if (EventLine.match(Line, &Found) && BlocksSeen == 1 &&
             Current->Region)
      Frames = Found[2].empty() ? &Current->Region->Free
                                : &Current->Region->Allocation;
    else if (Line.ends_with(":") && !Line.starts_with("found ") &&
             (BlocksSeen || !Current->Frames.empty()))
      Frames = nullptr;
    else if (BlocksSeen <= 1)
      readDevice(Line);
  }

  void addBlock(StringRef Address, StringRef Begin, StringRef Size,
                StringRef Variable) {
    Frames = nullptr;
    if (BlocksSeen++)
      return;
    if (Current->Address.empty())
      Current->Address = Address;
    const auto Offset =
        static_cast<std::int64_t>(number(Address) - number(Begin));
    Current->Region = {Begin.str(),    number(Size), Offset,
                       Variable.str(), {},           {}};
  }

  void readDevice(StringRef Line) {
    if (!Current->Device && DeviceIn.match(Line, &Found))
      Current->Device = number(Found[1]);
  }

  const Regex Ruler{"^={65}$"};
  const Regex Headline{"==ERROR: ([A-Za-z]+Sanitizer): (.*)"};
  const Regex WarningLine{"^==.*==WARNING: [A-Za-z]+Sanitizer: (.*)"};
  const Regex AddressIn{"(address|on|ed:) (0x[0-9a-f]+)"};
  const Regex DeviceIn{"amdgpu device ([0-9]+)"};
  const Regex LeakLine{
      "^[A-Za-z ]*[lL]eak of ([0-9]+) byte\\(s\\) in ([0-9]+) [a-z]+\\(s\\)"};
  const Regex AccessLine{"^(READ|WRITE) ((of size|changed) ([0-9]+))?"};
  const Regex KernelLine{"^In kernel '(.*)', by"};
  const Regex LaunchLine{"^(Kernel '(.*)' \\(launch|A graph|The kernel|A "
                         "kernel).* (launched|captured) by thread .* here:$"};
  const Regex HeapPlace{"^(0x[0-9a-f]+) is located .* ([0-9]+)-byte region "
                        "\\[(0x[0-9a-f]+),"};
  const Regex GlobalPlace{"^(0x[0-9a-f]+) is located .* variable '([^']*)'(.*) "
                          "\\((0x[0-9a-f]+)\\) of size ([0-9]+)"};
  const Regex EventLine{"^(previously )?(allocated|attached|mapped|reserved|"
                        "registered)?(freed|detached|unmapped|unregistered|HSA "
                        "runtime shut down)? by .* here:$"};

  const Process Source;
  Findings &Result;
  Groups Found;
  bool SawRuler = false;
  bool InReport = false;
  Finding *Current = nullptr;
  Stack *Frames = nullptr; ///< Where the next frames belong.
  unsigned BlocksSeen = 0;
};

} // namespace

Findings Findings::collect(const fs::path &Folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> Files;
  for (const fs::directory_entry &File : fs::directory_iterator(Folder))
    Files.emplace_back(File.last_write_time(), File.path());
  std::ranges::sort(Files);

  Findings Result;
  for (const auto &[Time, Path] : Files) {
    const std::string Name = Path.filename(), Text = readFile(Path);
    const auto [Pid, Program] = StringRef(Name).split('.');
    Reader Lines({static_cast<unsigned>(number(Pid)), Program.str()}, Result);
    for (StringRef Rest = Text; !Rest.empty();) {
      const auto [Line, Next] = Rest.split('\n');
      Lines.read(Line);
      Rest = Next;
    }
    Lines.endReport();
  }
  return Result;
}

} // namespace amdgpu_asan
