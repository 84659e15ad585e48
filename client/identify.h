// Tells the service what this machine knows of a checkout: its other names, and the ids that it has left.
#pragma once

#include <absl/time/time.h>

#include <string>

#include "client/project/project.h"
#include "client/service_client.h"

namespace remora::client {

struct IdentifyPatience {
  absl::Duration git;      // For the root commit, unless it is known.
  absl::Duration service;  // Once connected. The service may have to write.
};

// Does nothing for an excluded project, or if this process has said the same before. A failure is not the
// caller's: all is said again the next time. Thread-safe.
void IdentifyProject(ServiceClient& client, const std::string& agent, const Project& project,
                     const IdentifyPatience& patience);

// The same, if `request` is about the working folder's project.
void IdentifyWorkingProject(ServiceClient& client, const proto::pb::Message& request);

}  // namespace remora::client
