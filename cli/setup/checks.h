// Whether memory still arrives: what `remora doctor` and `remora status` say about editors and hooks.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "client/json/json.h"

namespace remora::cli::setup {

struct Finding {
  std::string type;
  std::string severity;
  client::Json facts;
  std::string hint;
};

// Compares the editors' files with what set-up wrote. Finds nothing if it has never run.
std::vector<Finding> CheckWiring(const std::filesystem::path& home);

// The last fault of a hook, and transcripts that have waited too long.
std::vector<Finding> CheckHooks(const std::filesystem::path& home);

}  // namespace remora::cli::setup
