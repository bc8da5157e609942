// Joins the contents of report files, keeping each distinct finding once.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_MERGER_H
#define AMDGPU_ASAN_REPORT_MERGER_H

#include "run_record.h"

#include <map>
#include <string>
#include <utility>

namespace amdgpu_asan {

class Merger {
public:
  /// Adding the same run again changes nothing.
  void add(RunRecord More);
  /// Ordered by rank, whatever the order of the files was.
  RunRecord finish() &&;

private:
  template <typename Item> class Distinct {
  public:
    /// Two items with equal \p Identity are the same.
    void add(std::string Identity, Item &New);
    std::vector<Item> takeInOrder();

  private:
    struct Entry {
      Item Kept;
      /// Keeps the findings of one process in their order.
      std::size_t Arrival = 0;
    };
    std::map<std::string, Entry> Known;
    std::size_t Arrivals = 0;
  };

  std::map<std::pair<Placement, std::string>, Invocation> Runs;
  Distinct<Finding> Errors;
  Distinct<Warning> Warnings;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_MERGER_H
