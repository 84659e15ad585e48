#include "cli/capture/delivery.h"

#include <ranges>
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

absl::StatusOr<v1::CaptureResponse> Send(Session& session, const v1::CaptureRequest& request) {
  v1::CaptureResponse response;
  session.SpeakFor(request.host(), request.conversation());
  RETURN_IF_ERROR(session.Call("Capture", request, response));
  session.Heed(response.notices());
  Report& report = session.report();
  report.turns.added += response.added();
  report.turns.known += response.known();
  report.candidates += response.candidates();
  report.Add({{Skip::kForgotten, response.forgotten()},
              {Skip::kUndone, response.removed()},
              {Skip::kRepeated, response.boilerplate()},
              {Skip::kTooLong, response.too_long()}});
  if (response.added() > 0) report.projects.insert(request.project_id());
  return response;
}

void AddTurn(Turn turn, v1::CaptureRequest& request) {
  v1::CaptureRequest::Turn& sent = *request.add_turns();
  sent.set_key(std::move(turn.key));
  sent.set_role(kRoleNames.at(static_cast<size_t>(turn.role)));
  sent.set_text(std::move(turn.text));
  sent.set_time(FormatTimestamp(turn.time));
  sent.set_pasted(turn.pasted);
  sent.set_scripted(turn.scripted);
  sent.set_answers(turn.answers);
  sent.set_mid_turn(turn.mid_turn);
  sent.set_former_key(std::move(turn.former_key));
  sent.set_copied_from(std::move(turn.copied_from));
}

// An exchange was held where it ended: "go into shop and fix the test" is about shop.
void PlaceExchanges(std::vector<Turn>& turns) {
  std::string folder;
  for (Turn& turn : std::views::reverse(turns)) {
    if (folder.empty()) folder = turn.folder;
    turn.folder = turn.role == Role::kUser && !turn.mid_turn ? std::exchange(folder, {}) : folder;
  }
}

void AddFiles(Session& session, Destination& destination, const Batch& batch, v1::CaptureRequest& request) {
  for (const std::string& file : batch.files) {
    const std::filesystem::path folder = (destination.folder / file).parent_path();
    const std::string& repository = destination.ProjectIn(session, folder);
    if (destination.folder.empty()) {
      request.add_files(file);
    } else if (repository.empty()) {
      request.add_files(destination.project.Relative(file, destination.folder));
    } else if (repository == request.project_id()) {
      request.add_files(ProjectOf(folder).Relative(file, destination.folder));
    }
  }
}

void AddBookmark(const Bookmark& bookmark, v1::CaptureRequest& request) {
  request.mutable_bookmark()->set_transcript(bookmark.transcript);
  request.mutable_bookmark()->set_state(EncodeFields(bookmark.state));
}

}  // namespace

bool IsFull(const Batch& batch) { return batch.turns.size() >= kMostTurns || batch.bytes >= kMostBytes; }

absl::StatusOr<int64_t> Deliver(Session& session, Destination& destination, Batch batch,
                                const Bookmark* bookmark) {
  v1::CaptureRequest request = EmptyRequest(session, destination);
  int64_t added = 0;
  size_t bytes = 0;
  const auto send = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const v1::CaptureResponse response, Send(session, request));
    added += response.added();
    for (const v1::CaptureResponse::Pause& pause : response.pauses()) {
      destination.pauses[ParseTimestamp(pause.from()).value_or(absl::InfinitePast())] =
          ParseTimestamp(pause.until()).value_or(absl::InfiniteFuture());
    }
    request.clear_turns();
    bytes = 0;
    return absl::OkStatus();
  };
  if (destination.follows_repositories) PlaceExchanges(batch.turns);
  for (Turn& turn : batch.turns) {
    const std::string& repository = destination.ProjectIn(session, turn.folder);
    const std::string& project = repository.empty() ? destination.project.id : repository;
    // An exchange is judged as a whole, so it is split only if it is very long.
    const size_t slack = turn.role == Role::kUser && !turn.mid_turn ? 1 : 2;
    if (std::cmp_greater_equal(request.turns_size(), slack * kMostTurns) || bytes >= slack * kMostBytes ||
        (request.turns_size() > 0 && project != request.project_id())) {
      RETURN_IF_ERROR(send());
    }
    request.set_project_id(project);
    request.set_moved(destination.follows_repositories && !turn.folder.empty());
    bytes += turn.text.size();
    AddTurn(std::move(turn), request);
  }
  request.set_title(batch.title);
  for (std::string& key : batch.retracted) request.add_retracted(std::move(key));
  if (batch.standing) {
    v1::CaptureRequest::Standing& standing = *request.mutable_standing();
    standing.mutable_keys()->Assign(batch.standing->keys.begin(), batch.standing->keys.end());
    if (batch.standing->until != absl::InfiniteFuture())
      standing.set_until(FormatTimestamp(std::max(batch.standing->until, absl::UnixEpoch())));
  }
  AddFiles(session, destination, batch, request);
  if (bookmark != nullptr) AddBookmark(*bookmark, request);
  RETURN_IF_ERROR(send());
  return added;
}

void ListStanding(const Session& session, Conversation& conversation, absl::Time written) {
  if (conversation.skips().contains(Skip::kUnknown)) return;
  std::optional<Standing>& standing = conversation.batch().standing = conversation.TakeStanding();
  if (standing && session.options().occasion != Occasion::kNamed)
    standing->until = std::max(standing->until, written);
}

absl::Status SaveBookmark(Session& session, const Bookmark& bookmark) {
  v1::CaptureRequest request = EmptyRequest(session, {});
  AddBookmark(bookmark, request);
  return Send(session, request).status();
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
