// Looks at the executable and the libraries that the loader has mapped.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_LAUNCHER_MODULES_H
#define AMDGPU_ASAN_LAUNCHER_MODULES_H

#include <string_view>

#include <link.h>

namespace amdgpu_asan::launcher {

using Module = link_map;

/// The head of the list of modules, which is in search order. Null if the
/// loader is not glibc's.
const Module *executable();

/// The first library that the loader searches.
const Module *firstLibrary();

const Module *thisLibrary();

bool defines(const Module &Owner, std::string_view Symbol);

/// The first module that exports a definition of the symbol, or null.
const Module *findDefinition(std::string_view Symbol);

/// The first library whose file name starts with the prefix, or null.
const Module *findLibrary(std::string_view Prefix);

} // namespace amdgpu_asan::launcher

#endif // AMDGPU_ASAN_LAUNCHER_MODULES_H
