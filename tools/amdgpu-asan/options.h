// Takes a subcommand's options apart.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_OPTIONS_H
#define AMDGPU_ASAN_OPTIONS_H

#include "error.h"
#include "process.h"

#include <string>

namespace amdgpu_asan {

inline std::string nameOfOption(const std::string &Option) {
  return Option.substr(0, Option.find('='));
}

/// For both NAME=VALUE and NAME VALUE. The second form advances \p Next.
inline std::string valueOfOption(const std::string &Option,
                                 Arguments::const_iterator &Next,
                                 Arguments::const_iterator End) {
  const std::string Name = nameOfOption(Option);
  if (Name != Option)
    return Option.substr(Name.size() + 1);
  if (Next == End || Next->starts_with("--"))
    throw usageError(Name + " needs a value");
  return *Next++;
}

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_OPTIONS_H
