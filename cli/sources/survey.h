// Finding and reading a repository's instructions and decision records.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cli/sources/passage.h"
#include "client/project/git.h"

namespace remora::cli::sources {

struct SurveyRequest {
  std::filesystem::path root;  // A real path.
  bool in_repository = false;
  const Git* git = nullptr;  // Without it nothing says what is ignored, so subfolders are not searched.
  bool whole = false;        // Otherwise only the named files' sections are returned.
  std::set<std::string> named;
  size_t longest_text = 0;  // In characters.
};

struct Survey {
  // One for each text, in whatever files it stands. An undated decision has no time.
  std::vector<Passage> passages;
  std::set<std::string> read;
  std::set<std::string> unread;  // Each has a problem.
  std::vector<std::string> problems;
  int64_t void_decisions = 0;
};

// Paths are from the root. It reads nothing outside that, and unless it is named, nothing that is ignored or
// vendored, even through a link.
absl::StatusOr<Survey> TakeSurvey(const SurveyRequest& request);

// Gives each undated passage the time of its file's first commit, or else of the file itself.
void DatePassages(const SurveyRequest& request, std::vector<Passage>& passages);

// By its name.
bool IsMarkdown(const std::filesystem::path& file);

}  // namespace remora::cli::sources
