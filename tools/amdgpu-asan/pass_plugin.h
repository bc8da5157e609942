// Finds our pass as a plugin for one clang, or builds it. A plugin loads only
// in the LLVM whose headers it was built with.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_PASS_PLUGIN_H
#define AMDGPU_ASAN_PASS_PLUGIN_H

#include "installation.h"
#include "toolchain.h"

#include <filesystem>
#include <stdexcept>

namespace amdgpu_asan {

inline constexpr const char *PassRuntimeName = "bounds.bc";

/// what() is one line that names the cause and the remedy.
struct NoPassPlugin : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The plugin, which has its device runtime beside it. Throws NoPassPlugin if
/// none is installed for the compiler and none can be built.
std::filesystem::path passPluginFor(const Installation &Parts,
                                    const Clang &Compiler);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_PASS_PLUGIN_H
