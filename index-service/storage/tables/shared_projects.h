#pragma once

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <string>
#include <vector>

#include "index-service/storage/tables/agent_settings.h"

namespace remora::storage {

// The projects whose conversations an agent's recall finds from any other. Change them under the agent's
// lock.
class SharedProjects {
 public:
  SharedProjects(Connection& connection, std::string_view agent) : settings_(connection), agent_(agent) {}

  absl::StatusOr<std::vector<std::string>> All() {
    ASSIGN_OR_RETURN(const std::optional<std::string> lines, settings_.Find(agent_, kSetting));
    std::vector<std::string> projects = absl::StrSplit(lines.value_or(""), '\n', absl::SkipEmpty());
    return projects;
  }

  // `project` has no line break.
  absl::Status Set(const std::string& project, bool shared) {
    ASSIGN_OR_RETURN(std::vector<std::string> projects, All());
    if (std::erase(projects, project) == 0 && !shared) return absl::OkStatus();
    if (shared) projects.push_back(project);
    return settings_.Put(agent_, kSetting, absl::StrJoin(projects, "\n"));
  }

 private:
  static constexpr std::string_view kSetting = "shared_projects";

  AgentSettings settings_;
  const std::string agent_;
};

}  // namespace remora::storage
