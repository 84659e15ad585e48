// Decides which entries are to come and go. It reads files, and writes none.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "cli/setup/changes.h"
#include "cli/setup/editor_entries.h"
#include "common/settings/settings.h"

namespace remora::cli::setup {

struct Plan {
  Receipt receipt;
  Wiring wiring;
  std::vector<std::string> editors;
  std::vector<Change> changes;
  std::vector<std::string> notes;     // What the user should know before agreeing.
  std::vector<std::string> problems;  // Why a whole editor is left alone.
  bool undoes_all = false;            // No editor is to stay connected.
};

// For the editors that are `named`; if none is, for those that are installed.
absl::StatusOr<Plan> PlanSetup(Settings settings, const Environment& environment,
                               const std::vector<std::string>& named);

// For the editors that are `named`; if none is, for all. The programs go with the last of them.
absl::StatusOr<Plan> PlanUndo(const Settings& settings, const Environment& environment,
                              const std::vector<std::string>& named);

}  // namespace remora::cli::setup
