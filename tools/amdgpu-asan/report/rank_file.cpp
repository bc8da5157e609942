// For the report asan.json, a rank writes asan.rank3.HOST.PID.json.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "rank_file.h"

#include "asan/report/asan_job_rank.h"
#include "report_file.h"

#include <cstdlib>
#include <string>

#include <llvm/Support/Regex.h>

#include <sys/utsname.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

static __asan::JobRank jobRank() {
  return __asan::FindJobRank(
      [](const char *Name) { return std::getenv(Name); });
}

Placement placementOfThisProcess() {
  const int Rank = jobRank().rank;
  utsname Names{};
  if (Rank < 0 || uname(&Names) != 0)
    return {};
  __asan::MakeHostNameSafe(Names.nodename);
  return {Rank, Names.nodename};
}

static bool isStream(const fs::path &Path) {
  std::error_code Ignored;
  return (isPresent(Path) && !fs::is_regular_file(Path, Ignored)) ||
         isSameFile(Path, "/dev/stdout") || isSameFile(Path, "/dev/stderr");
}

/// What the paths of all ranks' files start with.
static std::string prefixOfRankFiles(const fs::path &Named) {
  return llvm::StringRef(Named.native())
             .drop_back(requireFormatEnding(Named).size())
             .str() +
         ".rank";
}

std::optional<fs::path> claimRankFile(const fs::path &Named,
                                      const Placement &Place) {
  if (!Place.Rank || isStream(Named))
    return std::nullopt;
  const llvm::StringRef Ending = requireFormatEnding(Named);
  const std::string Stem = prefixOfRankFiles(Named) +
                           std::to_string(*Place.Rank) + "." + Place.Host +
                           "." + std::to_string(getpid());
  // Pids come round again, and containers may all have the same one.
  fs::path Own = Stem + Ending.str();
  for (unsigned Attempt = 2; !createNewFile(Own); ++Attempt)
    Own = Stem + "-" + std::to_string(Attempt) + Ending.str();
  return Own;
}

bool isMeantForThisRank(const fs::path &Named, const Placement &Place) {
  return jobRank().size == 1 ||
         llvm::Regex("(^|[^0-9])0*" + std::to_string(Place.Rank.value_or(0)) +
                     "[^0-9]")
             .match(Named.filename().native());
}

bool isSharedWithOtherRanks(const fs::path &Named, const Placement &Place) {
  if (!Place.Rank || jobRank().size == 1 || isStream(Named))
    return false;
  const fs::path Prefix = fs::absolute(prefixOfRankFiles(Named));
  std::error_code Ignored;
  for (const fs::path &File :
       fs::directory_iterator(Prefix.parent_path(), Ignored)) {
    llvm::StringRef Rest = File.native();
    if (unsigned Rank = 0; Rest.consume_front(Prefix.native()) &&
                           isRankFile(File) && !Rest.consumeInteger(10, Rank) &&
                           Rank != *Place.Rank)
      return true;
  }
  return false;
}

bool isRankFile(const fs::path &Path) {
  return llvm::Regex(R"(\.rank[0-9]+\..*\.[0-9]+(-[0-9]+)?\.)")
      .match(Path.filename().native());
}

} // namespace amdgpu_asan
