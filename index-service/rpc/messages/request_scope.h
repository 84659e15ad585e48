// The filters of a request that reads.
#pragma once

#include <optional>
#include <string>

#include "index-service/search/channels/query.h"

namespace remora::rpc {

// Omitted means every project, and "" the global pool alone.
template <typename Request>
std::optional<std::string> ProjectOf(const Request& request) {
  return request.has_project_id() ? std::optional(request.project_id()) : std::nullopt;
}

template <typename Request>
search::Scope ScopeOf(const Request& request) {
  return {.project = ProjectOf(request), .channel = request.channel(), .source = request.source_id()};
}

}  // namespace remora::rpc
