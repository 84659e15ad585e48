// `remora eval`.
#pragma once

#include <optional>
#include <string>

#include "cli/base/command.h"

namespace remora::cli::dashboard {

struct EvalOptions {
  std::string file;
  int64_t limit = 10;
  std::optional<std::string> project;
  bool deep = false;
  std::string label;
  bool no_save = false;
};

// Asks every question of the file, prints the scores by category, and keeps the run.
absl::Status Evaluate(const Context& context, const EvalOptions& options);

}  // namespace remora::cli::dashboard
