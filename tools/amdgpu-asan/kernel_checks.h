// Chooses what kernels are instrumented for.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_KERNEL_CHECKS_H
#define AMDGPU_ASAN_KERNEL_CHECKS_H

#include "check_modes.h"
#include "installation.h"
#include "process.h"
#include "toolchain.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace amdgpu_asan {

enum class CheckKind : std::uint8_t {
  Bounds, ///< Our pass, on any target.
  Shadow, ///< Clang's own pass, on targets with xnack+.
};

struct WantedChecks {
  CheckKind Kind = CheckKind::Bounds;
  std::vector<const CheckMode *> Modes; ///< Only with Bounds.
};

/// What AMDGPU_ASAN_CHECKS asks for, or else the default.
WantedChecks checksOfEnvironment();

/// What --checks=LIST asks for, or else the environment. The option is taken
/// out of \p Args, since clang does not know it.
WantedChecks takeChecksOption(Arguments &Args);

struct KernelChecks {
  /// Has the pass built if need be. Where that cannot be done, the result is
  /// Shadow, with the cause.
  static KernelChecks obtain(const WantedChecks &Wanted,
                             const Installation &Parts, const Clang &Compiler);

  CheckKind Kind = CheckKind::Bounds;
  /// Absent if the command has no kernels to give to our pass.
  std::optional<std::filesystem::path> Plugin;
  /// Why these are not the checks that were asked for, with the remedy.
  std::optional<std::string> FallbackCause;
  std::vector<const CheckMode *> Modes = {}; ///< Only with a plugin.
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_KERNEL_CHECKS_H
