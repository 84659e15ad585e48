#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/memory/health/issue.h"
#include "index-service/memory/health/selection.h"
#include "index-service/storage/sums/census.h"

namespace remora::health {

// In the order in which they run.
Selection SelectHealthChecks(std::vector<std::string> asked);

struct HealthQuery {
  std::string agent;  // Empty: every agent.
  bool fix = false;   // A paused call only reports.
  Selection checks = SelectHealthChecks({});
  std::filesystem::path store;
};

struct Stats {
  int64_t bytes = 0;
  int64_t memories = 0;
  int64_t episodes = 0;
  int64_t profiles = 0;
  int64_t pending_tasks = 0;
  std::vector<storage::ValueCount> projects;  // The commonest.
  std::vector<storage::ValueCount> channels;
};

struct HealthReport {
  Issues found;      // Before any repair.
  Issues remaining;  // After the repairs, like the stats.
  Stats stats;
  std::vector<std::string> checks_run;
  std::vector<std::string> not_applicable;  // A subset of `checks_run`.
  std::optional<int64_t> undo_run;

  int64_t Count(Severity severity) const;
  // "healthy", "degraded" or "unhealthy".
  const char* status() const;
};

// Never fails: a check that cannot run is an issue, and the others go on.
HealthReport CheckHealth(memory::Core& core, const memory::Call& call, const HealthQuery& query);

struct Findings {
  Issues kept;
  std::vector<std::string> capped_kinds;
  std::string summary;
};

// Every check, over the whole store and without repairs, cut to the first issues of each kind.
absl::StatusOr<Findings> GatherFindings(memory::Core& core, const memory::Call& call,
                                        const std::filesystem::path& store, int64_t per_kind_limit);

}  // namespace remora::health
