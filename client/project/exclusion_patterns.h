// Reads the setting CAPTURE_EXCLUDE, in the ways that people write it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remora {

struct ExclusionItem {
  std::string written;
  std::vector<std::string> patterns;  // For MatchesGlob, against folders and the names of projects.
  std::string flaw;                   // Why it can match nothing, if its spelling says so.
};

std::vector<ExclusionItem> ParseExclusions(std::string_view setting);

}  // namespace remora
