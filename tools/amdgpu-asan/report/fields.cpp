// An error names its place as in reports[2].frames[0].line.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "fields.h"

#include <utility>

using llvm::StringRef;
using llvm::json::Value;

namespace amdgpu_asan {

/// LLVM's parser recurses without a limit.
static void checkDepth(StringRef Text) {
  constexpr int MaxDepth = 200;
  int Depth = 0;
  bool InString = false;
  for (std::size_t At = 0; At < Text.size(); ++At) {
    const char Byte = Text[At];
    if (Byte == '"')
      InString = !InString;
    else if (InString)
      At += Byte == '\\';
    else if (Byte == ']' || Byte == '}')
      --Depth;
    else if ((Byte == '[' || Byte == '{') && ++Depth > MaxDepth)
      throw FormatError("it is nested more deeply than any report");
  }
}

Value parseJson(StringRef Text) {
  checkDepth(Text);
  llvm::Expected<Value> Parsed =
      llvm::json::isUTF8(Text) ? llvm::json::parse(Text)
                               : llvm::json::parse(llvm::json::fixUTF8(Text));
  if (!Parsed)
    throw FormatError("it is cut short or is not JSON: " +
                      llvm::toString(Parsed.takeError()));
  return std::move(*Parsed);
}

Fields::Fields(const Value &Contents, const Fields *Parent, StringRef Key,
               std::optional<std::size_t> Index)
    : Members(Contents.getAsObject()), Parent(Parent), OwnKey(Key),
      Index(Index) {
  if (!Members)
    throw FormatError((Parent ? path() : "it") + " is not a JSON object");
}

std::string Fields::path() const {
  if (!Parent)
    return "";
  return (Parent->Parent ? Parent->path() + "." : "") + OwnKey.str() +
         (Index ? "[" + std::to_string(*Index) + "]" : "");
}

void Fields::fail(StringRef Key, const char *Fault) const {
  throw FormatError((Parent ? path() + "." : "") + Key.str() + " " + Fault);
}

const Value *Fields::find(StringRef Key) const {
  const Value *Found = Members->get(Key);
  return Found && Found->kind() != Value::Null ? Found : nullptr;
}

void Fields::require(StringRef Key) const {
  if (!has(Key))
    fail(Key, "is missing");
}

std::string Fields::textOf(const Value &Each, StringRef Key) const {
  if (const auto Text = Each.getAsString())
    return Text->str();
  fail(Key, "has something else in place of a string");
}

std::int64_t Fields::numberOf(const Value &Each, StringRef Key) const {
  if (const auto Number = Each.getAsInteger())
    return *Number;
  if (const auto Number = Each.getAsUINT64())
    return static_cast<std::int64_t>(*Number);
  fail(Key, "has something else in place of a whole number");
}

std::string Fields::text(StringRef Key) const {
  const Value *Found = find(Key);
  return Found ? textOf(*Found, Key) : "";
}

bool Fields::flag(StringRef Key) const {
  const Value *Found = find(Key);
  if (const auto Flag = Found ? Found->getAsBoolean() : false)
    return *Flag;
  fail(Key, "is neither true nor false");
}

std::optional<std::int64_t> Fields::number(StringRef Key) const {
  const Value *Found = find(Key);
  return Found ? std::optional(numberOf(*Found, Key)) : std::nullopt;
}

std::optional<unsigned> Fields::smallNumber(StringRef Key) const {
  const std::optional<std::int64_t> Number = number(Key);
  if (Number && !std::in_range<unsigned>(*Number))
    fail(Key, "is negative or too large");
  return Number;
}

const llvm::json::Array &Fields::array(StringRef Key) const {
  static const llvm::json::Array Empty;
  const Value *Found = find(Key);
  if (const llvm::json::Array *Elements = Found ? Found->getAsArray() : &Empty)
    return *Elements;
  fail(Key, "is not a list");
}

std::vector<std::string> Fields::texts(StringRef Key) const {
  std::vector<std::string> Texts;
  for (const Value &Element : array(Key))
    Texts.push_back(textOf(Element, Key));
  return Texts;
}

std::vector<std::int64_t> Fields::numbers(StringRef Key) const {
  std::vector<std::int64_t> Numbers;
  for (const Value &Element : array(Key))
    Numbers.push_back(numberOf(Element, Key));
  return Numbers;
}

Fields Fields::object(StringRef Key) const {
  static const Value Empty = llvm::json::Object();
  const Value *Found = find(Key);
  return {Found ? *Found : Empty, this, Key, std::nullopt};
}

} // namespace amdgpu_asan
