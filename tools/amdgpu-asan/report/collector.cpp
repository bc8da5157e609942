// Gathers the errors of all the processes that this one starts.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "collector.h"

#include "error.h"
#include "process.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <utility>

#include <llvm/ADT/StringRef.h>

#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;
using __asan::kReportFolderVariable;
using __asan::kRunChannelVariable;
using __asan::RunChannel;
using llvm::StringRef;

namespace amdgpu_asan {

void Collector::Detach::operator()(RunChannel *Attached) const {
  shmdt(Attached);
}

Collector::ChannelPointer Collector::attach(int Id) {
  void *Address = shmat(Id, nullptr, 0);
  return ChannelPointer(reinterpret_cast<std::intptr_t>(Address) == -1
                            ? nullptr
                            : static_cast<RunChannel *>(Address));
}

void Collector::createChannel() {
  const int Id = shmget(IPC_PRIVATE, sizeof(RunChannel),
                        S_IRUSR | S_IWUSR | SHM_NORESERVE);
  Channel = attach(Id);
  // Linux keeps the segment, open to others, until the last user is gone.
  shmctl(Id, IPC_RMID, nullptr);
  if (!Channel)
    return;
  std::random_device Random;
  Channel->key = std::uniform_int_distribution<long>(1)(Random);
  setVariable(kRunChannelVariable,
              std::to_string(Id) + ":" + std::to_string(Channel->key));
}

Collector::Collector()
    : OuterFolder(getVariable(kReportFolderVariable)),
      OuterChannel(getVariable(kRunChannelVariable)) {
  createChannel();
  try {
    Folder.emplace();
  } catch (const Error &) {
    if (!Channel)
      throw;
  }
  // No file can be made in /dev/null, so all the text goes to the channel.
  setVariable(kReportFolderVariable, Folder ? Folder->path() : "/dev/null");
}

static void restore(const char *Name, const std::optional<std::string> &Value) {
  if (Value)
    setenv(Name, Value->c_str(), /*replace=*/1);
  else
    unsetenv(Name);
}

Collector::~Collector() {
  restore(kReportFolderVariable, OuterFolder);
  restore(kRunChannelVariable, OuterChannel);
}

void Collector::removeFolder() const {
  if (Folder)
    fs::remove_all(Folder->path());
}

static StringRef spillOf(const RunChannel &Channel) {
  return {Channel.spill, std::min(Channel.spill_used, RunChannel::kSpillSize)};
}

/// The text that each process could not write to its file, by the file's name.
static std::map<std::string, std::string> spilledTexts(StringRef Spill) {
  std::map<std::string, std::string> Texts;
  // A process that was killed leaves zeros in the room that it had taken.
  while (!(Spill = Spill.ltrim('\0')).empty()) {
    const auto [Name, Rest] = Spill.split('\0');
    const auto [Text, Next] = Rest.split('\0');
    Texts[Name.str()] += Text;
    Spill = Next;
  }
  return Texts;
}

/// A process that does not name its rank has that of the run.
static Process processOf(StringRef FileName, const Placement &OfRun) {
  const auto [Name, Place] = FileName.split(__asan::kRankMark);
  const auto [Pid, Program] = Name.split('.');
  const auto [RankText, Host] = Place.split(__asan::kRankMark);
  Process Source{OfRun, 0, Program.str()};
  Pid.getAsInteger(10, Source.Pid);
  if (unsigned Rank = 0; !RankText.getAsInteger(10, Rank))
    Source.Place = {Rank, Host.str()};
  return Source;
}

std::uint64_t Collector::amountReceived() const {
  std::uint64_t Amount = 0;
  if (Channel)
    Amount =
        std::atomic_ref(Channel->errors) + std::atomic_ref(Channel->spill_used);
  std::error_code Ignored;
  if (Folder)
    for (const fs::path &File : entriesOf(Folder->path()))
      Amount += fs::file_size(File, Ignored);
  return Amount;
}

Findings Collector::findings(const Placement &OfRun) const {
  std::vector<std::pair<fs::file_time_type, fs::path>> Files;
  if (Folder)
    for (const fs::path &File : entriesOf(Folder->path()))
      Files.emplace_back(fs::last_write_time(File), File);
  std::ranges::sort(Files);

  Findings Result;
  auto Spilled = spilledTexts(Channel ? spillOf(*Channel) : "");
  for (const auto &[Time, Path] : Files) {
    const std::string Name = Path.filename();
    Result.read(processOf(Name, OfRun),
                readFile(Path) + std::exchange(Spilled[Name], ""));
  }
  for (const auto &[Name, Text] : Spilled)
    Result.read(processOf(Name, OfRun), Text);
  if (Channel)
    Result.Kernels.add(Channel->launches);

  if (Channel && Channel->errors && Result.Errors.empty()) {
    Finding &Lost = Result.Errors.emplace_back();
    Lost.Source.Place = OfRun;
    Lost.Kind = "unknown-error";
    Lost.Message =
        "a process reported an error, whose text is only in its own output";
  }
  return Result;
}

/// Null if it cannot be reached.
Collector::ChannelPointer Collector::attachOuter(bool &HasCounts) const {
  int Id = 0;
  unsigned long Key = 0;
  const std::string Address = OuterChannel.value_or("");
  const auto [IdText, KeyText] = StringRef(Address).split(':');
  if (IdText.getAsInteger(10, Id) || KeyText.getAsInteger(10, Key))
    return nullptr;
  ChannelPointer Outer = attach(Id);
  if (!Outer || Outer->key != Key)
    return nullptr;
  shmid_ds Segment{};
  HasCounts = shmctl(Id, IPC_STAT, &Segment) == 0 &&
              Segment.shm_segsz >= sizeof(RunChannel);
  return Outer;
}

void Collector::passToOuterRun() const {
  std::error_code Ignored;
  if (OuterFolder && Folder)
    fs::copy(Folder->path(), *OuterFolder, Ignored);
  if (!Channel)
    return;

  bool HasCounts = false;
  const ChannelPointer Outer = attachOuter(HasCounts);
  if (HasCounts)
    for (unsigned Outcome = 0; Outcome < __asan::kLaunchOutcomes; ++Outcome)
      std::atomic_ref(Outer->launches[Outcome]) += Channel->launches[Outcome];
  else if (OuterFolder)
    std::ofstream(*OuterFolder + "/" + std::to_string(getpid()) + ".run",
                  std::ios::app)
        << LaunchTally::linesFor(Channel->launches);
  if (!Outer)
    return;
  std::atomic_ref(Outer->errors) += Channel->errors;
  const StringRef Spill = spillOf(*Channel);
  if (const unsigned long Offset =
          std::atomic_ref(Outer->spill_used).fetch_add(Spill.size());
      Offset <= RunChannel::kSpillSize - Spill.size())
    std::ranges::copy(Spill, Outer->spill + Offset);
}

} // namespace amdgpu_asan
