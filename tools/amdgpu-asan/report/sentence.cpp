// The words are those of ASan's reports.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "sentence.h"

#include "formats.h"

#include <vector>

#include <llvm/ADT/StringExtras.h>

namespace amdgpu_asan {

static std::string describe(const Access &Accessed) {
  return (Accessed.IsWrite ? "WRITE" : "READ") +
         (Accessed.Size ? " of size " + std::to_string(*Accessed.Size) : "");
}

static std::string describe(const Block &Region) {
  const auto Offset = static_cast<std::uint64_t>(Region.Offset);
  std::string Text;
  if (Region.Offset < 0)
    Text = std::to_string(-Offset) + " bytes before ";
  else if (Offset >= Region.Size)
    Text = std::to_string(Offset - Region.Size) + " bytes after ";
  else
    Text = std::to_string(Offset) + " bytes inside of ";
  return Text + std::to_string(Region.Size) + "-byte " +
         (Region.Variable.empty() ? "region"
                                  : "variable '" + Region.Variable + "'");
}

/// Such as "0-3, 6". A long list is cut short.
static std::string listOf(const std::vector<unsigned> &Ranks) {
  constexpr std::size_t MostRanges = 8;
  std::vector<std::string> Ranges;
  for (std::size_t First = 0, Last = 0; First != Ranks.size(); First = ++Last) {
    if (Ranges.size() == MostRanges)
      return llvm::join(Ranges, ", ") + " and " +
             std::to_string(Ranks.size() - First) + " more";
    while (Last + 1 != Ranks.size() && Ranks[Last + 1] == Ranks[Last] + 1)
      ++Last;
    Ranges.push_back(std::to_string(Ranks[First]) +
                     (Last == First ? "" : "-" + std::to_string(Ranks[Last])));
  }
  return llvm::join(Ranges, ", ");
}

std::string sentenceAbout(const Finding &Error) {
  std::string Text = Error.Message;
  if (Error.Accessed)
    Text += ": " + describe(*Error.Accessed);
  if (Error.Region)
    Text += (Error.Accessed ? ", " : ": ") + describe(*Error.Region);
  const std::vector<unsigned> Ranks = ranksOf(Error.Source, Error.AlsoIn);
  if (Ranks.size() > 1)
    Text += " (ranks " + listOf(Ranks) + ")";
  else if (Error.AlsoIn.empty() && !Ranks.empty())
    Text +=
        " (rank " + listOf(Ranks) + " on host " + Error.Source.Place.Host + ")";
  else if (!Ranks.empty())
    Text += " (rank " + listOf(Ranks) + ")";
  return Text;
}

} // namespace amdgpu_asan
