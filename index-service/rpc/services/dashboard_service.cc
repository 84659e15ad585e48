#include "index-service/memory/records/wrong.h"
#include "index-service/memory/status/dashboard_counts.h"
#include "index-service/memory/status/injection_stats.h"
#include "index-service/rpc/messages/request_scope.h"
#include "index-service/rpc/messages/trait_messages.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/dashboard.grpc.pb.h"

namespace remora::rpc {
namespace {

using CountsOut = v1::GetCountsResponse;

void Write(const memory::Tally& tally, CountsOut::Tally& out) {
  out.set_curated(tally.curated);
  out.set_candidates(tally.candidates);
  out.set_turns(tally.turns);
  out.set_episodes(tally.episodes);
  out.set_conversations(tally.conversations);
}

void Write(const memory::Counts::Commonest& names,
           google::protobuf::RepeatedPtrField<CountsOut::Named>& out) {
  for (const auto& [name, count] : names) {
    CountsOut::Named& named = *out.Add();
    named.set_name(name);
    named.set_count(count);
  }
}

void Write(const memory::Counts& counts, CountsOut& out) {
  Write(counts.total, *out.mutable_total());
  for (const auto& [date, tally] : counts.days) {
    CountsOut::Day& day = *out.add_days();
    day.set_day(absl::FormatCivilTime(date));
    Write(tally, *day.mutable_stored());
  }
  Write(counts.projects, *out.mutable_projects());
  Write(counts.kinds, *out.mutable_kinds());
  Write(counts.tags, *out.mutable_tags());
}

void Write(const memory::EntityGraph& graph, v1::GetGraphResponse& out) {
  for (const auto& [id, name, mentions] : graph.entities) {
    v1::GetGraphResponse::Entity& entity = *out.add_entities();
    entity.set_id(id);
    entity.set_name(name);
    entity.set_mention_count(mentions);
  }
  for (const auto& [subject, predicate, object] : graph.relations) {
    v1::GetGraphResponse::Relation& relation = *out.add_relations();
    relation.set_subject(subject);
    relation.set_predicate(predicate);
    relation.set_object(object);
  }
  out.set_entities_omitted(graph.entities_omitted);
}

void Write(const memory::InjectionStats::Lessons& lessons, v1::GetInjectionStatsResponse::Lessons& out) {
  out.set_count(lessons.count);
  for (const auto& [memory, use] : lessons.first) {
    v1::GetInjectionStatsResponse::Lesson& lesson = *out.add_lessons();
    lesson.set_ref(memory.ref().ToString());
    lesson.set_content(memory.content);
    lesson.set_project_id(memory.project);
    lesson.set_timestamp(memory.timestamp);
    WriteTraits(memory.traits, *lesson.mutable_traits());
    lesson.set_given(use.given);
    lesson.set_called_for(use.called_for);
    lesson.set_corrected(use.corrected);
  }
}

void Write(const memory::InjectionStats& stats, v1::GetInjectionStatsResponse& out) {
  if (stats.since) out.set_since(FormatInstant(*stats.since));
  v1::GetInjectionStatsResponse::Tokens& tokens = *out.mutable_tokens();
  tokens.set_total(stats.tokens.total());
  tokens.set_briefing(stats.tokens.briefing);
  tokens.set_prompt(stats.tokens.prompt);
  tokens.set_edit(stats.tokens.edit);
  tokens.set_failure(stats.tokens.failure);
  out.set_conversations(stats.conversations);
  out.set_median_tokens(stats.median_tokens);
  for (const auto& [cost, title] : stats.costliest) {
    v1::GetInjectionStatsResponse::Conversation& conversation = *out.add_costliest();
    conversation.set_conversation(cost.conversation);
    conversation.set_title(title);
    conversation.set_last_at(FormatInstant(cost.last));
    conversation.set_tokens(cost.tokens.total());
  }
  Write(stats.given_most, *out.mutable_given_most());
  Write(stats.never_given, *out.mutable_never_given());
  Write(stats.corrected_again, *out.mutable_corrected_again());
}

void Write(const memory::MarkedWrong& marked, v1::MarkWrongResponse& out) {
  out.set_run(marked.run);
  for (const auto& [ref, what, glimpse] : marked.rows) {
    v1::MarkWrongResponse::Row& row = *out.add_marked();
    row.set_ref(ref.ToString());
    row.set_what(std::string(what));
    row.set_content(glimpse);
  }
}

class DashboardService final : public GuardedService<v1::Dashboard> {
 public:
  using GuardedService::GuardedService;

  grpc::Status OpenDashboard(grpc::ServerContext* context, const v1::OpenDashboardRequest* request,
                             v1::OpenDashboardResponse* out) override {
    return Serve(__func__, context, request, out,
                 [](const memory::Call& /*call*/, const auto& /*in*/) { return absl::OkStatus(); });
  }

  grpc::Status GetCounts(grpc::ServerContext* context, const v1::GetCountsRequest* request,
                         CountsOut* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
                   ASSIGN_OR_RETURN(const memory::Counts counts,
                                    memory::GetCounts(core(), in.agent_id(), ProjectOf(in),
                                                      absl::Minutes(in.utc_offset_minutes())));
                   Write(counts, *out);
                   out->set_project_id(in.project_id());
                   return absl::OkStatus();
                 });
  }

  grpc::Status GetGraph(grpc::ServerContext* context, const v1::GetGraphRequest* request,
                        v1::GetGraphResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
                   ASSIGN_OR_RETURN(const memory::EntityGraph graph,
                                    memory::GetEntityGraph(core(), in.agent_id(), ProjectOf(in), in.limit()));
                   Write(graph, *out);
                   return absl::OkStatus();
                 });
  }

  grpc::Status FindDigests(grpc::ServerContext* context, const v1::FindDigestsRequest* request,
                           v1::FindDigestsResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
          ASSIGN_OR_RETURN(const std::vector<storage::Episode> episodes,
                           memory::FindDigests(core(), in.agent_id(),
                                               {in.conversations().begin(), in.conversations().end()}));
          for (const storage::Episode& episode : episodes) {
            v1::Digest& digest = *out->add_digests();
            digest.set_conversation(episode.conversation);
            digest.set_host(episode.host);
            digest.set_title(episode.title);
          }
          return absl::OkStatus();
        });
  }

  grpc::Status GetInjectionStats(grpc::ServerContext* context, const v1::GetInjectionStatsRequest* request,
                                 v1::GetInjectionStatsResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
                   ASSIGN_OR_RETURN(const memory::InjectionStats stats,
                                    memory::GetInjectionStats(core(), in.agent_id(), ProjectOf(in),
                                                              static_cast<size_t>(in.limit())));
                   Write(stats, *out);
                   return absl::OkStatus();
                 });
  }

  grpc::Status MarkWrong(grpc::ServerContext* context, const v1::MarkWrongRequest* request,
                         v1::MarkWrongResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& call, const auto& in) -> absl::Status {
                   const std::vector<std::string> refs(in.refs().begin(), in.refs().end());
                   ASSIGN_OR_RETURN(const memory::MarkedWrong marked,
                                    memory::MarkWrong(core(), call, in.agent_id(), refs));
                   Write(marked, *out);
                   return absl::OkStatus();
                 });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDashboardService(Guard& guard) {
  return std::make_unique<DashboardService>(guard);
}

}  // namespace remora::rpc
