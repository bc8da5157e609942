// A frame reads "#N PC [in FUNCTION] PLACE", where PLACE is
// FILE[:LINE[:COLUMN]] or (MODULE+OFFSET). Both the function and the path may
// have spaces. SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "frame.h"

#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Path.h>

using llvm::StringRef;

namespace amdgpu_asan {

/// Whether what follows a function's parameters is still part of its name.
static bool continuesName(StringRef Rest) {
  constexpr const char *Words[] = {"const ", "const::", "volatile ", "& ",
                                   "&& ",    "(.",      "[clone "};
  return llvm::any_of(Words,
                      [&](const char *Word) { return Rest.starts_with(Word); });
}

/// The position of the space between the function and the place.
static size_t findEndOfFunction(StringRef Text) {
  size_t AfterParameters = StringRef::npos;
  int Depth = 0;
  for (size_t I = 0; I != Text.size(); ++I) {
    Depth +=
        static_cast<int>(Text[I] == '(') - static_cast<int>(Text[I] == ')');
    if (Text[I] != ' ' || Depth != 0 || I == 0)
      continue;
    const StringRef Rest = Text.drop_front(I + 1);
    if ((Rest.starts_with("/") && !Rest.starts_with("/ ")) ||
        Rest.starts_with("(/") || Rest.starts_with("(<unknown"))
      return I;
    if (Text[I - 1] == ')' && Rest.contains(':') &&
        AfterParameters == StringRef::npos)
      AfterParameters = I;
  }
  // The path is relative. A C function has no parameters to go by.
  if (AfterParameters == StringRef::npos)
    return Text.ends_with(")") ? Text.rfind(" (") : Text.find(' ');
  size_t End = AfterParameters;
  while (End != StringRef::npos && continuesName(Text.drop_front(End + 1)))
    End = Text.find(' ', End + 1);
  return End;
}

static bool takeTrailingNumber(StringRef &Text, unsigned &Number) {
  const auto [Front, Back] = Text.rsplit(':');
  if (Back.getAsInteger(10, Number))
    return false;
  Text = Front;
  return true;
}

Frame parsePlace(StringRef Place) {
  Frame Result;
  if (Place.starts_with("(") && Place.ends_with(")")) {
    const auto [Module, Offset] = Place.drop_front().drop_back().rsplit("+0x");
    if (!Offset.empty()) {
      Result.Module = Module;
      Result.ModuleOffset = ("0x" + Offset).str();
    }
    return Result;
  }
  unsigned Number = 0;
  if (takeTrailingNumber(Place, Result.Line) &&
      takeTrailingNumber(Place, Number))
    Result.Column = std::exchange(Result.Line, Number);
  Result.File = Place;
  return Result;
}

std::optional<Frame> parseFrame(StringRef Line) {
  unsigned Number = 0;
  Line = Line.ltrim(' ');
  if (!Line.consume_front("#") || Line.consumeInteger(10, Number) ||
      !Line.starts_with(" 0x"))
    return std::nullopt;
  auto [Pc, Rest] = Line.drop_front().split(' ');
  StringRef Function;
  if (Rest.ends_with(")"))
    Rest = Rest.rsplit(" (BuildId: ").first;
  if (Rest.consume_front("in ")) {
    const size_t End = findEndOfFunction(Rest);
    Function = Rest.take_front(End);
    Rest = Rest.substr(End);
  }
  Frame Result = parsePlace(Rest.ltrim(' '));
  Result.Pc = Pc;
  Result.Function = Function;
  return Result;
}

bool isInSanitizersSource(const Frame &Place) {
  const StringRef File = Place.File;
  return File.contains("compiler-rt/") || File.contains("/lib/asan");
}

bool isInUsersSource(const Frame &Place) {
  if (!Place.Line || !Place.File.starts_with('/'))
    return false;
  llvm::SmallString<256> File(Place.File);
  llvm::sys::path::remove_dots(File, /*remove_dot_dot=*/true);
  return !File.starts_with("/usr/include/") && !File.starts_with("/usr/lib/") &&
         !File.starts_with("/opt/rocm") && !isInSanitizersSource(Place);
}

} // namespace amdgpu_asan
