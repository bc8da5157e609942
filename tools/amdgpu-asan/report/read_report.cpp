// The contents tell the format, whatever the file's name says.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "read_report.h"

#include "error.h"
#include "files.h"
#include "formats.h"
#include "record.h"

#include <algorithm>
#include <iterator>
#include <string>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace amdgpu_asan {

static std::optional<Termination>
endIn(const Fields &Json, const char *StatusKey, const char *SignalKey) {
  if (!Json.has(StatusKey) && !Json.has(SignalKey))
    return std::nullopt;
  return Termination{static_cast<int>(Json.smallNumber(StatusKey).value_or(0)),
                     static_cast<int>(Json.smallNumber(SignalKey).value_or(0))};
}

/// A file of version 0.1.0 has no counts, so its are incomplete.
static KernelCounts kernelsOf(const Fields &Json) {
  const auto Count = [&](const char *Key) -> std::uint64_t {
    return Json.number(Key).value_or(0);
  };
  return {Count("checked"), Count("unchecked"), Count("suppressed"),
          Count("failed"), Json.flag("complete")};
}

static Invocation invocationOf(const Fields &Json) {
  return {Json.text("id"),
          placementOf(Json),
          Json.texts("command"),
          Json.text("directory"),
          endIn(Json, "exit_status", "signal"),
          kernelsOf(Json.object("kernels")),
          Json.texts("unmet_requirements")};
}

static void checkVersion(const Fields &Json) {
  if (const auto Number = Json.number("format_version");
      Number && *Number != FormatVersion)
    throw FormatError("its format_version is " + std::to_string(*Number) +
                      ", and this amdgpu-asan reads only " +
                      std::to_string(FormatVersion));
}

static RunRecord readJson(const Fields &Json) {
  checkVersion(Json);
  Json.require("reports");
  RunRecord Record{Json.list("runs", invocationOf),
                   Json.list("reports",
                             [](const Fields &Each) {
                               Each.require("kind");
                               return findingOf(Each);
                             }),
                   Json.list("warnings", warningOf)};
  if (Record.Runs.empty())
    Record.Runs.push_back(invocationOf(Json));
  return Record;
}

/// The SARIF of version 0.1.0 has several facts only in the report's text.
static void completeFromText(Finding &Error) {
  std::string Output = std::string(65, '=') + '\n';
  if (Error.Kind == "memory-leak")
    Output += "==0==ERROR: LeakSanitizer: detected memory leaks\n";
  Findings Found;
  Found.read(Error.Source, Output + Error.Text);
  if (Found.Errors.empty())
    return;
  Finding &Read = Found.Errors.front();
  Error.Address = std::move(Read.Address);
  Error.Accessed = Read.Accessed;
  Error.Frames = std::move(Read.Frames);
  Error.Launches = std::move(Read.Launches);
  Error.Leaked = Read.Leaked;
}

static Finding findingOfResult(const Fields &Result) {
  Result.require("ruleId");
  Result.require("properties");
  Finding Error = findingOf(Result.object("properties"));
  if (!Error.Kind.empty())
    return Error;
  Error.Kind = Result.text("ruleId");
  Error.Message = Result.object("message").text("text");
  completeFromText(Error);
  return Error;
}

static Warning warningOfNotification(const Fields &Notification) {
  Warning Read = warningOf(Notification.object("properties"));
  Read.Message = Notification.object("message").text("text");
  return Read;
}

template <typename Item>
static void append(std::vector<Item> &To, std::vector<Item> More) {
  std::ranges::move(More, std::back_inserter(To));
}

static std::string pathOfUri(llvm::StringRef Uri) {
  std::string Path;
  if (!Uri.consume_front("file://"))
    return Path;
  for (Uri = Uri.rtrim('/'); !Uri.empty();) {
    std::string Byte;
    const bool IsEscape =
        Uri.starts_with('%') && llvm::tryGetFromHex(Uri.substr(1, 2), Byte);
    Path += IsEscape ? Byte : Uri.take_front().str();
    Uri = Uri.substr(IsEscape ? 3 : 1);
  }
  return Path;
}

static RunRecord readSarifRun(const Fields &Json) {
  if (const std::string Tool =
          Json.object("tool").object("driver").text("name");
      Tool != ToolName)
    throw FormatError("it is SARIF of another tool, '" + Tool + "'");
  const Fields Properties = Json.object("properties");
  checkVersion(Properties);
  Json.require("results");
  RunRecord Record{Properties.list("runs", invocationOf),
                   Json.list("results", findingOfResult),
                   {}};
  auto Runs = Json.list("invocations", [&](const Fields &Each) {
    append(Record.Warnings,
           Each.list("toolExecutionNotifications", warningOfNotification));
    Invocation Run = invocationOf(Properties);
    Run.Command = Each.texts("arguments");
    Run.Directory = pathOfUri(
        Json.object("originalUriBaseIds").object(SourceRoot).text("uri"));
    Run.End = endIn(Each, "exitCode", "exitSignalNumber");
    return Run;
  });
  if (Record.Runs.empty())
    Record.Runs = std::move(Runs);
  return Record;
}

static RunRecord readSarif(const Fields &Json) {
  RunRecord Record;
  for (RunRecord &Part : Json.list("runs", readSarifRun)) {
    append(Record.Runs, std::move(Part.Runs));
    append(Record.Errors, std::move(Part.Errors));
    append(Record.Warnings, std::move(Part.Warnings));
  }
  if (Record.Runs.empty())
    throw FormatError("it is SARIF without any run's invocation");
  return Record;
}

static RunRecord readEitherFormat(const std::string &Text) {
  // Editors of DOS end a file with this byte.
  const llvm::StringRef Trimmed = llvm::StringRef(Text).rtrim(" \t\r\n\x1A");
  if (Trimmed.empty())
    throw FormatError("it is empty");
  const llvm::json::Value Document = parseJson(Trimmed);
  const Fields Json(Document);
  if (Json.has("format_version"))
    return readJson(Json);
  if (Json.has("runs") && Json.has("version"))
    return readSarif(Json);
  throw FormatError("it is JSON, but no report of amdgpu-asan");
}

RunRecord readReport(const std::filesystem::path &Path) {
  const std::string Text = readText(Path);
  try {
    RunRecord Record = readEitherFormat(Text);
    // A run of version 0.1.0 is known by the contents of its file.
    for (Invocation &Run : Record.Runs)
      if (Run.Id.empty())
        Run.Id = llvm::utohexstr(llvm::xxh3_64bits(Text) +
                                     (&Run - Record.Runs.data()),
                                 /*LowerCase=*/true, /*Width=*/16);
    return Record;
  } catch (const FormatError &Bad) {
    throw Error(ExitStatus::Failure,
                "cannot use '" + Path.string() + "': " + Bad.what());
  }
}

} // namespace amdgpu_asan
