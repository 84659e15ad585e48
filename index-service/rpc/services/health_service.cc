#include <absl/strings/str_join.h>

#include "common/version.h"
#include "index-service/memory/changes/undo.h"
#include "index-service/memory/health/check_health.h"
#include "index-service/memory/health/deep_check.h"
#include "index-service/memory/health/migrate_channel.h"
#include "index-service/rpc/services/services.h"
#include "proto/schema.h"
#include "remora/v1/health.grpc.pb.h"
#include "remora/v1/notices.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using health::Severity;
using memory::Call;

constexpr const char* kFindingsFormat = "1.1";

template <typename Repeated, typename T>
void Assign(Repeated* out, const std::vector<T>& values) {
  out->Assign(values.begin(), values.end());
}

std::optional<std::string> OneOrAll(const std::string& agent) {
  return agent.empty() ? std::nullopt : std::optional(agent);
}

absl::Status RequireKnown(const health::Selection& checks) {
  const std::vector<std::string> unknown = checks.Unknown();
  if (unknown.empty()) return absl::OkStatus();
  v1::Failure details;
  Assign(details.mutable_unknown_checks(), unknown);
  Assign(details.mutable_valid_checks(), checks.valid);
  return proto::WithDetails(InvalidArgument("there is no check named {}; valid_checks lists the names",
                                            absl::StrJoin(unknown, ", ")),
                            details);
}

void WriteRepairs(const Call& call, bool asked, std::optional<int64_t> run, v1::Repairs& out) {
  if (run) out.set_undo_run(*run);
  if (!asked || !call.paused) return;
  out.set_repairs_skipped(true);
  out.set_repairs_skip_reason("writes are paused; call resume_persistence first");
}

void Write(const health::Issue& issue, v1::HealthIssue& out) {
  out.set_type(issue.type);
  out.set_check(issue.check);
  out.set_severity(NameOf(issue.effective_severity()));
  out.set_facts(issue.facts.json());
  if (issue.repairable) out.set_repairable(*issue.repairable);
  out.set_needs_human_review(issue.needs_review());
  out.set_hint(issue.hint);
  out.set_kind(issue.object_kind);
}

void WriteFinding(const health::Issue& issue, v1::HealthIssue& out) {
  Write(issue, out);
  out.set_health_severity(out.severity());
  out.set_object_kind(out.kind());
  out.set_severity(NameOf(*issue.severity));
  out.set_kind(issue.finding_kind);
}

void Write(const std::vector<storage::ValueCount>& spread, google::protobuf::Map<std::string, int64_t>& out) {
  for (const auto& [value, count] : spread) out[value.empty() ? "(global)" : value] += count;
}

void Write(const health::Stats& stats, bool one_agent, v1::CheckHealthResponse::Stats& out) {
  out.set_db_size_bytes(stats.bytes);
  out.set_memories(stats.memories);
  out.set_episodes(stats.episodes);
  out.set_profiles(stats.profiles);
  out.set_pending_tasks(stats.pending_tasks);
  Write(stats.projects, *out.mutable_axes()->mutable_project_id());
  Write(stats.channels, *out.mutable_axes()->mutable_channel());
  if (!one_agent) return;
  out.set_agent_memories(stats.memories);
  out.set_agent_episodes(stats.episodes);
}

void Write(const health::HealthReport& report, v1::CheckHealthResponse& out) {
  out.set_status(report.status());
  out.set_total_memories(report.stats.memories);
  for (const health::Issue& issue : report.found) Write(issue, *out.add_issues());
  out.mutable_severity_summary()->set_critical(report.Count(Severity::kCritical));
  out.mutable_severity_summary()->set_warn(report.Count(Severity::kWarn));
  out.mutable_severity_summary()->set_info(report.Count(Severity::kInfo));
  Assign(out.mutable_checks_run(), report.checks_run);
  Assign(out.mutable_not_applicable(), report.not_applicable);
  if (!out.fixed()) return;
  for (const health::Issue& issue : report.remaining) Write(issue, *out.add_remaining());
}

void Write(const health::MigrationReport& report, v1::MigrateChannelAxisResponse& out) {
  out.set_recoverable_total(report.recoverable);
  for (const auto& [channel, count] : report.channels) {
    auto& entry = *out.add_recoverable_by_channel();
    entry.set_channel(channel);
    entry.set_count(count);
  }
  for (const health::MigrationReport::Sample& sample : report.samples) {
    auto& entry = *out.add_samples();
    entry.set_id(sample.id);
    entry.set_recovered_channel(sample.channel);
    entry.set_session_id(sample.session);
  }
  out.set_unrecoverable_total(report.unrecoverable);
  out.set_invalid_metadata_total(report.invalid_metadata);
  Assign(out.mutable_invalid_metadata_ids(), report.invalid_metadata_ids);
  out.set_migrated(report.migrated);
  out.set_globalized(report.globalized);
  out.set_left_locked(report.left_locked);
  out.set_left_duplicate(report.left_duplicate);
}

class HealthService final : public GuardedService<v1::Maintenance> {
 public:
  HealthService(Guard& guard, std::filesystem::path store)
      : GuardedService(guard), store_(std::move(store)) {}

  grpc::Status CheckHealth(ServerContext* context, const v1::CheckHealthRequest* request,
                           v1::CheckHealthResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) {
      const health::HealthQuery query{
          .agent = in.agent_id(),
          .fix = in.fix(),
          .checks = health::SelectHealthChecks({in.checks().begin(), in.checks().end()}),
          .store = store_};
      RETURN_IF_ERROR(RequireKnown(query.checks));
      const health::HealthReport report = health::CheckHealth(core(), call, query);
      out->set_fixed(in.fix() && !call.paused);
      Write(report, *out);
      Write(report.stats, !query.agent.empty(), *out->mutable_stats());
      WriteRepairs(call, in.fix(), report.undo_run, *out->mutable_repairs());
      return absl::OkStatus();
    });
  }

  grpc::Status DeepCheck(ServerContext* context, const v1::DeepCheckRequest* request,
                         v1::DeepCheckResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      const health::Selection checks = health::SelectDeepChecks({in.checks().begin(), in.checks().end()});
      RETURN_IF_ERROR(RequireKnown(checks));
      ASSIGN_OR_RETURN(const health::DeepReport report,
                       health::DeepCheck(core(), call, in.agent_id(), in.fix(), checks));
      out->set_agent_id(in.agent_id());
      Assign(out->mutable_checks_run(), report.checks_run);
      out->set_results(report.results.json());
      out->set_fixed(in.fix() && !call.paused);
      WriteRepairs(call, in.fix(), report.undo_run, *out->mutable_repairs());
      return absl::OkStatus();
    });
  }

  grpc::Status GetSessionFindings(ServerContext* context, const v1::GetSessionFindingsRequest* request,
                                  v1::GetSessionFindingsResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const health::Findings findings,
                       health::GatherFindings(core(), call, store_, in.per_kind_limit()));
      for (const health::Issue& issue : findings.kept) {
        v1::HealthIssue& finding = *out->add_findings();
        WriteFinding(issue, finding);
        ++(*out->mutable_counts_by_kind())[finding.kind()];
        ++(*out->mutable_counts_by_severity())[finding.severity()];
      }
      out->set_total(out->findings_size());
      Assign(out->mutable_capped_kinds(), findings.capped_kinds);
      out->set_per_kind_limit(in.per_kind_limit());
      if (in.include_summary()) out->set_summary(findings.summary);
      out->mutable_meta()->set_server_version(std::string(Version()));
      out->mutable_meta()->set_superauditor(kFindingsFormat);
      return absl::OkStatus();
    });
  }

  grpc::Status MigrateChannelAxis(ServerContext* context, const v1::MigrateChannelAxisRequest* request,
                                  v1::MigrateChannelAxisResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(
          const health::MigrationReport report,
          health::MigrateChannels(core(), call, {in.agent_id(), in.dry_run(), in.globalize_unrecoverable()}));
      out->set_agent_id(in.agent_id());
      out->set_dry_run(in.dry_run() || call.paused);
      out->set_globalize_unrecoverable(in.globalize_unrecoverable());
      Write(report, *out);
      WriteRepairs(call, !in.dry_run(), report.undo_run, *out->mutable_repairs());
      return absl::OkStatus();
    });
  }

  grpc::Status ListUndoRuns(ServerContext* context, const v1::ListUndoRunsRequest* request,
                            v1::ListUndoRunsResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const auto runs, memory::ListRuns(core(), OneOrAll(in.agent_id())));
      for (const storage::UndoRun& run : runs) {
        auto& entry = *out->add_runs();
        entry.set_run(run.id);
        entry.set_reason(run.reason);
        entry.set_started_at(FormatRowTime(run.started));
        entry.set_removed(run.removed);
        entry.set_rewritten(run.rewritten);
      }
      return absl::OkStatus();
    });
  }

  grpc::Status Undo(ServerContext* context, const v1::UndoRequest* request, v1::UndoResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::Undone undone,
                       memory::UndoRun(core(), in.run(), OneOrAll(in.agent_id())));
      out->set_run(in.run());
      out->set_restored(undone.restored);
      out->set_reverted(undone.reverted);
      out->set_left(undone.left);
      return absl::OkStatus();
    });
  }

 private:
  const std::filesystem::path store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeHealthService(Guard& guard, std::filesystem::path store) {
  return std::make_unique<HealthService>(guard, std::move(store));
}

}  // namespace remora::rpc
