// Gives each rank of a parallel job a report file of its own.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_RANK_FILE_H
#define AMDGPU_ASAN_REPORT_RANK_FILE_H

#include "findings.h"

#include <filesystem>
#include <optional>

namespace amdgpu_asan {

Placement placementOfThisProcess();

/// Makes an empty file beside \p Named that no other process has, on any host.
/// Nothing is made outside a parallel job, or for a FIFO, a device or this
/// process's output, where nothing can be overwritten.
std::optional<std::filesystem::path>
claimRankFile(const std::filesystem::path &Named, const Placement &Place);

/// Whether a rank writes \p Named as well as its own file. It does if the job
/// has no other rank, or if the user has put the rank into the name.
bool isMeantForThisRank(const std::filesystem::path &Named,
                        const Placement &Place);

/// Whether other ranks have claimed files for \p Named too. A number in it is
/// then no rank, but perhaps a date or a version.
bool isSharedWithOtherRanks(const std::filesystem::path &Named,
                            const Placement &Place);

/// Whether claimRankFile may have chosen the name.
bool isRankFile(const std::filesystem::path &Path);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_RANK_FILE_H
