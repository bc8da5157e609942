// The ROCm runtime and the GPUs that a program would find.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_DOCTOR_MACHINE_H
#define AMDGPU_ASAN_DOCTOR_MACHINE_H

#include "kernel_checks.h"
#include "process.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace amdgpu_asan {

struct Gpu {
  std::string processor() const { return Target.substr(0, Target.find(':')); }
  bool xnackIsOn() const;

  std::string Name;
  std::string Target; ///< As for --offload-arch, with the features' states.
  std::uint64_t VramBytes = 0;
  bool HasLargeBar = false;
};

struct Machine {
  /// `Run` is the command line of `amdgpu-asan run`, up to its options' end.
  static Machine probe(const Arguments &Run);

  bool hasShutdownEvent() const;
  /// ROCr turns it on for all of a process's GPUs, or for none.
  bool xnackIsOn() const;
  bool canRun(CheckKind Kind) const {
    return Kind == CheckKind::Bounds || xnackIsOn();
  }

  std::filesystem::path HipLibrary;
  std::string HipVersion;
  std::filesystem::path HsaLibrary;
  std::optional<unsigned> ExtensionMinor;
  std::vector<Gpu> Gpus;
  std::string Complaints; ///< Whatever else was printed.
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_DOCTOR_MACHINE_H
