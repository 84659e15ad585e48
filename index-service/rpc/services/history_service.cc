#include <absl/strings/str_split.h>

#include "index-service/memory/changes/digest_text.h"
#include "index-service/memory/compact/conversation_text.h"
#include "index-service/memory/history/list.h"
#include "index-service/memory/history/read.h"
#include "index-service/memory/history/sharing.h"
#include "index-service/rpc/guard/call_metadata.h"
#include "index-service/rpc/messages/request_scope.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/history.grpc.pb.h"

namespace remora::rpc {
namespace {

void WriteConversation(const storage::Episode& digest, v1::ConversationSummary& out) {
  out.set_conversation(digest.conversation);
  if (digest.id != 0) out.set_ref(digest.ref().ToString());
  out.set_editor(digest.host);
  out.set_project_id(digest.project);
  out.set_title(digest.title);
  out.set_start_time(digest.start_time.value_or(""));
  out.set_end_time(digest.end_time.value_or(""));
  out.set_branch(memory::BranchOf(digest));
  for (const absl::string_view file : absl::StrSplit(digest.keywords, '\n', absl::SkipEmpty()))
    out.add_files(std::string(file));
  for (const memory::DigestLine& line : memory::ReadDigest(digest.summary)) {
    if (line.label.empty()) continue;
    v1::ConversationSummary::Line& written = *out.add_lines();
    written.set_label(std::string(line.label));
    written.set_text(line.text);
  }
}

void WriteListing(const history::Listing& listing, v1::ListConversationsResponse& out) {
  for (const auto& [digest, match] : listing.conversations) {
    v1::ConversationSummary& summary = *out.add_conversations();
    WriteConversation(digest, summary);
    if (!match.row) continue;
    summary.mutable_match()->set_ref(match.row->ToString());
    summary.mutable_match()->set_excerpt(match.excerpt);
  }
  if (!listing.next_cursor.empty()) out.set_next_cursor(listing.next_cursor);
}

void WriteReading(const history::Reading& reading, v1::ReadConversationResponse& out) {
  WriteConversation(reading.digest, *out.mutable_summary());
  for (const history::Said& said : reading.rows) {
    v1::ReadConversationResponse::Row& row = *out.add_rows();
    row.set_ref(said.row.ref().ToString());
    row.set_speaker(std::string(history::SpeakerOf(said.row)));
    row.set_time(said.row.timestamp);
    row.set_text(said.row.content);
    row.set_continues(said.continues);
    row.set_outdated(said.outdated);
  }
  if (!reading.next_cursor.empty()) out.set_next_cursor(reading.next_cursor);
}

class HistoryService final : public GuardedService<v1::ConversationHistory> {
 public:
  using GuardedService::GuardedService;

  grpc::Status ListConversations(grpc::ServerContext* context, const v1::ListConversationsRequest* request,
                                 v1::ListConversationsResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
          const history::ListQuery query{.agent = in.agent_id(),
                                         .project = ProjectOf(in),
                                         .words = in.words(),
                                         .branch = in.branch(),
                                         .limit = static_cast<size_t>(in.limit()),
                                         .cursor = in.cursor()};
          ASSIGN_OR_RETURN(const history::Listing listing,
                           history::ListAsked(core(), query, in.since(), in.until(), Zone(*context)));
          WriteListing(listing, *out);
          return absl::OkStatus();
        });
  }

  grpc::Status ReadConversation(grpc::ServerContext* context, const v1::ReadConversationRequest* request,
                                v1::ReadConversationResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
                   ASSIGN_OR_RETURN(const history::Reading reading,
                                    history::Read(core(), in.agent_id(), in.conversation(),
                                                  static_cast<size_t>(in.limit()), in.cursor()));
                   WriteReading(reading, *out);
                   return absl::OkStatus();
                 });
  }

  grpc::Status QuoteConversation(grpc::ServerContext* context, const v1::QuoteConversationRequest* request,
                                 v1::QuoteConversationResponse* out) override {
    return Serve(__func__, context, request, out,
                 [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
                   const auto write = in.hand_over() ? compact::HandOver : compact::QuoteConversation;
                   ASSIGN_OR_RETURN(*out->mutable_text(),
                                    write(core(), in.agent_id(), in.ref(), in.max_tokens(), Zone(*context)));
                   return absl::OkStatus();
                 });
  }

  grpc::Status ShareConversations(grpc::ServerContext* context, const v1::ShareConversationsRequest* request,
                                  v1::ShareConversationsResponse* out) override {
    return Serve(
        __func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) -> absl::Status {
          const std::optional<bool> shared = in.has_shared() ? std::optional(in.shared()) : std::nullopt;
          ASSIGN_OR_RETURN(const std::vector<std::string> projects,
                           history::Share(core(), in.agent_id(), in.project_id(), shared));
          out->mutable_projects()->Assign(projects.begin(), projects.end());
          return absl::OkStatus();
        });
  }

 private:
  static ClientZone Zone(const grpc::ServerContext& context) {
    return ClientZone::Parse(Metadata(context, ClientZone::kKey));
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeHistoryService(Guard& guard) {
  return std::make_unique<HistoryService>(guard);
}

}  // namespace remora::rpc
