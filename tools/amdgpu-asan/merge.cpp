// The subcommand merge: joins report files into one.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "error.h"
#include "files.h"
#include "options.h"
#include "report/merger.h"
#include "report/rank_file.h"
#include "report/read_report.h"
#include "report/report_file.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <iostream>
#include <string>
#include <vector>

namespace fs = std::filesystem;

namespace amdgpu_asan {
namespace {

struct MergeOptions {
  std::optional<fs::path> Output;
  Arguments Inputs;
  bool Help = false;
};

MergeOptions parseOptions(const Arguments &Args) {
  MergeOptions Options;
  for (auto Next = Args.begin(); Next != Args.end();) {
    const std::string &Word = *Next++;
    if (Word == "--") {
      Options.Inputs.insert(Options.Inputs.end(), Next, Args.end());
      break;
    }
    if (Word == "-o" || nameOfOption(Word) == "--output")
      Options.Output = valueOfOption(Word, Next, Args.end());
    else if (Word == "--help" || Word == "-h")
      Options.Help = true;
    else if (Word.starts_with('-'))
      throw usageError("unknown option '" + Word + "' for merge");
    else
      Options.Inputs.push_back(Word);
  }
  return Options;
}

/// An earlier result is left out, since it may hold runs that are gone by now.
std::vector<fs::path> reportsIn(const fs::path &Folder,
                                const std::optional<fs::path> &Output) {
  std::vector<fs::path> Files;
  for (const fs::directory_entry &Entry :
       fs::recursive_directory_iterator(Folder)) {
    const fs::path &File = Entry.path();
    // Opening a FIFO would wait for a writer.
    if (!formatEndingOf(File).empty() && !Entry.is_directory() &&
        !Entry.is_other() &&
        !(Output && File.filename() == Output->filename() &&
          isSameFile(File, *Output)))
      Files.push_back(File);
  }
  if (Files.empty())
    throw Error(ExitStatus::Failure,
                "the folder '" + Folder.string() +
                    "' has no .json or .sarif file to merge");
  std::ranges::sort(Files);
  return Files;
}

std::vector<fs::path> filesToMerge(const MergeOptions &Options) {
  std::vector<fs::path> Files;
  for (const std::string &Input : Options.Inputs)
    if (std::error_code Ignored; fs::is_directory(Input, Ignored))
      std::ranges::move(reportsIn(Input, Options.Output),
                        std::back_inserter(Files));
    else
      Files.emplace_back(Input);
  return Files;
}

/// A result without some of the files could be taken for the whole.
RunRecord mergeAllOrNothing(const std::vector<fs::path> &Files) {
  Merger Merged;
  std::size_t BadFiles = 0;
  // Parsing is most of the work, so a few files are read ahead in threads.
  constexpr std::size_t MostAhead = 8;
  std::deque<std::future<RunRecord>> Ahead;
  for (auto Next = Files.begin(); Next != Files.end() || !Ahead.empty();
       Ahead.pop_front()) {
    while (Next != Files.end() && Ahead.size() < MostAhead)
      Ahead.push_back(std::async(readReport, *Next++));
    try {
      Merged.add(Ahead.front().get());
    } catch (const Error &Bad) {
      std::cerr << "amdgpu-asan: " << Bad.what() << '\n';
      ++BadFiles;
    }
  }
  if (BadFiles)
    throw Error(ExitStatus::Failure, std::to_string(BadFiles) + " of " +
                                         std::to_string(Files.size()) +
                                         " file(s) cannot be merged, so "
                                         "nothing was written; leave them out");
  return std::move(Merged).finish();
}

void checkOutput(const fs::path &Output) {
  requireFormatEnding(Output);
  // This is what becomes of "merge -o asan.*.json".
  if (isRankFile(Output) && isPresent(Output))
    throw usageError("the output '" + Output.string() +
                     "' is the report of a rank; give -o another name");
}

} // namespace

void merge(const Arguments &Args) {
  const MergeOptions Options = parseOptions(Args);
  if (Options.Help) {
    printHelp({});
    return;
  }
  if (Options.Inputs.empty())
    throw usageError("nothing to merge: name report files or folders");
  if (Options.Output)
    checkOutput(*Options.Output);
  const RunRecord Merged = mergeAllOrNothing(filesToMerge(Options));
  // Only now is the output opened, since it may be one of the inputs.
  if (Options.Output)
    ReportFile(*Options.Output).write(Merged);
  else
    OutputFile("/dev/stdout").write([&](llvm::raw_ostream &Stream) {
      printReport(Merged, /*IsSarif=*/false, Stream);
    });
}

} // namespace amdgpu_asan
