// What can be known of the settings while config.toml is broken.
#pragma once

#include "common/settings/settings.h"

namespace remora {

// As LoadSettings, as if there were no config.toml.
absl::StatusOr<Settings> LoadSettingsWithoutFile(const SettingValues& flags, const Environment& environment);

// As LoadSettings, from the lines of config.toml that are sound. An exclusion may be missing from the result,
// so nothing may be stored by it.
absl::StatusOr<Settings> SalvageSettings(const SettingValues& flags, const Environment& environment);

}  // namespace remora
