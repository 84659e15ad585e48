#include "cli/commands/model_switch.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/progress_bar.h"
#include "cli/base/terminal.h"
#include "cli/setup/shared_entries.h"
#include "client/service_client.h"
#include "common/os/subprocess.h"
#include "common/status.h"
#include "common/store/store_paths.h"
#include "common/utf8.h"
#include "remora/v1/control.pb.h"

namespace remora::cli {
namespace {

using client::Json;

constexpr absl::Duration kPollInterval = absl::Milliseconds(200);

SettingValues SettingsFor(const ModelChoice& choice) {
  if (choice.role == ModelRole::kReranker) return {{"RERANK_MODEL", choice.name}};
  return {{"EMBEDDING_MODE", "local"}, {"LOCAL_MODEL", choice.name}};
}

// Only remora-index can run a model, so it does the fetching too.
absl::Status FetchAndCheck(const Settings& settings, const ModelChoice& choice) {
  Environment environment = CurrentEnvironment();
  environment["REMORA_EMBEDDING_MODE"] = "none";
  environment["REMORA_RERANK_MODEL"] = kNoReranker;
  for (const auto& [name, value] : SettingsFor(choice)) environment["REMORA_" + name] = value;
  ASSIGN_OR_RETURN(const std::filesystem::path program, FindProgram("remora-index", environment));

  const CatalogueModel* model = FindModel(choice.name);
  const std::filesystem::path folder = model != nullptr ? FolderOf(*model, settings.models_dir) : "";
  const bool missing = model != nullptr && !AreInPlace(model->files, folder);
  if (missing) fmt::print(stderr, "Fetching {} ({}).\n", model->name, FormatBytes(TotalBytes(model->files)));

  ASSIGN_OR_RETURN(const ChildProcess child, ChildProcess::Start({program, "--fetch-model", "--on-demand"},
                                                                 environment, ChildProcess::Kind::kAttached));
  ProgressBar bar;
  while (!WaitReadable(child.output(), absl::Now() + kPollInterval)) {
    if (!missing) continue;
    bar.Show("Fetching", static_cast<double>(BytesOnDisk(model->files, folder)) /
                             static_cast<double>(TotalBytes(model->files)));
  }
  ASSIGN_OR_RETURN(const std::string report, child.output().ReadToEnd());
  if (report == kServiceReady) return absl::OkStatus();
  return FailedPrecondition("nothing was changed: {}",
                            report.empty() ? "remora-index ended while trying the model" : report);
}

// The variable that gives `name` another value than `wanted`, whatever config.toml says. Empty if none does.
std::string OverridingVariable(const std::string& name, const std::string& wanted) {
  const Environment environment = CurrentEnvironment();
  for (const std::string& variable :
       {"REMORA_" + name, "CPERSONA_" + name, std::string(FindSetting(name)->alias)}) {
    const auto found = environment.find(variable);
    if (found == environment.end() || utf8::Trim(found->second).empty()) continue;
    Settings given;
    if (!ApplySetting(*FindSetting(name), utf8::Trim(found->second), given).ok()) continue;
    const std::string value = SettingText(*FindSetting(name), given);
    const CatalogueModel* model = FindModel(value);
    return (model != nullptr ? model->name : value) == wanted ? "" : variable;
  }
  return "";
}

// Waits until the service has loaded `model`, and returns its queue.
absl::StatusOr<v1::GetQueueStatusResponse> AwaitEmbedder(client::ServiceClient& client,
                                                         const std::string& model) {
  for (;; absl::SleepFor(kPollInterval)) {
    v1::GetStatusResponse status;
    RETURN_IF_ERROR(client.Call(proto::Method("GetStatus"), v1::GetStatusRequest(), status));
    const v1::EmbedderStatus& embedder = status.embedder();
    if (embedder.mode() != "local" || embedder.model() != model) {
      return FailedPrecondition(
          "the choice is saved, but another client has started the service with other settings; look for "
          "REMORA_LOCAL_MODEL or REMORA_EMBEDDING_MODE where your editors start");
    }
    if (embedder.state() == "ready") return status.queue();
    if (embedder.state() == "failing") {
      return Unavailable("the choice is saved, but the service cannot run the model: {}", embedder.detail());
    }
  }
}

absl::Status AwaitEmptyQueue(client::ServiceClient& client, v1::GetQueueStatusResponse& queue) {
  if (queue.pending() > 0)
    fmt::print(stderr, "Embedding the records again. Ctrl-C leaves the service at it.\n");
  ProgressBar bar;
  for (int64_t most = 0; queue.pending() > 0;) {
    most = std::max(most, queue.pending());
    bar.Show("Embedding", 1 - static_cast<double>(queue.pending()) / static_cast<double>(most));
    absl::SleepFor(kPollInterval);
    queue.Clear();
    RETURN_IF_ERROR(client.Call(proto::Method("GetQueueStatus"), v1::GetQueueStatusRequest(), queue));
  }
  return absl::OkStatus();
}

std::string DescribeBacklog(const v1::GetQueueStatusResponse& queue) {
  if (!queue.enabled()) return "The queue is switched off, so older records are found by their words only.";
  if (queue.pending() > 0) return "The records are being embedded again; `remora status` shows what is left.";
  if (queue.dead() == 0) return "Every record is embedded.";
  return fmt::format("{} failed for good: {}", Count(queue.dead(), "task", "tasks"),
                     Printable(queue.last_error()));
}

// Returns what to tell the user, and adds the facts to `result`.
absl::StatusOr<std::string> Restart(const Settings& old, const ModelChoice& choice, bool wait, Json& result) {
  const absl::Status stopped = client::ServiceClient(old, {.may_start = false}).StopService();
  if (!absl::IsNotFound(stopped)) RETURN_IF_ERROR(stopped);
  ASSIGN_OR_RETURN(Settings settings, LoadSettings({}, CurrentEnvironment()));
  client::ServiceClient client(std::move(settings), {});
  if (choice.role == ModelRole::kReranker) {
    if (stopped.ok()) RETURN_IF_ERROR(client.Connect());
    if (choice.name == kNoReranker) return "The reranker is off.";
    return fmt::format("Deep recall now reranks with {}.", PrintableLine(choice.name));
  }
  ASSIGN_OR_RETURN(v1::GetQueueStatusResponse queue, AwaitEmbedder(client, choice.name));
  if (wait) RETURN_IF_ERROR(AwaitEmptyQueue(client, queue));
  result["pending"] = queue.pending();
  result["dead"] = queue.dead();
  return fmt::format("Recall now uses {}. {}", PrintableLine(choice.name), DescribeBacklog(queue));
}

}  // namespace

absl::Status SwitchModel(const Context& context, const ModelChoice& choice, bool wait) {
  if (!context.settings.address.empty()) {
    return FailedPrecondition(
        "REMORA_ADDRESS names another service; choose its model on the machine where it runs");
  }
  RETURN_IF_ERROR(FetchAndCheck(context.settings, choice));
  RETURN_IF_ERROR(setup::SaveSettings(context.settings.home, SettingsFor(choice)));

  Json result = {{"ok", true},
                 {"model", choice.name},
                 {"role", choice.role == ModelRole::kReranker ? "reranker" : "embedder"}};
  std::string outcome;
  for (const auto& [name, value] : SettingsFor(choice)) {
    const std::string variable = OverridingVariable(name, value);
    if (variable.empty()) continue;
    result["overridden_by"] = variable;
    outcome = fmt::format(
        "The choice is saved in config.toml, but {} overrides it here, so the service was left as it is. "
        "Unset that and run this again.",
        variable);
  }
  if (outcome.empty()) {
    ASSIGN_OR_RETURN(outcome, Restart(context.settings, choice, wait, result));
  }
  Print(context, result, [&] { fmt::print("{}\n", outcome); });
  return absl::OkStatus();
}

}  // namespace remora::cli
