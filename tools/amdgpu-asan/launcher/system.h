// The little of a C library that the launcher needs. It runs before libc is
// initialized, and a call into libc could land in a sanitizer that is not.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_LAUNCHER_SYSTEM_H
#define AMDGPU_ASAN_LAUNCHER_SYSTEM_H

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace amdgpu_asan::launcher {

/// Zeroed, and never freed. Ends the process if there is no memory.
void *allocate(std::size_t Size);

template <typename T> T *allocateArray(std::size_t Count) {
  return static_cast<T *>(allocate(Count * sizeof(T)));
}

/// The result ends in a null character.
char *concatenate(std::initializer_list<std::string_view> Pieces);

std::string_view baseName(std::string_view Path);

/// Empty on failure. Both results are followed by a null character.
std::string_view readFile(const char *Path);
std::string_view readLink(const char *Path);

bool isSameFile(const char *Path, const char *Other);

/// Returns only on failure.
void execute(const char *Path, char **Argv, char **Environment);

/// Creates the file if need be. A failure is ignored.
void appendToFile(const char *Path, std::string_view Text);

void printError(std::string_view Line);

} // namespace amdgpu_asan::launcher

#endif // AMDGPU_ASAN_LAUNCHER_SYSTEM_H
