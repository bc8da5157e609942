// The simulated GPU's settings and their text form, "gpus=2,xnack=0". Shared by
// the simulator and by the command that starts programs on it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_SIM_SETTINGS_H
#define AMDGPU_SIM_SETTINGS_H

#include "arch.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace amdgpu_sim {

inline constexpr const char *SettingsVariable = "AMDGPU_SIM";
inline constexpr unsigned MaxGpus = 8;
inline constexpr unsigned MaxVramMb = 1U << 20;

struct Settings {
  Arch Model = Arch::Gfx90a;
  unsigned Gpus = 1;
  unsigned VramMb = 16384; ///< Of each GPU.
  unsigned SmallBar = 0;   ///< The CPU cannot reach VRAM.
  unsigned Xnack = 1;      ///< A process may turn XNACK on.
  unsigned Stats = 0;      ///< Print what was executed, at exit.
};

/// what() is one line that names the bad item and what is allowed.
struct SettingsError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

struct SettingKey {
  std::string_view Name;
  unsigned Settings::*Field;
  unsigned Min, Max;
};

inline constexpr std::array<SettingKey, 5> SettingKeys{{
    {"gpus", &Settings::Gpus, 1, MaxGpus},
    {"vram_mb", &Settings::VramMb, 1, MaxVramMb},
    {"small_bar", &Settings::SmallBar, 0, 1},
    {"xnack", &Settings::Xnack, 0, 1},
    {"stats", &Settings::Stats, 0, 1},
}};

inline Arch parseArch(std::string_view Item, std::string_view Text) {
  const auto *Found = std::ranges::find(ArchNames, Text);
  if (Found != ArchNames.end())
    return static_cast<Arch>(Found - ArchNames.begin());
  std::string Known;
  for (const char *Name : ArchNames)
    Known += (Known.empty() ? "" : " or ") + std::string(Name);
  throw SettingsError("bad simulator setting '" + std::string(Item) +
                      "'; arch takes " + Known);
}

inline void applySetting(Settings &Result, std::string_view Item) {
  const std::string_view Name = Item.substr(0, Item.find('='));
  const std::string_view Text =
      Item.substr(std::min(Name.size() + 1, Item.size()));
  if (Name == "arch") {
    Result.Model = parseArch(Item, Text);
    return;
  }
  const auto *Key = std::ranges::find(SettingKeys, Name, &SettingKey::Name);
  if (Key == SettingKeys.end()) {
    std::string Known = "arch";
    for (const SettingKey &Other : SettingKeys)
      Known += ", " + std::string(Other.Name);
    throw SettingsError("unknown simulator setting '" + std::string(Name) +
                        "'; the settings are " + Known);
  }
  const char *End = Text.data() + Text.size();
  unsigned Value = 0;
  const auto [Stop, Error] = std::from_chars(Text.data(), End, Value);
  if (Error != std::errc() || Stop != End || Value < Key->Min ||
      Value > Key->Max)
    throw SettingsError("bad simulator setting '" + std::string(Item) + "'; " +
                        std::string(Name) + " takes a number from " +
                        std::to_string(Key->Min) + " to " +
                        std::to_string(Key->Max));
  Result.*Key->Field = Value;
}

} // namespace detail

/// Parses any subset of the settings; of two with one key, the later wins.
/// Throws SettingsError.
inline Settings parseSettings(std::string_view Text) {
  // XNACK's default depends on the model, which may be named later.
  constexpr unsigned Unset = ~0U;
  Settings Result{.Xnack = Unset};
  while (!Text.empty()) {
    const std::string_view Item = Text.substr(0, Text.find(','));
    if (!Item.empty())
      detail::applySetting(Result, Item);
    Text.remove_prefix(std::min(Item.size() + 1, Text.size()));
  }
  const bool HasXnack = Result.Model == Arch::Gfx90a;
  if (Result.Xnack == Unset)
    Result.Xnack = HasXnack ? 1 : 0;
  if (Result.Xnack != 0 && !HasXnack)
    throw SettingsError(std::string("bad simulator setting 'xnack=1'; ") +
                        nameOf(Result.Model) + " has no XNACK");
  return Result;
}

} // namespace amdgpu_sim

#endif // AMDGPU_SIM_SETTINGS_H
