// Each sanitizer takes one file, refuses the other's types and a byte order
// mark, and silently keeps stray spaces as part of a pattern.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "suppressions.h"

#include "error.h"
#include "files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Regex.h>

using llvm::StringRef;

namespace amdgpu_asan {
namespace {

constexpr const char *AsanOptions = "ASAN_OPTIONS";
constexpr const char *LsanOptions = "LSAN_OPTIONS";

constexpr std::array<StringRef, 6> Types{"interceptor_name",
                                         "interceptor_via_fun",
                                         "interceptor_via_lib",
                                         "kernel",
                                         "leak",
                                         "odr_violation"};

/// The lines for each variable of options.
using CleanFiles = std::map<std::string, std::string>;

/// Web pages and word processors turn spaces into no-break spaces, which would
/// hide a comment or keep a pattern from matching.
std::string withPlainSpaces(const std::string &Text) {
  llvm::SmallVector<StringRef> Pieces;
  StringRef(Text).split(Pieces, "\u00A0");
  return llvm::join(Pieces, " ");
}

/// Also takes off what editors and web pages leave unseen: a zero-width space,
/// a byte order mark, the end-of-file mark of DOS.
StringRef trim(StringRef Text) {
  for (size_t Before = 0; Before != Text.size();) {
    Before = Text.size();
    Text = Text.trim(" \t\v\f\x1A");
    for (const char *Blank : {"\u200B", "\uFEFF"}) {
      Text.consume_front(Blank);
      Text.consume_back(Blank);
    }
  }
  return Text;
}

/// A '#' that follows no blank is part of a name, as in {lambda()#1}.
StringRef withoutComment(StringRef Line) {
  Line = trim(Line);
  if (Line.starts_with("#"))
    return "";
  return trim(Line.take_front(std::min(Line.find(" #"), Line.find("\t#"))));
}

/// The wrong file may be one line of megabytes, or hold a terminal's commands.
std::string quote(StringRef Text) {
  constexpr size_t LongestQuote = 80;
  std::string Quote = "'";
  size_t Size = 0;
  // The cut falls between two characters of UTF-8.
  while (Size < std::min(Text.size(), LongestQuote))
    Size += llvm::getNumBytesForUTF8(Text[Size]);
  for (const char Byte : Text.take_front(Size))
    if (llvm::isASCII(Byte) && !llvm::isPrint(Byte) && Byte != '\t')
      Quote += "\\x" + llvm::toHex(StringRef(&Byte, 1));
    else
      Quote += Byte;
  return Quote + (Size < Text.size() ? "...'" : "'");
}

void addLine(StringRef Line, const std::string &Place, CleanFiles &Clean) {
  const auto Mistake = [&](const llvm::Twine &Message) {
    return Error(ExitStatus::Usage, (Place + ": " + Message).str());
  };
  const std::string Remedy =
      "; write TYPE:PATTERN, where TYPE is one of " + llvm::join(Types, ", ");
  if (!Line.contains(':'))
    throw Mistake(quote(Line) + " has no type" + Remedy);
  const std::string Type = trim(Line.split(':').first).lower();
  if (!llvm::is_contained(Types, Type))
    throw Mistake("unknown type " + quote(Type) + Remedy);
  StringRef Pattern = trim(Line.split(':').second);
  // Reports put a kernel's name in quotes, and they get copied with it.
  if (Pattern.size() >= 2 && Pattern.front() == Pattern.back() &&
      (Pattern.front() == '\'' || Pattern.front() == '"'))
    Pattern = Pattern.drop_front().drop_back();
  if (Pattern.empty())
    throw Mistake("no pattern after '" + Type + ":'; * matches everything");
  Clean[Type == "leak" ? LsanOptions : AsanOptions] +=
      (Type + ":" + Pattern + "\n").str();
}

void addFile(const std::string &File, CleanFiles &Clean) {
  const std::string Text = withPlainSpaces(readText(File));
  StringRef Rest = Text;
  for (unsigned Number = 1; !Rest.empty(); ++Number) {
    const StringRef Line = Rest.take_front(Rest.find_first_of("\r\n"));
    Rest = Rest.drop_front(Line.size());
    if (!Rest.consume_front("\r\n"))
      Rest = Rest.substr(1);
    if (const StringRef Rule = withoutComment(Line); !Rule.empty())
      addLine(Rule, File + ":" + std::to_string(Number), Clean);
  }
}

/// The value of the last suppressions= among the options, or nothing.
std::string fileNamedIn(const std::string &Options) {
  llvm::SmallVector<StringRef> Groups;
  if (!llvm::Regex("^(.*[[:space:]:,])?suppressions="
                   "('([^']*)'|\"([^\"]*)\"|([^[:space:]:,'\"]*))")
           .match(Options, &Groups))
    return "";
  return (Groups[3] + Groups[4] + Groups[5]).str();
}

} // namespace

void applySuppressions(const Arguments &Files) {
  if (Files.empty())
    return;
  CleanFiles Clean;
  for (const std::string &File : Files)
    addFile(File, Clean);
  for (const char *Variable : {AsanOptions, LsanOptions})
    if (const std::string File =
            fileNamedIn(getVariable(Variable).value_or(""));
        !File.empty())
      addFile(File, Clean);

  for (const auto &[Variable, Lines] : Clean) {
    const std::filesystem::path Copy =
        privateTemporaryFolder() /
        (std::to_string(std::hash<std::string>()(Lines)) + ".supp");
    replaceFile(Copy, Lines);
    const auto Options = getVariable(Variable.c_str());
    setVariable(Variable.c_str(), (Options ? *Options + ":" : "") +
                                      "suppressions=" + Copy.string());
  }
}

} // namespace amdgpu_asan
