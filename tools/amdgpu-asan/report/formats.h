// The file formats of run --report. docs/reports.md describes them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_FORMATS_H
#define AMDGPU_ASAN_REPORT_FORMATS_H

#include "run_record.h"

#include <string>
#include <vector>

#include <llvm/Support/JSON.h>

namespace amdgpu_asan {

constexpr const char *ToolName = "amdgpu-asan";
/// Goes up when a key is removed or changes its meaning.
constexpr int FormatVersion = 1;
/// In SARIF, it stands for the working directory, which in CI is the
/// repository.
constexpr const char *SourceRoot = "SRCROOT";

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

/// SARIF has these in its `properties`, so that a merge can read either format.
llvm::json::Object findingAsJson(const Finding &Error);
llvm::json::Object warningAsJson(const Warning &Each);
llvm::json::Value invocationAsJson(const Invocation &Run);
llvm::json::Value kernelsAsJson(const KernelCounts &Kernels);

/// The ranks that have had a finding or a warning, in ascending order.
std::vector<unsigned> ranksOf(const Process &Source,
                              const std::set<Process> &AlsoIn);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_FORMATS_H
