#include "cli/markdown/store_link.h"

#include "client/excluded_writes.h"
#include "client/identify.h"
#include "common/status.h"
#include "remora/v1/curation.pb.h"
#include "remora/v1/mirror.pb.h"

namespace remora::cli::files {
namespace {

using Action = Change::Action;

constexpr int kMostChangesPerCall = 1000;
constexpr size_t kMostBytesPerCall = size_t{16} << 20U;

absl::Status ReadCurated(client::ServiceClient& client, const v1::ReadCuratedRequest& request,
                         absl::FunctionRef<void()> begin, absl::FunctionRef<void(v1::CuratedBatch&)> take) {
  return client.Converse(proto::Method("ReadCurated"), nullptr, [&](client::Stream& stream) {
    begin();
    if (stream.Write(request)) stream.EndWrites();
    for (v1::CuratedBatch batch; stream.Read(batch);) take(batch);
    return absl::OkStatus();
  });
}

Memory FromRow(v1::CuratedBatch::Row& row) {
  return {.id = row.id(),
          .place = {.project = row.project_id(), .kind = row.kind().empty() ? "fact" : row.kind()},
          .text = std::move(*row.mutable_content()),
          .marks = {.pinned = row.pinned(),
                    .resolved = row.resolved(),
                    .tags = {row.tags().begin(), row.tags().end()},
                    .files = {row.files().begin(), row.files().end()},
                    .when = row.when()},
          .born = row.created_micros(),
          .locked = row.locked(),
          .retired = row.retired()};
}

// Only what differs, so that a change made meanwhile to anything else stands.
void WriteChange(const Change& change, v1::ReviseRequest::Change& out) {
  constexpr std::array kNames = {"retire", "restore", "edit", "add"};
  const Memory& was = change.was;
  const Memory& wanted = change.wanted;
  out.set_action(kNames[static_cast<size_t>(change.action)]);
  out.set_memory_id(was.id);
  if (change.action != Action::kAdd) out.set_expected_content(was.text);
  if (wanted.place.project != was.place.project) out.set_project_id(wanted.place.project);
  // Nobody has typed it anew: another store wrote this line, or it is an edit of a memory that has gone.
  out.set_imported(change.action == Action::kAdd &&
                   (change.rival != 0 || change.block->stamp.SameText(Stamp("", wanted))));
  v1::Edits& edits = *out.mutable_edits();
  if (wanted.text != was.text) edits.set_content(wanted.text);
  if (wanted.place.kind != was.place.kind) edits.set_kind(wanted.place.kind);
  const Marks& marks = wanted.marks;
  if (marks.pinned != was.marks.pinned) edits.set_pinned(marks.pinned);
  if (marks.resolved != was.marks.resolved) edits.set_resolved(marks.resolved);
  if (marks.when != was.marks.when) edits.set_when(marks.when);
  if (marks.tags != was.marks.tags)
    edits.mutable_tags()->mutable_values()->Assign(marks.tags.begin(), marks.tags.end());
  if (marks.files != was.marks.files)
    edits.mutable_files()->mutable_values()->Assign(marks.files.begin(), marks.files.end());
}

// The service names one of several changes by its index in the request.
absl::Status NameTheLine(const absl::Status& status, std::span<const Change> changes) {
  for (size_t i = 0; i < changes.size() && !status.ok(); ++i) {
    if (const std::string index = fmt::format("changes[{}]", i); Message(status).starts_with(index)) {
      const std::string_view cause = Message(status).substr(index.size());
      return {status.code(),
              fmt::format("{}: {}", changes[i].where, cause.substr(cause.find_first_not_of(".: ")))};
    }
  }
  return changes.size() == 1 ? Annotate(status, changes[0].where) : status;
}

}  // namespace

absl::StatusOr<Snapshot> StoreLink::Read() {
  v1::ReadCuratedRequest request;
  request.set_agent_id(agent_);
  request.set_project_id(project_);
  client::IdentifyWorkingProject(client_, request);
  Snapshot snapshot;
  const auto take = [&](v1::CuratedBatch& batch) {
    snapshot.origin = fmt::format("{} {}", batch.store_id(), agent_);
    snapshot.project = project_.empty() || !batch.project_id().empty() ? batch.project_id() : project_;
    for (v1::CuratedBatch::Row& row : *batch.mutable_rows())
      snapshot.memories.emplace_hint(snapshot.memories.end(), row.id(), FromRow(row));
  };
  RETURN_IF_ERROR(ReadCurated(client_, request, [&] { snapshot = {}; }, take));
  return snapshot;
}

absl::StatusOr<std::string> StoreLink::Position() {
  v1::ReadCuratedRequest request;
  request.set_agent_id(agent_);
  request.set_position_only(true);
  std::string position;
  RETURN_IF_ERROR(
      ReadCurated(client_, request, [] {}, [&](v1::CuratedBatch& batch) { position = batch.position(); }));
  return position;
}

absl::Status StoreLink::Apply(std::span<Change> changes, Run& run) {
  while (!changes.empty()) {
    v1::ReviseRequest request;
    request.set_agent_id(agent_);
    request.set_reason("files");
    request.set_run(run.number);
    size_t count = 0;
    for (size_t bytes = 0;
         count < changes.size() && count < kMostChangesPerCall && bytes < kMostBytesPerCall;) {
      v1::ReviseRequest::Change& out = *request.add_changes();
      WriteChange(changes[count++], out);
      bytes += out.ByteSizeLong();
    }
    RETURN_IF_ERROR(client::CheckWriteIsNotExcluded(client_, request));
    v1::ReviseResponse response;
    RETURN_IF_ERROR(
        NameTheLine(client_.Call(proto::Method("Revise"), request, response), changes.first(count)));
    if (std::cmp_not_equal(response.ids_size(), count))
      return Internal("the service did not answer every change");
    for (size_t i = 0; i < count; ++i) changes[i].wanted.id = response.ids(static_cast<int>(i));
    if (response.run() != 0) run.number = response.run();
    for (const auto& [kind, number] : response.notices().redacted()) run.redacted[kind] += number;
    changes = changes.subspan(count);
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::files
