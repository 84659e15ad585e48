// What the start hook and `remora launch` share.
#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <string_view>

#include "cli/editors/editor.h"
#include "common/settings/settings.h"

namespace remora::cli::hooks {

// Gives transcripts that wait in the spool up to `patience` to be captured, so that the briefing has the
// last conversation's digest.
absl::Status CatchUp(const Settings& settings, absl::Duration patience);

// Tells the hooks of the agent that gets `environment` that `briefing` is in its system prompt.
void MarkAsGivenAtLaunch(const Editor& editor, std::string_view briefing, Environment& environment);

bool WasGivenAtLaunch(const Editor& editor, std::string_view briefing);

}  // namespace remora::cli::hooks
