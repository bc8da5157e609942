// SARIF 2.1.0, which code-scanning services and editors read.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "config.h"
#include "formats.h"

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

/// Stands for the working directory, which in CI is the repository.
constexpr const char *SourceRoot = "SRCROOT";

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

static Object artifactOf(const std::string &File) {
  const fs::path Path = fs::path(File).lexically_normal();
  const fs::path Relative =
      Path.is_absolute() ? Path.lexically_relative(fs::current_path()) : Path;
  if (Path.is_absolute() && (Relative.empty() || *Relative.begin() == ".."))
    return Object{{"uri", "file://" + percentEncoded(Path)}};
  return Object{{"uri", percentEncoded(Relative)}, {"uriBaseId", SourceRoot}};
}

static Object locationOf(const Frame &Place) {
  Object Location;
  if (!Place.File.empty()) {
    Object Physical{{"artifactLocation", artifactOf(Place.File)}};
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

static Value frameOf(const Frame &Place) {
  Object Result{{"location", locationOf(Place)}};
  if (!Place.Module.empty())
    Result["module"] = jsonText(Place.Module);
  return Result;
}

/// Neither the sanitizer's, nor the system's, nor ROCm's.
static bool isInUsersSource(const Frame &Place) {
  const std::string Normal = fs::path(Place.File).lexically_normal();
  const llvm::StringRef File = Normal;
  return Place.Line && File.starts_with("/") &&
         !File.starts_with("/usr/include/") && !File.starts_with("/usr/lib/") &&
         !File.starts_with("/opt/rocm") && !File.contains("/compiler-rt/") &&
         !File.contains("/lib/asan");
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

static Value resultOf(const Finding &Error) {
  const TitledStacks Stacks = stacksOf(Error);
  Array Locations;
  if (const Frame *Place = frameToBlame(Stacks))
    Locations.push_back(locationOf(*Place));
  return Object{
      {"ruleId", jsonText(Error.Kind)},
      {"level", "error"},
      {"message", message(Error.Message)},
      {"locations", std::move(Locations)},
      {"stacks", jsonArray(Stacks,
                           [](const auto &Each) {
                             return Object{
                                 {"message", message(Each.first)},
                                 {"frames", jsonArray(*Each.second, frameOf)}};
                           })},
      {"properties",
       Object{{"pid", Error.Source.Pid},
              {"program", jsonText(Error.Source.Program)},
              {"device", Error.Device},
              {"kernel", Error.Kernel.empty() ? Value(nullptr)
                                              : Value(jsonText(Error.Kernel))},
              {"block", blockAsJson(Error)},
              {"unwritten", unwrittenAsJson(Error)},
              {"copy", copyAsJson(Error)},
              {"complete", Error.Complete},
              {"text", jsonText(Error.Text)}}}};
}

static Value notificationOf(const Warning &Each) {
  return Object{{"level", "warning"}, {"message", message(Each.Message)}};
}

static void printInvocation(const RunRecord &Run, OStream &Json) {
  Json.object([&] {
    printArray(Json, "arguments", Run.Command, jsonText);
    Json.attribute("executionSuccessful", true);
    if (Run.End.Signal)
      Json.attribute("exitSignalNumber", Run.End.Signal);
    else
      Json.attribute("exitCode", Run.End.Status);
    printArray(Json, "toolExecutionNotifications", Run.Found.Warnings,
               notificationOf);
  });
}

static Value toolOf(const RunRecord &Run) {
  std::set<std::string> Kinds;
  Array Rules;
  for (const Finding &Error : Run.Found.Errors)
    if (Kinds.insert(Error.Kind).second)
      Rules.push_back(Object{{"id", jsonText(Error.Kind)},
                             {"shortDescription", message(Error.Kind)}});
  return Object{{"driver", Object{{"name", "amdgpu-asan"},
                                  {"version", Version},
                                  {"rules", std::move(Rules)}}}};
}

static void printRun(const RunRecord &Run, OStream &Json) {
  const std::string Root = "file://" + percentEncoded(fs::current_path() / "");
  Json.object([&] {
    Json.attributeArray("invocations", [&] { printInvocation(Run, Json); });
    Json.attribute("originalUriBaseIds",
                   Object{{SourceRoot, Object{{"uri", Root}}}});
    Json.attribute("properties",
                   Object{{"kernels", kernelsAsJson(Run.Found.Kernels)},
                          {"unmet_requirements",
                           jsonArray(Run.UnmetRequirements, jsonText)}});
    printArray(Json, "results", Run.Found.Errors, resultOf);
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
