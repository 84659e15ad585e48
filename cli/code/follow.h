// Bringing a project's memories in step with its repository.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string>

#include "client/project/project.h"
#include "client/service_client.h"

namespace remora::cli::code {

struct Visit {
  std::string agent;
  std::string project;
  std::filesystem::path folder;
  std::string conversation;  // That has just ended a turn there, if one has.
};

// Where the client keeps what it last saw of each repository, and which are to be looked at.
std::filesystem::path CodeFolder(const Settings& settings);

// Runs git, which may take long. Does nothing for an excluded project, outside a repository, before the first
// commit, or if no memory has files. Several processes may do this at once.
absl::Status FollowCode(client::ServiceClient& client, const Visit& visit);

// The same for a command that is about to show the memories of `project`. A failure is not the caller's.
void FollowProject(client::ServiceClient& client, const std::string& agent, const Project& project);

}  // namespace remora::cli::code
