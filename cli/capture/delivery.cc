#include "cli/capture/delivery.h"

#include "common/clock.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/capture.pb.h"

namespace remora::cli::capture {
namespace {

// Small enough that other clients' writes do not wait long behind one.
constexpr size_t kMostTurns = 200;
constexpr size_t kMostBytes = size_t{512} << 10U;

v1::CaptureRequest EmptyRequest(const Session& session, const Destination& destination) {
  v1::CaptureRequest request;
  request.set_agent_id(session.options().agent);
  request.set_dry_run(session.options().dry_run);
  request.set_host(destination.editor);
  request.set_conversation(destination.conversation);
  request.set_project_id(destination.project.id);
  return request;
}

absl::StatusOr<int64_t> Send(Session& session, const v1::CaptureRequest& request) {
  v1::CaptureResponse response;
  session.SpeakFor(request.host(), request.conversation());
  RETURN_IF_ERROR(session.Call("Capture", request, response));
  session.Heed(response.notices());
  Report& report = session.report();
  report.turns.added += response.added();
  report.turns.known += response.known();
  report.candidates += response.candidates();
  report.Add({{Skip::kForgotten, response.forgotten()},
              {Skip::kRepeated, response.boilerplate()},
              {Skip::kTooLong, response.too_long()}});
  if (response.added() > 0) report.projects.insert(request.project_id());
  return response.added();
}

}  // namespace

bool IsFull(const Batch& batch) { return batch.turns.size() >= kMostTurns || batch.bytes >= kMostBytes; }

absl::StatusOr<int64_t> Deliver(Session& session, const Destination& destination, Batch batch,
                                const Bookmark* bookmark) {
  v1::CaptureRequest request = EmptyRequest(session, destination);
  int64_t added = 0;
  size_t bytes = 0;
  for (Turn& turn : batch.turns) {
    // An exchange is judged as a whole, so it is split only if it is very long.
    const size_t slack = turn.role == Role::kUser ? 1 : 2;
    if (std::cmp_greater_equal(request.turns_size(), slack * kMostTurns) || bytes >= slack * kMostBytes) {
      ASSIGN_OR_RETURN(const int64_t count, Send(session, request));
      added += count;
      request.clear_turns();
      bytes = 0;
    }
    bytes += turn.text.size();
    v1::CaptureRequest::Turn& sent = *request.add_turns();
    sent.set_key(std::move(turn.key));
    sent.set_role(kRoleNames.at(static_cast<size_t>(turn.role)));
    sent.set_text(std::move(turn.text));
    sent.set_time(FormatTimestamp(turn.time));
    sent.set_pasted(turn.pasted);
    sent.set_copied_from(std::move(turn.copied_from));
  }
  request.set_title(batch.title);
  for (std::string& key : batch.retracted) request.add_retracted(std::move(key));
  for (const std::string& file : batch.files)
    request.add_files(destination.folder.empty() ? file
                                                 : destination.project.Relative(file, destination.folder));
  if (bookmark != nullptr) {
    request.mutable_bookmark()->set_transcript(bookmark->transcript);
    request.mutable_bookmark()->set_state(EncodeFields(bookmark->state));
  }
  ASSIGN_OR_RETURN(const int64_t count, Send(session, request));
  return added + count;
}

absl::StatusOr<Bookmark> FetchBookmark(Session& session, const std::filesystem::path& transcript) {
  v1::GetBookmarkRequest request;
  request.set_agent_id(session.options().agent);
  request.set_transcript(utf8::Repair(transcript.native()));
  v1::Bookmark saved;
  RETURN_IF_ERROR(session.Call("GetBookmark", request, saved));
  return Bookmark{.transcript = request.transcript(),
                  .state = DecodeFields(saved.state()),
                  .read_again = saved.read_again()};
}

}  // namespace remora::cli::capture
