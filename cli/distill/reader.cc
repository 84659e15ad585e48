#include "cli/distill/reader.h"

#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "cli/base/local_files.h"
#include "client/json/json.h"
#include "common/os/bounded_run.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::distill {
namespace {

namespace fs = std::filesystem;
using client::Json;
using client::Member;

// Codex's list of models takes most of a megabyte, and it repeats the prompt among its errors.
constexpr int64_t kMostOutputBytes = 8 << 20;
constexpr size_t kLongestComplaint = 300;

// --bare would also pass over the user's login.
constexpr auto kClaudeArguments = std::to_array<const char*>(
    {"--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
     "--no-session-persistence", "--settings", R"({"disableAllHooks":true})", "--system-prompt",
     "You read a past conversation, and reply with JSON."});

// --ignore-user-config would also pass over the user's provider and model.
constexpr auto kCodexArguments =
    std::to_array<const char*>({"exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"});
constexpr auto kCodexSettings =
    std::to_array<const char*>({"notify=[]", R"(web_search="disabled")", "project_doc_max_bytes=0"});
// As settings, because --disable refuses a feature that its version lacks.
constexpr auto kCodexSwitches = std::to_array<const char*>({
    "agents.enabled",
    "features.apps",
    "features.browser_use",
    "features.code_mode",
    "features.code_mode_host",
    "features.code_mode_only",
    "features.computer_use",
    "features.goals",
    "features.hooks",
    "features.image_generation",
    "features.memories",
    "features.multi_agent",
    "features.multi_agent_v2",
    "features.plugins",
    "features.shell_snapshot",
    "features.shell_tool",
    "features.skill_search",
    "features.sleep_tool",
    "features.tool_suggest",
    "features.unbounded_connection_retries",
    "features.unified_exec",
    "features.view_image",
    "features.workspace_dependencies",
    "skills.include_instructions",
    "tools.experimental_request_user_input.enabled",
    "tools.update_plan.enabled",
});

// Claude Code says what went wrong on its output, and Codex at the end of its errors.
std::string ComplaintOf(const FinishedRun& run) {
  const std::string all =
      utf8::Repair(utf8::Trim(utf8::Repair(run.output)).empty() ? run.errors : run.output);
  const std::string_view lines = utf8::Trim(all);
  return std::string(utf8::Prefix(lines.substr(lines.rfind('\n') + 1), kLongestComplaint));
}

// Codex merges a table into the user's, so an empty one would leave every server on.
absl::StatusOr<std::string> ServersSwitchedOff(std::string_view listed) {
  Json servers;
  if (!client::ParseJson(listed, servers).ok() || !servers.is_array())
    return FailedPrecondition("cannot read `codex mcp list --json`, to switch its servers off; update codex");
  std::vector<std::string> entries;
  for (const Json& server : servers)
    entries.push_back(fmt::format("{}={{enabled=false}}", client::ToText(Member(server, "name"))));
  return fmt::format("mcp_servers={{{}}}", fmt::join(entries, ","));
}

// Some of Codex's tools come with the model's entry in its catalogue, and no setting takes them away.
absl::StatusOr<std::string> ModelsWithoutTools(std::string_view listed) {
  Json catalogue;
  if (!client::ParseJson(listed, catalogue).ok() || !Member(catalogue, "models").is_array())
    return FailedPrecondition("cannot read `codex debug models`, to switch its tools off; update codex");
  for (Json& model : catalogue["models"]) {
    if (!model.is_object()) continue;
    for (const char* key : {"tool_mode", "apply_patch_tool_type", "multi_agent_version"}) model.erase(key);
    model["experimental_supported_tools"] = Json::array();
    model["supports_search_tool"] = false;
  }
  return client::ToText(catalogue);
}

}  // namespace

absl::StatusOr<fs::path> FindReader(const std::string& name) {
  for (const std::string_view known : {"claude", "codex"}) {
    if (!name.empty() && name != known) continue;
    if (absl::StatusOr<fs::path> found = FindProgram(known, CurrentEnvironment()); found.ok()) return found;
  }
  return NotFound("cannot find {} on PATH; install it, and log in", name.empty() ? "claude or codex" : name);
}

Reader::Reader(fs::path program, absl::Duration patience, const File& stop)
    : program_(std::move(program)), patience_(patience), stop_(stop) {}

Reader::~Reader() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

absl::Status Reader::Prepare(const std::string& model) {
  std::error_code error;
  const fs::path temporary = fs::temp_directory_path(error);
  if (error) return FailedPrecondition("there is no temporary folder; check TMPDIR");
  folder_ = RealPath(temporary) / fmt::format("remora-distill-{:016x}", RandomBits());
  RETURN_IF_ERROR(CreatePrivateFolders(folder_ / "empty"));
  if (program_.filename() == "codex") {
    RETURN_IF_ERROR(PrepareCodex());
  } else {
    arguments_.assign(kClaudeArguments.begin(), kClaudeArguments.end());
  }
  if (!model.empty()) arguments_.push_back("--model=" + model);
  return absl::OkStatus();
}

absl::Status Reader::PrepareCodex() {
  // A plugin's servers go with the plugins, and cannot be named without them.
  ASSIGN_OR_RETURN(const std::string servers,
                   Run({"mcp", "list", "--json", "--config=features.plugins=false"}, ""));
  ASSIGN_OR_RETURN(const std::string no_servers, ServersSwitchedOff(servers));
  ASSIGN_OR_RETURN(const std::string models, Run({"debug", "models"}, ""));
  ASSIGN_OR_RETURN(const std::string no_tools, ModelsWithoutTools(models));
  const fs::path catalogue = folder_ / "models.json";
  RETURN_IF_ERROR(WritePrivateFileUnsynced(catalogue, no_tools));

  arguments_.assign(kCodexArguments.begin(), kCodexArguments.end());
  const auto set = [this](std::string_view setting) {
    arguments_.push_back(fmt::format("--config={}", setting));
  };
  set(no_servers);
  set("model_catalog_json=" + client::ToText(catalogue.string()));
  for (const char* setting : kCodexSettings) set(setting);
  for (const char* name : kCodexSwitches) set(fmt::format("{}=false", name));
  return absl::OkStatus();
}

absl::StatusOr<std::string> Reader::Run(std::vector<std::string> arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), program_);
  ASSIGN_OR_RETURN(FinishedRun run,
                   RunWithin({patience_, kMostOutputBytes, stop_}, arguments, folder_ / "empty", input));
  if (run.exit_status == 0) return std::move(run.output);
  return Unavailable(
      "{} failed with status {} ({}); check that it is logged in, up to date and within its limits",
      program_.filename().string(), run.exit_status, ComplaintOf(run));
}

}  // namespace remora::cli::distill
