// Reads the record that the runtime writes for each finding of its own.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "record.h"

#include <llvm/Support/JSON.h>

using llvm::StringRef;
using llvm::json::Object;

namespace amdgpu_asan {

static std::string text(const Object &Fields, StringRef Key) {
  return Fields.getString(Key).value_or("").str();
}

static std::uint64_t addressIn(StringRef Text) {
  std::uint64_t Value = 0;
  Text.getAsInteger(0, Value);
  return Value;
}

template <typename Visitor>
static void forEachObject(const Object &Fields, StringRef Key, Visitor Visit) {
  if (const llvm::json::Array *Elements = Fields.getArray(Key))
    for (const llvm::json::Value &Element : *Elements)
      if (const Object *Each = Element.getAsObject())
        Visit(*Each);
}

static Stack stackIn(const Object &Fields, StringRef Key) {
  Stack Frames;
  forEachObject(Fields, Key, [&](const Object &Each) {
    Frames.push_back(
        {text(Each, "pc"), text(Each, "function"), text(Each, "file"),
         static_cast<unsigned>(Each.getInteger("line").value_or(0)),
         static_cast<unsigned>(Each.getInteger("column").value_or(0)),
         text(Each, "module"), text(Each, "module_offset")});
  });
  return Frames;
}

static Block blockOf(const Object &Fields, StringRef Address) {
  const std::string Begin = text(Fields, "begin");
  return {Begin,
          static_cast<std::uint64_t>(Fields.getInteger("size").value_or(0)),
          static_cast<std::int64_t>(addressIn(Address) - addressIn(Begin)),
          text(Fields, "variable"),
          stackIn(Fields, "allocated_by"),
          stackIn(Fields, "freed_by")};
}

static std::optional<Access> accessIn(const Object &Fields) {
  const Object *Found = Fields.getObject("access");
  if (!Found)
    return std::nullopt;
  return Access{text(*Found, "type") == "write", Found->getInteger("size")};
}

static Conflict conflictOf(const Object &Fields) {
  Conflict Result{accessIn(Fields), {}, stackIn(Fields, "frames")};
  if (const llvm::json::Array *Ids = Fields.getArray("work_item"))
    for (const llvm::json::Value &Id : *Ids)
      Result.WorkItem.push_back(Id.getAsInteger().value_or(0));
  return Result;
}

std::optional<Finding> parseRecord(StringRef Json) {
  // Names and paths are bytes, and JSON is Unicode.
  const auto Parsed = llvm::expectedToOptional(llvm::json::parse(
      llvm::json::isUTF8(Json) ? Json.str() : llvm::json::fixUTF8(Json)));
  const Object *Fields = Parsed ? Parsed->getAsObject() : nullptr;
  if (!Fields)
    return std::nullopt;
  Finding Result;
  Result.Kind = text(*Fields, "kind");
  Result.Address = text(*Fields, "address");
  Result.Device = Fields->getInteger("device");
  Result.Kernel = text(*Fields, "kernel");
  Result.FreedIn = text(*Fields, "freed_in");
  Result.UsedIn = text(*Fields, "used_in");
  Result.Frames = stackIn(*Fields, "frames");
  Result.Accessed = accessIn(*Fields);
  if (const Object *Other = Fields->getObject("conflict"))
    Result.Other = conflictOf(*Other);
  if (const Object *Region = Fields->getObject("block"))
    Result.Region = blockOf(*Region, Result.Address);
  if (const Object *Range = Fields->getObject("unwritten"))
    Result.Unwritten = {Range->getInteger("offset").value_or(0),
                        Range->getInteger("size").value_or(0)};
  if (const Object *Pending = Fields->getObject("copy"))
    Result.Pending = {
        text(*Pending, "side"), text(*Pending, "begin"),
        static_cast<std::uint64_t>(Pending->getInteger("size").value_or(0)),
        stackIn(*Pending, "frames")};
  forEachObject(*Fields, "launches", [&](const Object &Each) {
    Result.Launches.push_back({text(Each, "kernel"), stackIn(Each, "frames")});
  });
  return Result;
}

} // namespace amdgpu_asan
