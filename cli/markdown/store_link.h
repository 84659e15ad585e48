// The store's side of a sync.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <span>
#include <string>

#include "cli/markdown/plan.h"
#include "client/service_client.h"

namespace remora::cli::files {

// What the changes of one sync came to.
struct Run {
  int64_t number = 0;  // For `remora undo`. 0 until something has been changed.
  std::map<std::string, int64_t> redacted;
};

class StoreLink {
 public:
  // `project` is the one whose memories the folder shows; empty for all.
  StoreLink(const Settings& settings, std::string agent, std::string project)
      : client_(settings, {.host = "files"}), agent_(std::move(agent)), project_(std::move(project)) {}

  absl::StatusOr<Snapshot> Read();

  // Differs after every write to the agent's records. Cheap.
  absl::StatusOr<std::string> Position();

  // Makes `changes` as part of `run`, and gives each addition its id.
  // Aborted: a memory has changed since it was read. Other errors name the line that the store refused.
  absl::Status Apply(std::span<Change> changes, Run& run);

 private:
  client::ServiceClient client_;
  std::string agent_;
  std::string project_;
};

}  // namespace remora::cli::files
