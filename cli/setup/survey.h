// The memory servers that an editor has already, so that set-up parts nobody from their memories.
#pragma once

#include <string>
#include <vector>

#include "cli/editors/editor.h"
#include "cli/setup/entry.h"
#include "common/settings/settings.h"

namespace remora::cli::setup {

struct Survey {
  enum class Found : uint8_t {
    kNothing,   // Or an entry whose program is gone.
    kOurs,      // As set-up writes it.
    kHandMade,  // It runs the shim.
    kForeign,   // It is called "remora", and runs something else.
  };

  Found found = Found::kNothing;
  std::string name = "remora";
  fs::path shim;                           // That it runs.
  std::vector<std::string> own_arguments;  // All but those that set-up gives.
  // What its flags and variables say about whose memories it reaches, unless set-up itself said so:
  // HOME, DB_PATH, ADDRESS, AGENT and PROJECT.
  SettingValues reach;
  // For each entry that still runs CPersona: its name, and its database if it names one.
  std::vector<std::pair<std::string, std::string>> cpersona;
};

// `installed` is the server that set-up last wrote there, or null. A file that cannot be read has nothing.
Survey SurveyServers(const SettingsLayout& layout, const Entry* installed, const Environment& environment);

// The settings among the flags of `server`.
SettingValues FlagsOf(const Json& server);

// "DB_PATH" is "--db-path".
std::string FlagName(std::string_view setting);

}  // namespace remora::cli::setup
