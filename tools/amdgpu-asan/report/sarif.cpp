// SARIF 2.1.0, which code-scanning services and editors read.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "config.h"
#include "formats.h"
#include "frame.h"
#include "sentence.h"

#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include <llvm/ADT/StringExtras.h>

namespace fs = std::filesystem;
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::OStream;
using llvm::json::Value;

namespace amdgpu_asan {

static Object message(const std::string &Text) {
  return Object{{"text", jsonText(Text)}};
}

static std::string percentEncoded(const std::string &Path) {
  std::string Uri;
  for (const char Byte : Path)
    if (llvm::isAlnum(Byte) || llvm::StringRef("/-._~").contains(Byte))
      Uri += Byte;
    else
      Uri += '%' + llvm::toHex(llvm::StringRef(&Byte, 1));
  return Uri;
}

/// Empty for a file that lies elsewhere.
static fs::path pathBelow(const fs::path &Root, const fs::path &Path) {
  fs::path Relative = Path.lexically_normal().lexically_relative(Root);
  return Relative.empty() || *Relative.begin() == ".." ? fs::path() : Relative;
}

static Object artifactOf(const std::string &File, const fs::path &Root) {
  const fs::path Path = fs::path(File).lexically_normal();
  const fs::path Relative = Path.is_absolute() ? pathBelow(Root, Path) : Path;
  if (Relative.empty())
    return Object{{"uri", "file://" + percentEncoded(Path)}};
  return Object{{"uri", percentEncoded(Relative)}, {"uriBaseId", SourceRoot}};
}

static Object locationOf(const Frame &Place, const fs::path &Root) {
  Object Location;
  if (!Place.File.empty()) {
    Object Physical{{"artifactLocation", artifactOf(Place.File, Root)}};
    Object Region{{"startLine", Place.Line}};
    if (Place.Column)
      Region["startColumn"] = Place.Column;
    if (Place.Line)
      Physical["region"] = std::move(Region);
    Location["physicalLocation"] = std::move(Physical);
  }
  if (!Place.Function.empty())
    Location["logicalLocations"] =
        Array{Object{{"fullyQualifiedName", jsonText(Place.Function)}}};
  return Location;
}

static Value frameOf(const Frame &Place, const fs::path &Root) {
  Object Result{{"location", locationOf(Place, Root)}};
  if (!Place.Module.empty())
    Result["module"] = jsonText(Place.Module);
  return Result;
}

using TitledStacks = std::vector<std::pair<std::string, const Stack *>>;

/// Those that say most about the cause come first.
static TitledStacks stacksOf(const Finding &Error) {
  TitledStacks Stacks;
  for (const Launch &Each : Error.Launches)
    Stacks.emplace_back("launch of " +
                            (Each.Kernel.empty() ? "a graph" : Each.Kernel),
                        &Each.Frames);
  if (Error.Pending)
    Stacks.emplace_back("copy queued here", &Error.Pending->Frames);
  if (Error.Message.ends_with("canary") || Error.Message.ends_with("checksum"))
    Stacks.emplace_back("found here", &Error.Frames);
  else
    Stacks.emplace(Stacks.begin(), Error.Kind, &Error.Frames);
  if (Error.Other)
    Stacks.emplace_back(Error.Other->Accessed ? "previous access"
                                              : "skipped barrier",
                        &Error.Other->Frames);
  if (Error.Region) {
    Stacks.emplace_back("freed here", &Error.Region->Free);
    Stacks.emplace_back("allocated here", &Error.Region->Allocation);
  }
  std::erase_if(Stacks, [](const auto &Each) { return Each.second->empty(); });
  return Stacks;
}

static const Frame *frameToBlame(const TitledStacks &Stacks) {
  for (const auto &[Title, Frames] : Stacks)
    for (const Frame &Place : *Frames)
      if (isInUsersSource(Place))
        return &Place;
  // Paths may have been made relative, or there is no debug information.
  for (const auto &[Title, Frames] : Stacks)
    for (const Frame &Place : *Frames)
      if (Place.Line && !Place.File.starts_with('/'))
        return &Place;
  return Stacks.empty() ? nullptr : &Stacks.front().second->front();
}

/// A merge may be made in another folder than the runs, and on another machine.
static fs::path sourceRootOf(const RunRecord &Run) {
  std::set<fs::path> Directories;
  for (const Invocation &Each : Run.Runs)
    if (!Each.Directory.empty())
      Directories.insert(Each.Directory);
  for (const Finding &Error : Run.Errors)
    if (const Frame *Place = frameToBlame(stacksOf(Error)))
      for (fs::path Folder = fs::path(Place->File).lexically_normal();
           Folder.has_relative_path();)
        if (Folder = Folder.parent_path(); Directories.contains(Folder))
          return Folder;
  return fs::current_path();
}

static Value resultOf(const Finding &Error, const fs::path &Root) {
  const auto FrameOf = [&](const Frame &Place) { return frameOf(Place, Root); };
  const TitledStacks Stacks = stacksOf(Error);
  Array Locations;
  if (const Frame *Place = frameToBlame(Stacks))
    Locations.push_back(locationOf(*Place, Root));
  return Object{
      {"ruleId", jsonText(Error.Kind)},
      {"level", "error"},
      {"message", message(sentenceAbout(Error))},
      {"locations", std::move(Locations)},
      {"stacks", jsonArray(Stacks,
                           [&](const auto &Each) {
                             return Object{
                                 {"message", message(Each.first)},
                                 {"frames", jsonArray(*Each.second, FrameOf)}};
                           })},
      {"properties", findingAsJson(Error)}};
}

static Value notificationOf(const Warning &Each) {
  return Object{{"level", "warning"},
                {"message", message(Each.Message)},
                {"properties", warningAsJson(Each)}};
}

static void printInvocation(const Invocation &All,
                            const std::vector<Warning> &Warnings,
                            OStream &Json) {
  Json.object([&] {
    printArray(Json, "arguments", All.Command, jsonText);
    Json.attribute("executionSuccessful", All.End.has_value());
    if (All.End && All.End->Signal)
      Json.attribute("exitSignalNumber", All.End->Signal);
    else if (All.End)
      Json.attribute("exitCode", All.End->Status);
    if (!All.Place.Host.empty())
      Json.attribute("machine", jsonText(All.Place.Host));
    printArray(Json, "toolExecutionNotifications", Warnings, notificationOf);
  });
}

static Value toolOf(const RunRecord &Run) {
  std::set<std::string> Kinds;
  Array Rules;
  for (const Finding &Error : Run.Errors)
    if (Kinds.insert(Error.Kind).second)
      Rules.push_back(Object{{"id", jsonText(Error.Kind)},
                             {"shortDescription", message(Error.Kind)}});
  return Object{{"driver", Object{{"name", ToolName},
                                  {"version", Version},
                                  {"rules", std::move(Rules)}}}};
}

static void printRun(const RunRecord &Run, OStream &Json) {
  const fs::path Root = sourceRootOf(Run);
  const std::string RootUri = "file://" + percentEncoded(Root / "");
  const Invocation All = Run.overall();
  Json.object([&] {
    Json.attributeArray("invocations",
                        [&] { printInvocation(All, Run.Warnings, Json); });
    Json.attribute("originalUriBaseIds",
                   Object{{SourceRoot, Object{{"uri", RootUri}}}});
    Json.attributeObject("properties", [&] {
      Json.attribute("format_version", FormatVersion);
      Json.attribute("kernels", kernelsAsJson(All.Kernels));
      printArray(Json, "runs", Run.Runs, invocationAsJson);
      printArray(Json, "unmet_requirements", All.UnmetRequirements, jsonText);
    });
    printArray(Json, "results", Run.Errors,
               [&](const Finding &Error) { return resultOf(Error, Root); });
    Json.attribute("tool", toolOf(Run));
  });
}

void printSarif(const RunRecord &Run, OStream &Json) {
  Json.object([&] {
    Json.attributeArray("runs", [&] { printRun(Run, Json); });
    Json.attribute("version", "2.1.0");
  });
}

} // namespace amdgpu_asan
