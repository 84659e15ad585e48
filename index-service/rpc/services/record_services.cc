// The services that write and list records: Memories, Episodes and Agents.
#include "common/utf8.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/memory/records/agents.h"
#include "index-service/memory/records/episodes.h"
#include "index-service/memory/records/forget.h"
#include "index-service/memory/records/listing.h"
#include "index-service/memory/records/memories.h"
#include "index-service/rpc/services/declarations.h"
#include "index-service/rpc/services/erased_rows.h"
#include "index-service/rpc/services/request_scope.h"
#include "index-service/rpc/services/services.h"
#include "index-service/rpc/services/trait_messages.h"
#include "remora/v1/agents.grpc.pb.h"
#include "remora/v1/episodes.grpc.pb.h"
#include "remora/v1/memories.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using memory::Call;

absl::StatusOr<memory::NewMemory> NewMemoryFrom(const v1::StoreRequest& in) {
  memory::NewMemory out{.agent = in.agent_id(),
                        .project = in.project_id(),
                        .channel = in.channel(),
                        .lock = in.lock(),
                        .imported = in.imported()};
  out.traits = {.kind = in.kind(),
                .tags = {in.tags().begin(), in.tags().end()},
                .files = {in.files().begin(), in.files().end()},
                .pinned = in.pinned()};
  ASSIGN_OR_RETURN(out.traits.validity.from, memory::ReadTime("valid_from", in.valid_from()));
  ASSIGN_OR_RETURN(out.traits.validity.until, memory::ReadTime("valid_until", in.valid_until()));
  ASSIGN_OR_RETURN(out.traits.validity.expires, memory::ReadTime("expires_at", in.expires_at()));
  for (const std::string& ref : in.supersedes()) {
    ASSIGN_OR_RETURN(out.supersedes.emplace_back(), memory::MemoryIdIn("each of supersedes", ref));
  }
  if (in.has_associations()) out.associations = ReadDeclarations(in.associations());
  const auto take = [&out](const auto& form) {
    out.content = form.content();
    out.msg_id = form.id();
    out.timestamp = form.timestamp();
    out.metadata = form.metadata();
    if (form.has_source()) out.source = form.source();
  };
  if (!in.has_message()) {
    take(in);
  } else if (in.has_content() || in.has_id() || in.has_source() || in.has_timestamp() || in.has_metadata()) {
    return InvalidArgument(
        "give content, id, source, timestamp and metadata either in message or beside it, not both");
  } else {
    out.source = "{}";  // In this form an omitted source means nobody.
    take(in.message());
  }
  return out;
}

void Write(const memory::WriteNotes& notes, const Settings& settings, v1::WriteNotes& out) {
  if (notes.vectors_ready) out.mutable_blocks()->set_status(*notes.vectors_ready ? "ready" : "queued");
  if (notes.has_passages) *out.mutable_nodes() = out.blocks();
  if (!notes.ahead) return;
  v1::AheadOfClock& ahead = *out.mutable_timestamp_ahead_of_clock();
  ahead.set_timestamp(notes.ahead->timestamp);
  ahead.set_ahead_by_seconds(absl::ToDoubleSeconds(absl::Trunc(notes.ahead->by, absl::Seconds(1))));
  ahead.set_allowance_seconds(settings.future_timestamp_skew_seconds);
}

void WriteOutcome(const memory::StoreOutcome& outcome, v1::StoreResponse& out) {
  using Result = memory::StoreOutcome::Result;
  out.set_result(outcome.result == Result::kStored ? "stored" : "skipped");
  switch (outcome.result) {
    case Result::kStored:
      out.set_embedded(outcome.embedded);
      break;
    case Result::kKnownMsgId:
      out.set_reason("a memory with this id is already stored");
      break;
    case Result::kTakenMsgId:
      out.set_reason("a memory with this id is already stored, with another text");
      break;
    case Result::kKnownContent:
      out.set_reason("this text is already stored");
      break;
    case Result::kErased:
      out.set_reason("this text has been erased");
      return;
  }
  out.set_id(outcome.id);
  out.set_ref(RecordRef{.id = outcome.id}.ToString());
  out.set_scope(outcome.project.empty() ? "global" : outcome.project);
}

// The record that a request names by its ref, or else by `id`, a record of the kind `kind`.
template <typename Request>
absl::StatusOr<RecordRef> NamedBy(const Request& in, RecordKind kind, int64_t id) {
  if (in.ref().empty()) {
    if (id == 0) return InvalidArgument("give ref, such as {}", RecordRef{kind, 12}.ToString());
    return RecordRef{kind, id};
  }
  const std::optional<RecordRef> ref = RecordRef::Parse(in.ref());
  if (!ref) return InvalidArgument("ref must look like mem:12 or ep:3");
  if (id != 0 && *ref != RecordRef{kind, id})
    return InvalidArgument("ref and the id name different records; give only ref");
  return *ref;
}

template <typename Request>
absl::Status Delete(memory::Core& core, const Call& call, const Request& in, RecordKind kind, int64_t id,
                    v1::DeleteResponse& out) {
  ASSIGN_OR_RETURN(const RecordRef ref, NamedBy(in, kind, id));
  ASSIGN_OR_RETURN(const memory::Went went,
                   memory::DeleteRecord(core, call, ref.kind, {in.agent_id(), ref.id, ProjectOf(in)}));
  out.set_deleted_id(ref.id);
  WriteErasedRows(went, *out.mutable_erased());
  return absl::OkStatus();
}

// Returns the memory's id.
absl::StatusOr<int64_t> SetLock(memory::Core& core, const Call& call, const v1::MemoryRequest& in,
                                bool locked) {
  ASSIGN_OR_RETURN(const RecordRef ref, NamedBy(in, RecordKind::kMemory, in.memory_id()));
  if (ref.kind != RecordKind::kMemory)
    return InvalidArgument("only a memory has a lock; its ref looks like mem:12");
  RETURN_IF_ERROR(memory::SetLocked(core, call, {in.agent_id(), ref.id, ProjectOf(in)}, locked));
  return ref.id;
}

void WriteRelatives(const memory::StoreOutcome& outcome, v1::StoreResponse& out) {
  for (const int64_t id : outcome.superseded) out.add_superseded(RecordRef{.id = id}.ToString());
  for (const memory::Similar& other : outcome.similar) {
    v1::StoreResponse::Similar& similar = *out.add_similar();
    similar.set_ref(other.memory.ref().ToString());
    similar.set_content(memory::Glimpse(other.memory.content));
  }
  if (!outcome.similar.empty())
    out.set_hint("If this outdates a similar memory, store it again with that ref in supersedes.");
}

template <typename Request>
memory::ListQuery ListQueryFrom(const Request& in) {
  return {.agent = in.agent_id(), .project = ProjectOf(in), .limit = in.limit(), .cursor = in.cursor()};
}

absl::StatusOr<memory::ListQuery> MemoryListQueryFrom(const v1::ListMemoriesRequest& in) {
  memory::ListQuery query = ListQueryFrom(in);
  ASSIGN_OR_RETURN(query.before, memory::ReadTime("before", in.before()));
  if (!in.tier().empty()) query.tier = TierNamed(in.tier());
  query.kind = in.kind();
  query.tags.assign(in.tags().begin(), in.tags().end());
  query.conversation = in.conversation();
  query.currency = CurrencyNamed(in.status());
  query.retired = in.status() == "all";
  query.pinned = in.pinned();
  return query;
}

template <typename Kind, typename Response>
void WritePaging(const memory::Page<Kind>& page, Response& out) {
  out.set_count(std::ssize(page.rows));
  if (page.next_cursor) out.set_next_cursor(*page.next_cursor);
  if (page.budget_chars) out.set_budget_chars(*page.budget_chars);
  if (page.budget_rows) out.set_budget_rows(*page.budget_rows);
}

template <typename Row, typename Listed>
void WriteCommon(const Row& row, Listed& out) {
  out.set_id(row.record.id);
  out.set_agent_id(row.record.agent);
  out.set_project_id(row.record.project);
  out.set_channel(row.record.channel);
  out.set_created_at(row.record.created_at);
  if (row.body_length || row.keywords_length) out.set_ref(row.record.ref().ToString());
}

void Write(const memory::Page<storage::Memory>::Row& row, absl::Time now, v1::ListedMemory& out) {
  WriteCommon(row, out);
  WriteTraits(row.record.traits, *out.mutable_traits());
  if (const Currency currency = row.record.traits.validity.At(now); currency != Currency::kCurrent)
    out.set_status(std::string(NameOf(currency)));
  out.set_content(row.record.content);
  out.set_source(row.record.source);
  out.set_timestamp(row.record.timestamp);
  out.set_locked(row.record.locked);
  out.set_msg_id(row.record.msg_id);
  if (row.record.metadata != "{}") out.set_metadata(row.record.metadata);
  if (row.body_length) {
    out.set_content_truncated(true);
    out.set_content_len(*row.body_length);
  }
}

void Write(const memory::Page<storage::Episode>::Row& row, v1::ListedEpisode& out) {
  WriteCommon(row, out);
  out.set_summary(row.record.summary);
  out.set_keywords(row.record.keywords);
  out.set_resolved(row.record.resolved);
  WriteDigest(row.record, out);
  if (row.record.start_time) out.set_start_time(*row.record.start_time);
  if (row.record.end_time) out.set_end_time(*row.record.end_time);
  if (row.body_length) {
    out.set_summary_truncated(true);
    out.set_summary_len(*row.body_length);
  }
  if (row.keywords_length) {
    out.set_keywords_truncated(true);
    out.set_keywords_len(*row.keywords_length);
  }
}

class MemoriesService final : public GuardedService<v1::Memories> {
 public:
  using GuardedService::GuardedService;

  grpc::Status Store(ServerContext* context, const v1::StoreRequest* request,
                     v1::StoreResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::NewMemory input, NewMemoryFrom(in));
      ASSIGN_OR_RETURN(const memory::StoreOutcome outcome, memory::Store(core(), call, input));
      WriteOutcome(outcome, *out);
      out->set_label_removed(memory::Sanitise(input.content) != utf8::Trim(input.content));
      if (in.lock()) out->set_locked(true);
      if (outcome.declared) WriteDeclared(*outcome.declared, *out->mutable_associations());
      Write(outcome.notes, core().settings(), *out->mutable_notes());
      WriteRelatives(outcome, *out);
      return absl::OkStatus();
    });
  }

  grpc::Status ListMemories(ServerContext* context, const v1::ListMemoriesRequest* request,
                            v1::ListMemoriesResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::ListQuery query, MemoryListQueryFrom(in));
      ASSIGN_OR_RETURN(const auto page, memory::ListMemories(core(), query));
      for (const auto& row : page.rows) Write(row, core().now(), *out->add_memories());
      WritePaging(page, *out);
      return absl::OkStatus();
    });
  }

  grpc::Status UpdateMemory(ServerContext* context, const v1::UpdateMemoryRequest* request,
                            v1::UpdateMemoryResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::WriteNotes notes,
                       memory::UpdateMemory(core(), call, {in.agent_id(), in.memory_id(), ProjectOf(in)},
                                            ReadEdits(in.edits())));
      out->set_updated_id(in.memory_id());
      Write(notes, core().settings(), *out->mutable_notes());
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteMemory(ServerContext* context, const v1::MemoryRequest* request,
                            v1::DeleteResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) {
      return Delete(core(), call, in, RecordKind::kMemory, in.memory_id(), *out);
    });
  }

  grpc::Status LockMemory(ServerContext* context, const v1::MemoryRequest* request,
                          v1::LockMemoryResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t id, SetLock(core(), call, in, true));
      out->set_locked_id(id);
      return absl::OkStatus();
    });
  }

  grpc::Status UnlockMemory(ServerContext* context, const v1::MemoryRequest* request,
                            v1::UnlockMemoryResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t id, SetLock(core(), call, in, false));
      out->set_unlocked_id(id);
      return absl::OkStatus();
    });
  }
};

class EpisodesService final : public GuardedService<v1::Episodes> {
 public:
  using GuardedService::GuardedService;

  grpc::Status ArchiveEpisode(ServerContext* context, const v1::ArchiveEpisodeRequest* request,
                              v1::ArchiveEpisodeResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      const memory::NewEpisode input{.agent = in.agent_id(),
                                     .project = in.project_id(),
                                     .channel = in.channel(),
                                     .summary = in.summary(),
                                     .keywords = in.keywords(),
                                     .resolved = in.resolved(),
                                     .history = {in.history().begin(), in.history().end()}};
      ASSIGN_OR_RETURN(const memory::Archived archived, memory::ArchiveEpisode(core(), call, input));
      out->set_episode_id(archived.id);
      Write(archived.notes, core().settings(), *out->mutable_notes());
      return absl::OkStatus();
    });
  }

  grpc::Status ListEpisodes(ServerContext* context, const v1::ListEpisodesRequest* request,
                            v1::ListEpisodesResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      memory::ListQuery query = ListQueryFrom(in);
      query.digests = in.digests();
      ASSIGN_OR_RETURN(const auto page, memory::ListEpisodes(core(), query));
      for (const auto& row : page.rows) Write(row, *out->add_episodes());
      WritePaging(page, *out);
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteEpisode(ServerContext* context, const v1::DeleteEpisodeRequest* request,
                             v1::DeleteResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) {
      return Delete(core(), call, in, RecordKind::kEpisode, in.episode_id(), *out);
    });
  }
};

class AgentsService final : public GuardedService<v1::Agents> {
 public:
  using GuardedService::GuardedService;

  grpc::Status GetProfile(ServerContext* context, const v1::GetProfileRequest* request,
                          v1::GetProfileResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(*out->mutable_profile(), memory::GetProfile(core(), in.agent_id()));
      return absl::OkStatus();
    });
  }

  grpc::Status UpdateProfile(ServerContext* context, const v1::UpdateProfileRequest* request,
                             v1::UpdateProfileResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const bool updated, memory::UpdateProfile(core(), call, in.agent_id(), in.profile()));
      out->set_profiles_updated(updated ? 1 : 0);
      if (!updated) out->set_reason("profile is blank, so the stored one was kept");
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteAgentData(ServerContext* context, const v1::DeleteAgentDataRequest* request,
                               v1::DeleteAgentDataResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const memory::ErasedCounts erased,
                       memory::DeleteAgentData(core(), call, in.agent_id(), in.include_locked()));
      out->set_agent_id(in.agent_id());
      out->set_deleted_memories(erased.memories);
      out->set_deleted_episodes(erased.episodes);
      out->set_deleted_profiles(erased.profiles);
      out->set_deleted_pending_tasks(erased.pending_tasks);
      out->set_deleted_locked(erased.locked);
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeMemoriesService(Guard& guard) {
  return std::make_unique<MemoriesService>(guard);
}
std::unique_ptr<grpc::Service> MakeEpisodesService(Guard& guard) {
  return std::make_unique<EpisodesService>(guard);
}
std::unique_ptr<grpc::Service> MakeAgentsService(Guard& guard) {
  return std::make_unique<AgentsService>(guard);
}

}  // namespace remora::rpc
