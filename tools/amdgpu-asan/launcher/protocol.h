// What `amdgpu-asan run` and the launcher agree on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_LAUNCHER_PROTOCOL_H
#define AMDGPU_ASAN_LAUNCHER_PROTOCOL_H

namespace amdgpu_asan {

/// Holds the path of the runtime for programs that have none. Unset by --bare.
inline constexpr const char *RuntimeVariable = "AMDGPU_ASAN_PRELOAD";

/// The loader splits LD_PRELOAD at these, and offers no way to escape them.
inline constexpr const char *PreloadSeparators = " :";

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_LAUNCHER_PROTOCOL_H
