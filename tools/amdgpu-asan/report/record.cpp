// This is the reverse of json.cpp.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "record.h"

using llvm::StringRef;

namespace amdgpu_asan {

static std::uint64_t addressIn(StringRef Text) {
  std::uint64_t Value = 0;
  Text.getAsInteger(0, Value);
  return Value;
}

static std::uint64_t sizeIn(const Fields &Json, StringRef Key = "size") {
  return Json.number(Key).value_or(0);
}

static Frame frameOf(const Fields &Json) {
  return {Json.text("pc"),
          Json.text("function"),
          Json.text("file"),
          static_cast<unsigned>(Json.number("line").value_or(0)),
          static_cast<unsigned>(Json.number("column").value_or(0)),
          Json.text("module"),
          Json.text("module_offset")};
}

static Block blockOf(const Fields &Json, StringRef Address) {
  const std::string Begin = Json.text("begin");
  return {Begin,
          sizeIn(Json),
          Json.number("offset").value_or(addressIn(Address) - addressIn(Begin)),
          Json.text("variable"),
          Json.list("allocated_by", frameOf),
          Json.list("freed_by", frameOf)};
}

static Access accessOf(const Fields &Json) {
  return {Json.text("type") == "write", Json.number("size")};
}

static Conflict conflictOf(const Fields &Json) {
  return {Json.optional("access", accessOf), Json.numbers("work_item"),
          Json.list("frames", frameOf)};
}

static UnwrittenRange unwrittenOf(const Fields &Json) {
  return {Json.number("offset").value_or(0), Json.number("size").value_or(0)};
}

static Copy copyOf(const Fields &Json) {
  return {Json.text("side"), Json.text("begin"), sizeIn(Json),
          Json.list("frames", frameOf)};
}

static Launch launchOf(const Fields &Json) {
  return {Json.text("kernel"), Json.list("frames", frameOf)};
}

static LaunchShape shapeOf(const Fields &Json) {
  return {Json.number("number"), Json.numbers("grid"), Json.numbers("block"),
          Json.number("dynamic_shared_bytes")};
}

static Pointee pointeeOf(const Fields &Json) {
  return {Json.text("begin"), sizeIn(Json), Json.number("offset").value_or(0),
          Json.flag("freed"), Json.text("variable")};
}

static InnerPointer innerPointerOf(const Fields &Json) {
  return {Json.number("offset").value_or(0), Json.text("value"),
          Json.optional("block", pointeeOf)};
}

static KernelArgument argumentOf(const Fields &Json) {
  return {Json.text("name"),
          Json.text("type"),
          Json.number("size"),
          Json.text("value"),
          Json.optional("block", pointeeOf),
          Json.list("pointers", innerPointerOf)};
}

static Leak leakOf(const Fields &Json) {
  return {sizeIn(Json, "bytes"), sizeIn(Json, "allocations")};
}

Placement placementOf(const Fields &Json) {
  return {Json.smallNumber("rank"), Json.text("host")};
}

static Process processOf(const Fields &Json) {
  return {placementOf(Json), Json.smallNumber("pid").value_or(0),
          Json.text("program")};
}

/// A list of one process only repeats the keys beside it.
static std::set<Process> otherProcessesIn(const Fields &Json) {
  const std::vector<Process> All = Json.list("processes", processOf);
  if (All.size() <= 1)
    return {};
  std::set<Process> Others(All.begin(), All.end());
  Others.erase(processOf(Json));
  return Others;
}

Warning warningOf(const Fields &Json) {
  return {processOf(Json), otherProcessesIn(Json), Json.text("message")};
}

Finding findingOf(const Fields &Json) {
  Finding Result;
  Result.Source = processOf(Json);
  Result.AlsoIn = otherProcessesIn(Json);
  Result.Kind = Json.text("kind");
  Result.Message = Json.text("message");
  Result.Address = Json.text("address");
  Result.Device = Json.number("device");
  Result.Kernel = Json.text("kernel");
  Result.Accessed = Json.optional("access", accessOf);
  Result.Frames = Json.list("frames", frameOf);
  Result.Other = Json.optional("conflict", conflictOf);
  if (Json.has("block"))
    Result.Region = blockOf(Json.object("block"), Result.Address);
  Result.FreedIn = Json.text("freed_in");
  Result.UsedIn = Json.text("used_in");
  Result.Unwritten = Json.optional("unwritten", unwrittenOf);
  Result.Launches = Json.list("launches", launchOf);
  Result.Shape = Json.optional("launch", shapeOf);
  Result.KernelArguments = Json.list("arguments", argumentOf);
  Result.Pending = Json.optional("copy", copyOf);
  Result.Leaked = Json.optional("leak", leakOf);
  Result.Complete = Json.flag("complete");
  Result.Text = Json.text("text");
  return Result;
}

std::optional<Finding> parseRecord(StringRef Json) {
  try {
    const llvm::json::Value Record = parseJson(Json);
    return findingOf(Fields(Record));
  } catch (const FormatError &) {
    return std::nullopt;
  }
}

} // namespace amdgpu_asan
