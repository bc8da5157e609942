// The simulated GPU's settings and their text form, "gpus=2,xnack=0". Shared by
// the simulator and by the command that starts programs on it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_SIM_SETTINGS_H
#define AMDGPU_SIM_SETTINGS_H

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

inline void applySetting(Settings &Result, std::string_view Item) {
  const std::string_view Name = Item.substr(0, Item.find('='));
  const auto *Key = std::ranges::find(SettingKeys, Name, &SettingKey::Name);
  if (Key == SettingKeys.end()) {
    std::string Known;
    for (const SettingKey &Other : SettingKeys)
      Known += (Known.empty() ? "" : ", ") + std::string(Other.Name);
    throw SettingsError("unknown simulator setting '" + std::string(Name) +
                        "'; the settings are " + Known);
  }
  const std::string_view Text =
      Item.substr(std::min(Name.size() + 1, Item.size()));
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
  Settings Result;
  while (!Text.empty()) {
    const std::string_view Item = Text.substr(0, Text.find(','));
    if (!Item.empty())
      detail::applySetting(Result, Item);
    Text.remove_prefix(std::min(Item.size() + 1, Text.size()));
  }
  return Result;
}

} // namespace amdgpu_sim

#endif // AMDGPU_SIM_SETTINGS_H
