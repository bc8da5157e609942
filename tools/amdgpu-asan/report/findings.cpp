// Reads what a process has printed. Our own findings come as records, and their
// text is only kept. Those of ASan, LeakSanitizer and UBSan are taken from the
// text, and so are ours where an old runtime has written no record.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "findings.h"

#include "asan/report/asan_run_protocol.h"
#include "frame.h"
#include "old_runtime.h"
#include "record.h"

#include <string>
#include <utility>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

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

/// The line that best says why the runtime has given up. Warnings and logs may
/// come before it, and a bad value is first complained of without its option.
StringRef causeIn(StringRef Text) {
  for (const char *Pattern : {"^ERROR: (Cannot use the option|Option ').*",
                              "^.*(ERROR|CHECK failed): .*"})
    if (Groups Found; Regex(Pattern, Regex::Newline).match(Text, &Found))
      return Found[0];
  return Text.split('\n').first;
}

/// Takes the output of one process, line by line.
class Reader {
public:
  Reader(Process Source, Findings &Result)
      : Source(std::move(Source)), Result(Result) {}

  void read(StringRef Line) {
    if (Line.consume_front(StringRef(&__asan::kRecordMark, 1))) {
      readRecord(Line);
      return;
    }
    if (Line.consume_front(StringRef(&__asan::kKindMark, 1))) {
      AnnouncedKind = Line;
      return;
    }
    if (Line.consume_front(StringRef(&__asan::kLaunchMark, 1))) {
      Result.Kernels.readLine(Line);
      return;
    }
    if (Line.consume_front(StringRef(&__asan::kUncountedMark, 1))) {
      Result.Kernels.addUncounted(Line);
      return;
    }
    if (skipsLine(Line))
      return;
    // Most lines are frames, and regular expressions are slow.
    if (InReport && Current && Line.starts_with("    #")) {
      keepLine(Line);
      return;
    }
    const bool FollowsRuler = std::exchange(SawRuler, Ruler.match(Line));
    if (SawRuler) {
      if (!AwaitsText)
        endReport();
    } else if (FollowsRuler && Headline.match(Line, &Found)) {
      beginReport(Line, Found[1], Found[2]);
    } else if (WarningLine.match(Line, &Found)) {
      Result.Warnings.push_back({Source, {}, Found[1].str()});
    } else if ((!InReport || FromUbsan) && UbsanLine.match(Line, &Found)) {
      beginUndefinedBehavior(Line, Found[1], Found[2]);
    } else if (InReport) {
      readReportLine(Line);
    } else if (!Line.empty()) {
      LooseText += (Line + "\n").str();
    }
  }

  void endOutput() {
    if (AnnouncedKind.empty())
      return;
    Finding &Begun = Result.Errors.emplace_back();
    Begun.Source = Source;
    Begun.Kind = AnnouncedKind;
    Begun.Message =
        AnnouncedKind + ", whose report the process has not finished";
  }

private:
  /// The line that names the rank, and the closing count of errors, only repeat
  /// what is known.
  bool skipsLine(StringRef Line) {
    if (InErrorCount && Line.starts_with(" "))
      return true;
    InErrorCount = ErrorCountLine.match(Line);
    if (InErrorCount)
      endReport();
    return InErrorCount || RankLine.match(Line);
  }

  void endReport() {
    finishFinding();
    InReport = AwaitsText = FromRecord = FromUbsan = false;
    LooseText.clear();
  }

  void readRecord(StringRef Json) {
    std::optional<Finding> Recorded = parseRecord(Json);
    if (!Recorded)
      return;
    AnnouncedKind.clear();
    std::string Before = std::move(LooseText);
    endReport();
    Current = &Result.Errors.emplace_back(std::move(*Recorded));
    Current->Source = Source;
    Current->Message = Current->Kind;
    FromRecord = AwaitsText = Current->Kind != "fatal-error";
    if (FromRecord)
      return;
    // The runtime has given up, and has said why just before.
    Current->Text = std::move(Before);
    if (!Current->Text.empty())
      Current->Message = causeIn(Current->Text);
    Current->Complete = true;
    finishFinding();
  }

  void beginUndefinedBehavior(StringRef Line, StringRef Place,
                              StringRef Message) {
    InReport = FromUbsan = true;
    beginFinding("undefined-behavior", Message);
    Current->Text = (Line + "\n").str();
    Current->Frames.push_back(parsePlace(Place));
  }

  void beginReport(StringRef Line, StringRef Tool, StringRef Message) {
    InReport = true;
    AnnouncedKind.clear();
    if (std::exchange(AwaitsText, false)) {
      Current->Message = Message;
      Current->Text = (Line + "\n").str();
      return;
    }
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
      keepLine(Line);
    }
  }

  void keepLine(StringRef Line) {
    Current->Text += (Line + "\n").str();
    if (!FromRecord)
      readDetail(Line);
  }

  void readSummary(StringRef Line) {
    Current->Text += (Line + "\n").str();
    Current->Complete = true;
    const StringRef Summary = Line.split("Sanitizer: ").second;
    if (Summary.empty() || FromRecord)
      return;
    Current->Kind = kindOf(Summary);
    readOldRuntimeSummary(Summary, *Current);
  }

  void readDetail(StringRef Line) {
    if (const auto Parsed = parseFrame(Line)) {
      // A stack, if UBSan prints one, begins at the place of the headline.
      if (FromUbsan && Frames && Frames->size() == 1 &&
          Frames->front().Pc.empty())
        Frames->clear();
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
    } else if (readOldRuntimeLine(Line, *Current, describedBlock(), Frames)) {
      return;
    } else if (!Current->Accessed && AccessLine.match(Line, &Found)) {
      Current->Accessed = {Found[1] == "WRITE",
                           Found[3].empty() ? std::nullopt
                                            : std::optional(number(Found[3]))};
    } else {
      readAboutBlock(Line);
    }
  }

  /// A report may describe more blocks, but is about the first.
  Block *describedBlock() {
    return BlocksSeen == 1 && Current->Region ? &*Current->Region : nullptr;
  }

  void readAboutBlock(StringRef Line) {
    const auto [Address, Place] = Line.split(" is located ");
    const auto [Distance, Range] = Place.split("-byte region [");
    if (Address.starts_with("0x") && Range.starts_with("0x"))
      addBlock(Address, Range.split(',').first, Distance.rsplit(' ').second,
               "");
    else if (!Place.empty() && GlobalPlace.match(Line, &Found))
      addBlock(Found[1], Found[4], Found[5], Found[2]);
    else if (describedBlock() && EventLine.match(Line))
      Frames = Line.starts_with("freed") ? &describedBlock()->Free
                                         : &describedBlock()->Allocation;
    else if (Line.ends_with(":") && (BlocksSeen || !Current->Frames.empty()))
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

  static inline const Regex Ruler{"^={65}$"};
  static inline const Regex Headline{"==ERROR: ([A-Za-z]+Sanitizer): (.*)"};
  static inline const Regex WarningLine{
      "^==.*==WARNING: [A-Za-z]+Sanitizer: (.*)"};
  static inline const Regex RankLine{
      "^==.*==Report of rank [0-9]+ on host .*:$"};
  static inline const Regex ErrorCountLine{
      "^==.*==AddressSanitizer: [0-9]+ error\\(s\\) were reported"};
  static inline const Regex AddressIn{"(address|on|ed:) (0x[0-9a-f]+)"};
  static inline const Regex DeviceIn{"amdgpu device ([0-9]+)"};
  static inline const Regex LeakLine{
      "^[A-Za-z ]*[lL]eak of ([0-9]+) byte\\(s\\) in ([0-9]+) [a-z]+\\(s\\)"};
  static inline const Regex AccessLine{"^(READ|WRITE) (of size ([0-9]+))?"};
  static inline const Regex UbsanLine{"^(.*): runtime error: (.*)"};
  static inline const Regex GlobalPlace{
      "^(0x[0-9a-f]+) is located .* variable '([^']*)'(.*) "
      "\\((0x[0-9a-f]+)\\) of size ([0-9]+)"};
  static inline const Regex EventLine{
      "^(previously )?(allocated|freed) by .* here:$"};

  const Process Source;
  Findings &Result;
  Groups Found;
  bool SawRuler = false;
  bool InReport = false;
  bool FromRecord = false;
  bool AwaitsText = false; ///< A record has been read, but not its headline.
  bool FromUbsan = false;
  bool InErrorCount = false;
  std::string AnnouncedKind; ///< Of a finding whose record has yet to come.
  std::string LooseText;     ///< What has come since the last report.
  Finding *Current = nullptr;
  Stack *Frames = nullptr; ///< Where the next frames belong.
  unsigned BlocksSeen = 0;
};

} // namespace

void Findings::read(const Process &Source, std::string_view Output) {
  Reader Lines(Source, *this);
  for (StringRef Rest = Output; !Rest.empty();) {
    const auto [Line, Next] = Rest.split('\n');
    Lines.read(Line);
    Rest = Next;
  }
  Lines.endOutput();
}

} // namespace amdgpu_asan
