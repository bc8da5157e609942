// Our own format. Every key is always there, and is null if nothing is known.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "config.h"
#include "formats.h"

using llvm::json::Object;
using llvm::json::Value;

namespace amdgpu_asan {

/// Goes up when a key is removed or changes its meaning.
constexpr int FormatVersion = 1;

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

Value blockAsJson(const Finding &Error) {
  if (!Error.Region)
    return nullptr;
  return Object{{"begin", Error.Region->Begin},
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

Value kernelsAsJson(const LaunchTally &Kernels) {
  return Object{
      {"launched", Kernels.launched()},   {"checked", Kernels.checked()},
      {"unchecked", Kernels.unchecked()}, {"suppressed", Kernels.suppressed()},
      {"failed", Kernels.failed()},       {"complete", Kernels.isComplete()}};
}

Value unwrittenAsJson(const Finding &Error) {
  if (!Error.Unwritten)
    return nullptr;
  return Object{{"offset", Error.Unwritten->Offset},
                {"size", Error.Unwritten->Size}};
}

Value copyAsJson(const Finding &Error) {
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

static Value findingAsJson(const Finding &Error) {
  Object Result{{"kind", jsonText(Error.Kind)},
                {"message", jsonText(Error.Message)},
                {"pid", Error.Source.Pid},
                {"program", jsonText(Error.Source.Program)},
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
                {"copy", copyAsJson(Error)},
                {"leak", nullptr},
                {"complete", Error.Complete},
                {"text", jsonText(Error.Text)}};
  if (Error.Leaked)
    Result["leak"] = Object{{"bytes", Error.Leaked->Bytes},
                            {"allocations", Error.Leaked->Allocations}};
  return Result;
}

static Value warningAsJson(const Warning &Each) {
  return Object{{"message", jsonText(Each.Message)},
                {"pid", Each.Source.Pid},
                {"program", jsonText(Each.Source.Program)}};
}

void printJson(const RunRecord &Run, llvm::json::OStream &Json) {
  Json.object([&] {
    printArray(Json, "command", Run.Command, jsonText);
    Json.attribute("exit_status",
                   Run.End.Signal ? Value(nullptr) : Value(Run.End.Status));
    Json.attribute("format_version", FormatVersion);
    Json.attribute("kernels", kernelsAsJson(Run.Found.Kernels));
    printArray(Json, "reports", Run.Found.Errors, findingAsJson);
    Json.attribute("signal", numberOrNull(Run.End.Signal));
    Json.attribute("tool",
                   Object{{"name", "amdgpu-asan"}, {"version", Version}});
    printArray(Json, "unmet_requirements", Run.UnmetRequirements, jsonText);
    printArray(Json, "warnings", Run.Found.Warnings, warningAsJson);
  });
}

} // namespace amdgpu_asan
