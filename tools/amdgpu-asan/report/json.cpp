// Our own format. Every key is always there, and is null if nothing is known.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "config.h"
#include "formats.h"

using llvm::json::Object;
using llvm::json::Value;

namespace amdgpu_asan {

static Value textOrNull(const std::string &Text) {
  return Text.empty() ? Value(nullptr) : Value(jsonText(Text));
}

static Value numberOrNull(unsigned Number) {
  return Number ? Value(Number) : Value(nullptr);
}

static Value stackAsJson(const Stack &Frames) {
  return jsonArray(Frames, [](const Frame &Each) {
    return Object{{"pc", textOrNull(Each.Pc)},
                  {"function", textOrNull(Each.Function)},
                  {"file", textOrNull(Each.File)},
                  {"line", numberOrNull(Each.Line)},
                  {"column", numberOrNull(Each.Column)},
                  {"module", textOrNull(Each.Module)},
                  {"module_offset", textOrNull(Each.ModuleOffset)}};
  });
}

static Value blockAsJson(const Finding &Error) {
  if (!Error.Region)
    return nullptr;
  return Object{{"begin", jsonText(Error.Region->Begin)},
                {"size", Error.Region->Size},
                {"offset", Error.Region->Offset},
                {"variable", textOrNull(Error.Region->Variable)},
                {"allocated_by", stackAsJson(Error.Region->Allocation)},
                {"freed_by", stackAsJson(Error.Region->Free)}};
}

static Value accessAsJson(const std::optional<Access> &Accessed) {
  if (!Accessed)
    return nullptr;
  return Object{{"type", Accessed->IsWrite ? "write" : "read"},
                {"size", Accessed->Size}};
}

static Value conflictAsJson(const std::optional<Conflict> &Other) {
  if (!Other)
    return nullptr;
  return Object{{"access", accessAsJson(Other->Accessed)},
                {"work_item", Other->WorkItem},
                {"frames", stackAsJson(Other->Frames)}};
}

Value kernelsAsJson(const KernelCounts &Kernels) {
  return Object{{"launched", Kernels.Checked + Kernels.Unchecked},
                {"checked", Kernels.Checked},
                {"unchecked", Kernels.Unchecked},
                {"suppressed", Kernels.Suppressed},
                {"failed", Kernels.Failed},
                {"complete", Kernels.IsComplete}};
}

static Value unwrittenAsJson(const Finding &Error) {
  if (!Error.Unwritten)
    return nullptr;
  return Object{{"offset", Error.Unwritten->Offset},
                {"size", Error.Unwritten->Size}};
}

static Value copyAsJson(const Finding &Error) {
  if (!Error.Pending)
    return nullptr;
  return Object{{"side", Error.Pending->Side},
                {"begin", Error.Pending->Begin},
                {"size", Error.Pending->Size},
                {"frames", stackAsJson(Error.Pending->Frames)}};
}

static Value launchAsJson(const Launch &Each) {
  return Object{{"kernel", textOrNull(Each.Kernel)},
                {"frames", stackAsJson(Each.Frames)}};
}

static Value shapeAsJson(const std::optional<LaunchShape> &Shape) {
  if (!Shape)
    return nullptr;
  return Object{{"number", Shape->Number},
                {"grid", Shape->GridSize},
                {"block", Shape->BlockSize},
                {"dynamic_shared_bytes", Shape->DynamicSharedBytes}};
}

static Value pointeeAsJson(const std::optional<Pointee> &Target) {
  if (!Target)
    return nullptr;
  return Object{{"begin", textOrNull(Target->Begin)},
                {"size", Target->Size},
                {"offset", Target->Offset},
                {"freed", Target->IsFreed},
                {"variable", textOrNull(Target->Variable)}};
}

static Value innerPointerAsJson(const InnerPointer &Each) {
  return Object{{"offset", Each.Offset},
                {"value", textOrNull(Each.Value)},
                {"block", pointeeAsJson(Each.Target)}};
}

static Value argumentAsJson(const KernelArgument &Each) {
  return Object{{"name", textOrNull(Each.Name)},
                {"type", textOrNull(Each.Type)},
                {"size", Each.Size},
                {"value", textOrNull(Each.Value)},
                {"block", pointeeAsJson(Each.Target)},
                {"pointers", jsonArray(Each.Pointers, innerPointerAsJson)}};
}

static Object processAsJson(const Process &Each) {
  return Object{{"rank", Each.Place.Rank},
                {"host", textOrNull(Each.Place.Host)},
                {"pid", Each.Pid},
                {"program", jsonText(Each.Program)}};
}

std::vector<unsigned> ranksOf(const Process &Source,
                              const std::set<Process> &AlsoIn) {
  std::set<unsigned> Ranks;
  if (Source.Place.Rank)
    Ranks.insert(*Source.Place.Rank);
  for (const Process &Each : AlsoIn)
    if (Each.Place.Rank)
      Ranks.insert(*Each.Place.Rank);
  return {Ranks.begin(), Ranks.end()};
}

static Object withProcesses(Object Result, const Process &Source,
                            std::set<Process> All) {
  for (auto &[Key, Each] : processAsJson(Source))
    Result[Key] = std::move(Each);
  Result["ranks"] = ranksOf(Source, All);
  All.insert(Source);
  llvm::json::Array Processes;
  for (const Process &Each : All)
    Processes.push_back(processAsJson(Each));
  Result["processes"] = std::move(Processes);
  return Result;
}

Object findingAsJson(const Finding &Error) {
  Object Result{{"kind", jsonText(Error.Kind)},
                {"message", jsonText(Error.Message)},
                {"address", textOrNull(Error.Address)},
                {"device", Error.Device},
                {"kernel", textOrNull(Error.Kernel)},
                {"access", accessAsJson(Error.Accessed)},
                {"conflict", conflictAsJson(Error.Other)},
                {"frames", stackAsJson(Error.Frames)},
                {"block", blockAsJson(Error)},
                {"unwritten", unwrittenAsJson(Error)},
                {"freed_in", textOrNull(Error.FreedIn)},
                {"used_in", textOrNull(Error.UsedIn)},
                {"launches", jsonArray(Error.Launches, launchAsJson)},
                {"launch", shapeAsJson(Error.Shape)},
                {"arguments", jsonArray(Error.KernelArguments, argumentAsJson)},
                {"copy", copyAsJson(Error)},
                {"leak", nullptr},
                {"complete", Error.Complete},
                {"text", jsonText(Error.Text)}};
  if (Error.Leaked)
    Result["leak"] = Object{{"bytes", Error.Leaked->Bytes},
                            {"allocations", Error.Leaked->Allocations}};
  return withProcesses(std::move(Result), Error.Source, Error.AlsoIn);
}

Object warningAsJson(const Warning &Each) {
  return withProcesses(Object{{"message", jsonText(Each.Message)}}, Each.Source,
                       Each.AlsoIn);
}

static Value statusOf(const Invocation &Run) {
  return Run.End && !Run.End->Signal ? Value(Run.End->Status) : Value(nullptr);
}

static Value signalOf(const Invocation &Run) {
  return numberOrNull(Run.End ? Run.End->Signal : 0);
}

Value invocationAsJson(const Invocation &Run) {
  return Object{
      {"id", jsonText(Run.Id)},
      {"rank", Run.Place.Rank},
      {"host", textOrNull(Run.Place.Host)},
      {"command", jsonArray(Run.Command, jsonText)},
      {"directory", textOrNull(Run.Directory)},
      {"exit_status", statusOf(Run)},
      {"signal", signalOf(Run)},
      {"kernels", kernelsAsJson(Run.Kernels)},
      {"unmet_requirements", jsonArray(Run.UnmetRequirements, jsonText)}};
}

void printJson(const RunRecord &Run, llvm::json::OStream &Json) {
  const Invocation All = Run.overall();
  Json.object([&] {
    printArray(Json, "command", All.Command, jsonText);
    Json.attribute("exit_status", statusOf(All));
    Json.attribute("format_version", FormatVersion);
    Json.attribute("host", textOrNull(All.Place.Host));
    Json.attribute("kernels", kernelsAsJson(All.Kernels));
    Json.attribute("rank", All.Place.Rank);
    printArray(Json, "reports", Run.Errors, findingAsJson);
    printArray(Json, "runs", Run.Runs, invocationAsJson);
    Json.attribute("signal", signalOf(All));
    Json.attribute("tool", Object{{"name", ToolName}, {"version", Version}});
    printArray(Json, "unmet_requirements", All.UnmetRequirements, jsonText);
    printArray(Json, "warnings", Run.Warnings, warningAsJson);
  });
}

} // namespace amdgpu_asan
