#pragma once

#include <absl/time/time.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings/settings.h"
#include "index-service/search/channels/explanation.h"
#include "index-service/search/channels/query.h"

namespace remora::memory {

// How a recall came to its answer. Refs and numbers only, never text.
struct RecallTrace {
  using Refs = std::vector<RecordRef>;

  const Settings* settings = nullptr;  // The core's.
  std::string agent;
  search::Scope scope;
  size_t limit = 0;
  size_t depth = 0;  // How many rows the search was asked for.
  bool deep = false;
  std::string model;

  std::vector<std::string_view> searches;  // What each pass looked at.
  search::Explanation search;              // Of the last pass.
  size_t pool = 0;                         // Rows in scope.
  bool calibrated = false;

  // The rows that each step was given, in order.
  Refs into_scoring;
  Refs into_autocut;
  Refs into_cue;
  Refs into_cut;
  Refs seated;  // By the time cue, from beyond the limit.

  std::vector<std::string_view> suspected;  // Likely causes of a poor answer.
  std::map<std::string_view, absl::Duration> timing;
};

}  // namespace remora::memory
