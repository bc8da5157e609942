// Two findings are the same if they are of one kind and have the same places in
// the program. Addresses, sizes and devices differ from rank to rank.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "merger.h"

#include "frame.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using llvm::StringRef;

namespace amdgpu_asan {

/// Leaves out the numbers of addresses, devices and processes.
static std::string steadyPartOf(StringRef Text) {
  std::string Steady;
  while (!Text.empty()) {
    Steady += Text.front();
    Text = Text.drop_front();
    if (Steady.ends_with("0x"))
      Text = Text.drop_while(llvm::isHexDigit);
    else if (Steady.ends_with("device ") || Steady.ends_with("=="))
      Text = Text.drop_while(llvm::isDigit);
  }
  return Steady;
}

static std::string identityOf(const Frame &Place) {
  if (Place.Line)
    return Place.File + ':' + std::to_string(Place.Line) + ':' +
           std::to_string(Place.Column);
  if (!Place.ModuleOffset.empty())
    return (Place.Function.empty()
                ? llvm::sys::path::filename(Place.Module).str()
                : Place.Function) +
           '+' + Place.ModuleOffset;
  // Wherever code is loaded, it keeps its place within a page.
  constexpr std::size_t DigitsInPage = 3;
  return Place.Function + '@' +
         StringRef(Place.Pc).take_back(DigitsInPage).str();
}

/// The sanitizer's frames change with its version. Beyond the first frame in
/// the user's source, those of libraries only tell how the user's code was
/// reached, and ranks take different paths through MPI.
static std::string identityOf(const Stack &Frames) {
  std::string Identity;
  bool ReachedUser = false;
  for (const Frame &Place : Frames) {
    const bool IsUsers = isInUsersSource(Place);
    ReachedUser |= IsUsers;
    if (IsUsers || (!ReachedUser && !isInSanitizersSource(Place)))
      Identity += identityOf(Place) + '\n';
  }
  return Identity + '\n';
}

/// A report may list several launches as suspects. Ranks differ in how often
/// they have made each, and in what order.
static std::string identityOf(const std::vector<Launch> &Launches) {
  std::set<std::string> Distinct;
  for (const Launch &Each : Launches)
    Distinct.insert("launch " + Each.Kernel + '\n' + identityOf(Each.Frames));
  return llvm::join(Distinct, "");
}

static std::string identityOf(const Finding &Error) {
  std::string Identity = Error.Kind + '\n' + identityOf(Error.Frames);
  // A canary knows its block for certain, but not the kernel.
  if (!StringRef(Error.Message).contains("found by a canary"))
    Identity += Error.Kernel + '\n' + identityOf(Error.Launches);
  if (Error.Accessed)
    Identity += Error.Accessed->IsWrite ? "write\n" : "read\n";
  if (Error.Region)
    Identity += "block " + Error.Region->Variable + '\n' +
                identityOf(Error.Region->Allocation) +
                identityOf(Error.Region->Free);
  if (Error.Other)
    Identity += "conflict\n" + identityOf(Error.Other->Frames);
  if (Error.Pending)
    Identity += Error.Pending->Side + '\n' + identityOf(Error.Pending->Frames);
  // The first word of a leak says whether it is direct.
  if (Error.Leaked)
    Identity += StringRef(Error.Message).split(' ').first;
  else if (Error.Frames.empty())
    Identity += steadyPartOf(Error.Message);
  return Identity;
}

/// The details that are kept are those of the lowest rank with a whole report.
static bool goesFirst(const Finding &One, const Finding &Other) {
  return std::tie(Other.Complete, One.Source) <
         std::tie(One.Complete, Other.Source);
}

static bool goesFirst(const Warning &One, const Warning &Other) {
  return One.Source < Other.Source;
}

template <typename Item>
void Merger::Distinct<Item>::add(std::string Identity, Item &New) {
  const auto [Found, IsNew] = Known.try_emplace(std::move(Identity));
  auto &[Kept, Arrival] = Found->second;
  if (IsNew || goesFirst(New, Kept)) {
    std::swap(Kept, New);
    Arrival = Arrivals++;
  }
  if (IsNew)
    return;
  if (Kept.AlsoIn.size() < New.AlsoIn.size())
    Kept.AlsoIn.swap(New.AlsoIn);
  Kept.AlsoIn.merge(New.AlsoIn);
  Kept.AlsoIn.insert(New.Source);
  Kept.AlsoIn.erase(Kept.Source);
}

void Merger::add(RunRecord More) {
  for (Invocation &Run : More.Runs)
    // An earlier merge may have read the file while the program still ran.
    if (Invocation &Kept = Runs[{Run.Place, Run.Id}]; !Kept.End)
      Kept = std::move(Run);
  for (Finding &Error : More.Errors)
    Errors.add(identityOf(Error), Error);
  for (Warning &Each : More.Warnings)
    Warnings.add(steadyPartOf(Each.Message), Each);
}

template <typename Item>
std::vector<Item> Merger::Distinct<Item>::takeInOrder() {
  std::vector<Entry *> Entries;
  Entries.reserve(Known.size());
  for (auto &[Identity, Each] : Known)
    Entries.push_back(&Each);
  std::ranges::sort(Entries, {}, [](const Entry *Each) {
    return std::tie(Each->Kept.Source, Each->Arrival);
  });
  std::vector<Item> Items;
  Items.reserve(Entries.size());
  for (Entry *Each : Entries)
    Items.push_back(std::move(Each->Kept));
  return Items;
}

RunRecord Merger::finish() && {
  RunRecord Merged{{}, Errors.takeInOrder(), Warnings.takeInOrder()};
  for (auto &[Key, Run] : Runs)
    Merged.Runs.push_back(std::move(Run));
  return Merged;
}

} // namespace amdgpu_asan
