// The modes of the pass, which come on top of its bounds checks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_CHECK_MODES_H
#define AMDGPU_ASAN_CHECK_MODES_H

#include <array>

namespace amdgpu_asan {

inline constexpr const char *ChecksVariable = "AMDGPU_ASAN_CHECKS";

/// Clang gives all functions this attribute, and the pass looks for it. A
/// plugin's own options would not reach it in hiprtc.
struct CheckMode {
  const char *Name;
  const char *Attribute;
};

inline constexpr const char *AttributeOption = "-default-function-attr";

inline constexpr CheckMode RaceMode{"race", "amdgpu-asan-race"};
inline constexpr CheckMode UninitMode{"uninit", "amdgpu-asan-uninit"};
inline constexpr std::array CheckModes{&RaceMode, &UninitMode};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_CHECK_MODES_H
