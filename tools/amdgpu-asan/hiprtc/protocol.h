// What the command, its trial program and the interposer of hiprtc agree on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_HIPRTC_PROTOCOL_H
#define AMDGPU_ASAN_HIPRTC_PROTOCOL_H

#include <array>

namespace amdgpu_asan::hiprtc {

/// It takes the files of hiprtc, comgr and LLVM, and LLVM's major version. It
/// prints a folder that has the two files below, or nothing.
inline constexpr const char *PrepareSubcommand = "prepare-hiprtc";

inline constexpr const char *PluginName = "asan_pass.so";

/// A library that needs both the plugin and LLVM. Loading it binds the one to
/// the other, and keeps LLVM's symbols out of the program's global scope.
inline constexpr const char *BinderName = "binder.so";

/// They go with -fpass-plugin=.
inline constexpr std::array FixedOptions{"-Xclang", "-fsanitize=address",
                                         "-gline-tables-only"};

} // namespace amdgpu_asan::hiprtc

#endif // AMDGPU_ASAN_HIPRTC_PROTOCOL_H
