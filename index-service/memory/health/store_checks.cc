// The database itself, and its queue.
#include <absl/strings/str_join.h>

#include "index-service/memory/health/checks.h"
#include "index-service/storage/engine.h"
#include "index-service/storage/sums/census.h"

namespace remora::health {
namespace {

using storage::Connection;

constexpr absl::Duration kTaskPatience = absl::Hours(1);
constexpr int64_t kTasksPerWrite = 1000;
constexpr const char* kRestoreAdvice = "Export what can still be read, and restore a backup.";

absl::Status FileIntegrity(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const auto faults, inspection.core().Read([&](Connection& c) {
    return c.engine().FindDamage(c, inspection.depth());
  }));
  if (faults.empty()) return absl::OkStatus();
  issues.push_back({.type = "sqlite_integrity_failure",
                    .facts = {{"detail", absl::StrJoin(faults, "; ")}},
                    .hint = kRestoreAdvice});
  return absl::OkStatus();
}

absl::Status SchemaVersion(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const auto versions,
                   inspection.core().Read([](Connection& c) { return c.engine().ReadSchemaVersions(c); }));
  if (versions.stored == versions.expected) return absl::OkStatus();
  issues.push_back({.type = "schema_version_mismatch",
                    .facts = {{"db_version", versions.stored}, {"expected", versions.expected}},
                    .hint = "Another program changed the store while the service had it open."});
  return absl::OkStatus();
}

absl::Status SchemaObjects(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const auto drifts,
                   inspection.core().Read([](Connection& c) { return c.engine().FindSchemaDrift(c); }));
  for (const storage::SchemaDrift& drift : drifts) {
    Issue issue{.type = "schema_object_drift",
                .facts = {{"object", drift.name}, {"state", drift.missing ? "missing" : "definition_drift"}},
                .object_kind = drift.kind};
    if (drift.kind == "index") {
      issue.severity = Severity::kWarn;
      issue.finding_kind = "schema_objects_perf_index";
    }
    if (drift.derived()) {
      const auto recreate = [&](Connection& connection) {
        return connection.engine().Recreate(connection, drift);
      };
      ReportShared(inspection, std::move(issue), [&] { return inspection.core().Write(recreate); }, issues);
    } else {
      issue.repairable = 0;
      issue.hint = kRestoreAdvice;
      issues.push_back(std::move(issue));
    }
  }
  return absl::OkStatus();
}

absl::Status TextIndex(Inspection& inspection, Issues& issues) {
  for (const RecordKind kind : storage::kRecordKinds) {
    ASSIGN_OR_RETURN(const bool agrees, inspection.TextIndexAgrees(kind));
    if (agrees) continue;
    ReportShared(
        inspection, {.type = "fts_integrity_failure", .facts = {{"table", storage::TableOf(kind)}}},
        [&] { return inspection.RebuildTextIndex(kind); }, issues);
  }
  return absl::OkStatus();
}

absl::Status FailingWrites(Inspection& inspection, Issues& issues) {
  const storage::WriteHealth health = inspection.core().database().write_health();
  if (health.last_error.ok()) return absl::OkStatus();
  Issue issue{.facts = {{"detail", Message(health.last_error)}},
              .hint = "The last write failed. Remove the cause; the next write that works clears this."};
  if (health.last_success) issue.facts.Add("last_write_at", FormatTimestamp(*health.last_success));
  issues.push_back(std::move(issue));
  return absl::OkStatus();
}

absl::Status RestartTasks(Inspection& inspection, std::string_view kind, absl::Time now) {
  for (int64_t restarted = kTasksPerWrite; restarted == kTasksPerWrite;) {
    ASSIGN_OR_RETURN(restarted, inspection.core().Write([&](Connection& connection) {
      return storage::Census(connection, inspection.agent())
          .RestartStalledTasks(kind, now - kTaskPatience, now, kTasksPerWrite);
    }));
  }
  inspection.core().runner().Resume();
  return absl::OkStatus();
}

absl::Status StalledTasks(Inspection& inspection, Issues& issues) {
  const absl::Time now = inspection.core().now();
  ASSIGN_OR_RETURN(const auto backlogs, inspection.core().Read([&](Connection& connection) {
    return tasks::TaskQueue(connection).Count(inspection.agent());
  }));
  for (const tasks::Backlog& backlog : backlogs) {
    if (!inspection.core().runner().Runs(backlog.kind)) continue;
    ASSIGN_OR_RETURN(const int64_t stalled, inspection.core().Read([&](Connection& connection) {
      return storage::Census(connection, inspection.agent())
          .CountStalledTasks(backlog.kind, now - kTaskPatience);
    }));
    if (stalled == 0) continue;
    Issue issue{.facts = {{"count", stalled}, {"task", backlog.kind}, {"dead", backlog.dead}},
                .repairable = stalled};
    if (backlog.dead > 0) issue.facts.Add("last_error", backlog.last_error);
    issues.push_back(std::move(issue));
    if (inspection.fix()) RETURN_IF_ERROR(RestartTasks(inspection, backlog.kind, now));
  }
  return absl::OkStatus();
}

}  // namespace

std::span<const Check> StoreChecks() {
  static constexpr std::array kChecks = {
      Check{"sqlite_integrity", Severity::kCritical, FileIntegrity},
      Check{"schema_version", Severity::kCritical, SchemaVersion},
      Check{"failing_writes", Severity::kCritical, FailingWrites},
      Check{"schema_objects", Severity::kCritical, SchemaObjects},
      Check{"fts_integrity", Severity::kCritical, TextIndex},
      Check{"stale_pending_tasks", Severity::kWarn, StalledTasks},
  };
  return kChecks;
}

}  // namespace remora::health
