//===-- asan_misspelt_flags.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Warns of an unknown name in ASAN_OPTIONS that is close to a flag of the
// device checks, and suggests that flag.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_misspelt_flags.h"

#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_list.h"
#include "sanitizer_common/sanitizer_placement_new.h"

namespace __asan {
namespace {

constexpr const char *kFlagNames[] = {
#define ASAN_FLAG(Type, Name, DefaultValue, Description) #Name,
#include "asan/core/asan_device_flags.inc"
#undef ASAN_FLAG
};

constexpr uptr kMaxNameLength = 64;

struct Misspelling {
  Misspelling *next;
  const char *written;
  const char *meant;
};

IntrusiveList<Misspelling> misspellings;

char Fold(char c) { return c == '-' ? '_' : static_cast<char>(ToLower(c)); }

// The number of characters to insert, delete or replace.
uptr EditDistance(const char *written, const char *flag) {
  const uptr length = internal_strlen(flag);
  CHECK_LE(length, kMaxNameLength);
  uptr row[kMaxNameLength + 1];
  for (uptr i = 0; i <= length; i++) row[i] = i;
  for (; *written; written++) {
    uptr diagonal = row[0]++;
    for (uptr i = 1; i <= length; i++) {
      const uptr replaced = diagonal + (Fold(*written) != flag[i - 1]);
      diagonal = row[i];
      row[i] = Min(replaced, Min(row[i - 1], row[i]) + 1);
    }
  }
  return row[length];
}

// A quarter of the name may be wrong, or a third if only its end is missing or
// added, as a unit often is.
bool IsNear(const char *written, const char *flag, uptr distance) {
  const uptr shorter = Min(internal_strlen(written), internal_strlen(flag));
  const uptr longer = Max(internal_strlen(written), internal_strlen(flag));
  return distance <=
         longer / (internal_strncmp(written, flag, shorter) ? 4 : 3);
}

const char *NearestFlag(const char *written) {
  const char *nearest = nullptr;
  uptr least = ~uptr{0};
  for (const char *flag : kFlagNames) {
    const uptr distance = EditDistance(written, flag);
    if (distance < least && IsNear(written, flag, distance)) {
      nearest = flag;
      least = distance;
    }
  }
  return nearest;
}

}  // namespace

void NoteUnknownFlag(const char *name) {
  if (const char *meant = NearestFlag(name))
    misspellings.push_back(new (GetGlobalLowLevelAllocator())
                               Misspelling{nullptr, name, meant});
}

void WarnOfMisspeltFlags() {
  for (const Misspelling &each : misspellings)
    Report("WARNING: %s: unknown option '%s' is ignored; did you mean '%s'?\n",
           SanitizerToolName, each.written, each.meant);
}

}  // namespace __asan
