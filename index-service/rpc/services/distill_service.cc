#include "index-service/memory/distill/keep.h"
#include "index-service/rpc/messages/request_scope.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/distill.grpc.pb.h"

namespace remora::rpc {
namespace {

distill::Part PartOf(const v1::ConversationPart& in) {
  return {.conversation = in.conversation(), .first = in.first_id(), .last = in.last_id()};
}

distill::Lesson LessonOf(const v1::KeepLessonsRequest::Lesson& in) {
  return {.kind = in.kind(),
          .content = in.content(),
          .when = in.when(),
          .files = {in.files().begin(), in.files().end()},
          .quote = in.quote()};
}

void WriteUnread(const distill::UnreadPart& unread, v1::ListUnreadPartsResponse::Entry& out) {
  out.mutable_part()->set_conversation(unread.part.conversation);
  out.mutable_part()->set_first_id(unread.part.first);
  out.mutable_part()->set_last_id(unread.part.last);
  out.set_project_id(unread.project);
  out.set_time(FormatTimestamp(unread.time));
  out.set_bytes(static_cast<int64_t>(unread.bytes));
}

void WriteOutcome(int64_t outcome, v1::KeepLessonsResponse::Outcome& out) {
  out.set_verdict(std::string(distill::kVerdictNames.at(outcome > 0 ? 0 : static_cast<size_t>(-outcome))));
  if (outcome > 0) out.set_ref(RecordRef{.id = outcome}.ToString());
}

class DistillationService final : public GuardedService<v1::Distillation> {
 public:
  using GuardedService::GuardedService;

  grpc::Status ListUnreadParts(grpc::ServerContext* context, const v1::ListUnreadPartsRequest* request,
                               v1::ListUnreadPartsResponse* out) override {
    return Serve(__func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) {
      ASSIGN_OR_RETURN(const std::vector<distill::UnreadPart> parts,
                       distill::ListUnreadParts(core(), in.agent_id(), ProjectOf(in), in.since()));
      for (const distill::UnreadPart& unread : parts) WriteUnread(unread, *out->add_parts());
      return absl::OkStatus();
    });
  }

  grpc::Status ReadPart(grpc::ServerContext* context, const v1::ReadPartRequest* request,
                        v1::ReadPartResponse* out) override {
    return Serve(__func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) {
      ASSIGN_OR_RETURN(const distill::Reading reading,
                       distill::ReadPart(core(), in.agent_id(), PartOf(in.part())));
      for (const distill::Passage& passage : reading.passages) {
        v1::ReadPartResponse::Turn& turn = *out->add_turns();
        turn.set_speaker(passage.by_user ? "user" : "agent");
        turn.set_text(passage.text);
        turn.set_objected_to(passage.objected_to);
      }
      out->mutable_known()->Assign(reading.known.begin(), reading.known.end());
      return absl::OkStatus();
    });
  }

  grpc::Status KeepLessons(grpc::ServerContext* context, const v1::KeepLessonsRequest* request,
                           v1::KeepLessonsResponse* out) override {
    return Serve(__func__, context, request, out, [&](const memory::Call& call, const auto& in) {
      std::vector<distill::Lesson> lessons;
      std::ranges::transform(in.lessons(), std::back_inserter(lessons), LessonOf);
      ASSIGN_OR_RETURN(const distill::Kept kept, distill::KeepLessons(core(), call, in.agent_id(),
                                                                      PartOf(in.part()), lessons, in.run()));
      out->set_run(kept.run);
      for (const int64_t outcome : kept.outcomes) WriteOutcome(outcome, *out->add_outcomes());
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDistillationService(Guard& guard) {
  return std::make_unique<DistillationService>(guard);
}

}  // namespace remora::rpc
