#include "index-service/rpc/messages/recall_messages.h"

#include <algorithm>
#include <span>

#include "common/hash.h"
#include "common/status.h"
#include "common/version.h"

namespace remora::rpc {
namespace {

using memory::RecallTrace;
using search::Explanation;
using TraceRow = v1::RecallTrace::Row;

constexpr int64_t kTraceVersion = 2;

int64_t Count(size_t count) { return static_cast<int64_t>(count); }

std::string Spell(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%S%Ez", time, absl::UTCTimeZone());
}

TraceRow& AddRow(RecordRef ref, google::protobuf::RepeatedPtrField<TraceRow>& rows) {
  TraceRow& row = *rows.Add();
  row.set_ref(ref.ToString());
  return row;
}

void WriteNumbers(const Explanation::Numbers& numbers, google::protobuf::Map<std::string, double>& out) {
  for (const auto& [name, number] : numbers) out[std::string(name)] = Rounded(number);
}

void WriteQuestion(const RecallTrace& trace, v1::RecallTrace& out) {
  const Settings& settings = *trace.settings;
  const bool by_confidence = settings.confidence_enabled && settings.confidence_ordering == "legacy";
  out.mutable_policy()->set_scoring(by_confidence ? "confidence" : settings.recall_mode);
  out.mutable_policy()->set_process("gate-then-order");

  v1::RecallTrace::Scope& scope = *out.mutable_scope();
  scope.set_agent_id(trace.agent);
  if (trace.scope.project) scope.set_project_id(*trace.scope.project);
  scope.set_channel(trace.scope.channel);
  scope.set_source_id(trace.scope.source);

  v1::RecallTrace::Request& request = *out.mutable_request();
  request.set_limit(Count(trace.limit));
  request.set_depth(Count(trace.depth));
  request.set_deep(trace.deep);
  request.set_mode(settings.recall_mode);
  request.set_confidence_enabled(settings.confidence_enabled);
  request.set_confidence_ordering(settings.confidence_ordering);
  request.set_episode_penalty(settings.episode_penalty_enabled);
  request.mutable_prior()->set_age_rate(settings.prior_age_rate);
  request.mutable_prior()->set_age_floor(settings.prior_age_floor);
  request.mutable_prior()->set_age_anchor(settings.prior_age_anchor);

  v1::RecallTrace::Config& config = *out.mutable_config();
  config.set_embedding_mode(settings.embedding_mode);
  config.set_embedding_model(trace.model);
  config.set_fts_enabled(settings.fts_enabled);
  config.set_autocut_enabled(settings.autocut_enabled);
}

void WriteSearch(const RecallTrace& trace, v1::RecallTrace& out) {
  for (const auto& [name, rows] : trace.search.arms) {
    v1::RecallTrace::Arm& arm = (*out.mutable_arms())[std::string(name)];
    for (const Explanation::Scored& scored : rows) {
      TraceRow& row = AddRow(scored.ref, *arm.mutable_rows());
      row.set_rank(arm.rows_size() - 1);
      row.set_raw(Rounded(scored.score));
    }
  }
  for (const Explanation::Scored& scored : trace.search.fusion) {
    TraceRow& row = AddRow(scored.ref, *out.mutable_fusion());
    row.set_score(Rounded(scored.score));
    WriteNumbers(scored.votes, *row.mutable_votes());
  }
  for (size_t i = 0; i < trace.searches.size(); ++i) {
    v1::RecallTrace::Stage& stage = *out.add_stages();
    stage.set_stage(Count(i));
    stage.set_searched(std::string(trace.searches[i]));
    if (i + 1 < trace.searches.size()) stage.set_next(std::string(trace.searches[i + 1]));
  }
}

void WriteGate(const RecallTrace& trace, v1::RecallTrace::Gate& out) {
  for (const auto& [ref, verdict] : trace.search.decisions) {
    TraceRow& row = AddRow(ref, *out.mutable_decisions());
    row.set_signal(std::string(verdict.signal));
    row.set_score(Rounded(verdict.score));
    row.set_passed(verdict.passed);
    if (verdict.threshold) row.set_threshold(Rounded(*verdict.threshold));
    if (!verdict.reason.empty()) row.set_reason(std::string(verdict.reason));
  }
  WriteNumbers(trace.search.thresholds, *out.mutable_thresholds());
  out.set_origin(trace.calibrated ? "calibrated" : "setting");
  out.set_pool(Count(trace.pool));
}

void WriteInput(const std::string& step, std::span<const RecordRef> refs, v1::RecallTrace& out) {
  std::string order;
  for (const RecordRef ref : refs) order += ref.ToString();
  v1::RecallTrace::Input& input = (*out.mutable_stage_inputs())[step];
  input.set_rows(std::ssize(refs));
  input.set_order(HexHash(order));
}

void WriteOrder(const RecallTrace& trace, v1::RecallTrace& out) {
  v1::RecallTrace::Autocut& autocut = *out.mutable_autocut();
  for (const RecordRef ref : trace.into_autocut) {
    if (std::ranges::find(trace.into_cue, ref) == trace.into_cue.end()) autocut.add_dropped(ref.ToString());
  }
  autocut.set_fired(autocut.dropped_size() > 0);
  autocut.set_kept(std::ssize(trace.into_cue));

  v1::RecallTrace::Order& order = *out.mutable_order();
  order.set_limit(Count(trace.limit));
  for (size_t i = 0; i < trace.into_cut.size(); ++i) {
    AddRow(trace.into_cut[i], *order.mutable_before_cut());
    if (i >= trace.limit) order.add_cut_by_count(trace.into_cut[i].ToString());
  }
  for (const RecordRef ref : trace.seated) AddRow(ref, *out.mutable_reservation()).set_kind("cue");

  WriteInput("scoring", trace.into_scoring, out);
  WriteInput("autocut", trace.into_autocut, out);
  WriteInput("cue", trace.into_cue, out);
  WriteInput("cut", trace.into_cut, out);
  WriteInput("output", std::span(trace.into_cut).first(std::min(trace.limit, trace.into_cut.size())), out);
}

}  // namespace

absl::StatusOr<std::optional<memory::TimeCue>> ReadTimeCue(const v1::TimeCue& in) {
  return memory::ParseTimeCue(
      {.confidence = in.confidence(),
       .after = in.after(),
       .before = in.before(),
       .unit = in.ago().unit(),
       .value = in.ago().has_value() ? std::optional(in.ago().value()) : std::nullopt});
}

void WriteAdvisory(const memory::Advisory& advisory, v1::Advisory& out) {
  out.set_degraded(true);
  out.set_severity(advisory.fault ? "fault" : "hint");
  out.set_reason(advisory.reason);
  out.set_evidence(advisory.evidence);
  out.set_runbook(advisory.runbook);
}

void WriteCueReport(const memory::CueReport& report, v1::TimeCueReport& out) {
  out.set_policy("interleave-v1");
  if (report.period) {
    out.add_period(Spell(report.period->start));
    out.add_period(Spell(report.period->end));
  }
  if (!report.ignored.empty()) {
    out.set_ignored(std::string(report.ignored));
    return;
  }
  out.set_confidence(std::string(NameOf(report.certainty)));
  out.set_revised(report.revised);
  out.set_moved(Count(report.moved));
  out.set_seated(Count(report.seated));
}

void WriteTrace(const RecallTrace& trace, v1::RecallTrace& out) {
  out.set_trace_version(kTraceVersion);
  out.set_server_version(std::string(Version()));
  WriteQuestion(trace, out);
  WriteSearch(trace, out);
  WriteGate(trace, *out.mutable_gate());
  WriteOrder(trace, out);
  for (const std::string_view code : trace.suspected) out.add_suspected()->set_code(std::string(code));
  for (const auto& [step, time] : trace.timing) {
    (*out.mutable_timing_ms())[std::string(step)] = Rounded(absl::ToDoubleMilliseconds(time));
  }
}

}  // namespace remora::rpc
