#include "cli/eval/eval_runs.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/local_files.h"
#include "common/os/text_file.h"
#include "common/status.h"

namespace remora::cli::dashboard {
namespace {

namespace fs = std::filesystem;
using client::Json;
using client::Member;

constexpr size_t kMostRuns = 100;

fs::path FolderOf(const Settings& settings) { return settings.home / "evals"; }

// Newest first.
std::vector<fs::path> RunFiles(const Settings& settings) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(FolderOf(settings), error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".json") files.push_back(entry->path());
  }
  std::ranges::sort(files, std::greater());
  return files;
}

absl::StatusOr<Json> Load(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  Json run;
  RETURN_IF_ERROR(client::ParseJson(text, run));
  if (!Member(run, "overall").is_object() || !Member(run, "questions").is_array())
    return InvalidArgument("{} is no run of `remora eval`", file.string());
  run["id"] = file.stem().string();
  return run;
}

}  // namespace

absl::Status SaveRun(const Settings& settings, Json& run) {
  const std::string id = absl::FormatTime("%Y%m%dT%H%M%E6SZ", absl::Now(), absl::UTCTimeZone());
  run["id"] = id;
  return WritePrivateFile(FolderOf(settings) / (id + ".json"), client::ToText(run) + "\n");
}

Json ListRuns(const Settings& settings, std::string_view agent) {
  Json runs = Json::array();
  for (const fs::path& file : RunFiles(settings)) {
    absl::StatusOr<Json> run = Load(file);
    if (!run.ok() || Member(*run, "agent_id") != std::string(agent)) continue;
    run->erase("questions");
    runs.push_back(*std::move(run));
    if (runs.size() == kMostRuns) break;
  }
  return runs;
}

absl::StatusOr<Json> ReadRun(const Settings& settings, std::string_view id) {
  for (const fs::path& file : RunFiles(settings)) {
    if (file.stem().native() == id) return Load(file);
  }
  return NotFound("there is no such run");
}

}  // namespace remora::cli::dashboard
