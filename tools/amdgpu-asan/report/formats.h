// The file formats of run --report. docs/reports.md describes them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_FORMATS_H
#define AMDGPU_ASAN_REPORT_FORMATS_H

#include "report_file.h"

#include <string>
#include <vector>

#include <llvm/Support/JSON.h>

namespace amdgpu_asan {

/// These print one finding at a time, since a tree of JSON values takes many
/// times the size of its text. Keys are in alphabetical order.
void printJson(const RunRecord &Run, llvm::json::OStream &Json);
void printSarif(const RunRecord &Run, llvm::json::OStream &Json);

/// Names and paths are bytes, and JSON is Unicode.
inline std::string jsonText(const std::string &Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes : llvm::json::fixUTF8(Bytes);
}

template <typename Item, typename Convert>
llvm::json::Array jsonArray(const std::vector<Item> &Items, Convert ToValue) {
  llvm::json::Array Values;
  for (const Item &Each : Items)
    Values.push_back(ToValue(Each));
  return Values;
}

template <typename Item, typename Convert>
void printArray(llvm::json::OStream &Json, llvm::StringRef Key,
                const std::vector<Item> &Items, Convert ToValue) {
  Json.attributeArray(Key, [&] {
    for (const Item &Each : Items)
      Json.value(ToValue(Each));
  });
}

/// Null for a block that the report does not describe.
llvm::json::Value blockAsJson(const Finding &Error);
/// Null for any report but a stream race.
llvm::json::Value copyAsJson(const Finding &Error);
llvm::json::Value unwrittenAsJson(const Finding &Error);

llvm::json::Value kernelsAsJson(const LaunchTally &Kernels);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_FORMATS_H
