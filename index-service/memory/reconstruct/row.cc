#include "index-service/memory/reconstruct/row.h"

#include "common/clock.h"
#include "index-service/memory/changes/edits.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/storage/tables/record_text.h"

namespace remora::reconstruct {
namespace {

Row RowOf(storage::Memory& memory) {
  return {.body = std::move(memory.content),
          .as_of = memory.timestamp.empty() ? memory.created_at : memory.timestamp,
          .msg_id = std::move(memory.msg_id),
          .source_type = memory::ReadStringMembers(memory.source, {"type"}).values.front(),
          .source_id = std::move(memory.source_id)};
}

Row RowOf(storage::Episode& episode) {
  const bool has_start = ParseTimestamp(episode.start_time.value_or("")).has_value();
  return {.body = std::move(episode.summary),
          .as_of = episode.timestamp(),
          .end = has_start ? ParseTimestamp(episode.end_time.value_or("")) : std::nullopt};
}

}  // namespace

absl::StatusOr<std::optional<Row>> ReadRow(storage::Connection& snapshot, std::string_view agent,
                                           RecordRef ref, std::optional<absl::Time> as_of) {
  absl::Status read;
  absl::StatusOr<std::optional<Row>> found = memory::WithRecord(snapshot, agent, ref, [&](auto& record) {
    read = memory::TakeTextAsOf(snapshot, as_of, record).status();
    Row row = RowOf(record);
    row.ref = ref;
    row.project = record.project;
    row.channel = record.channel;
    row.time = ParseTimestamp(row.as_of);
    return row;
  });
  RETURN_IF_ERROR(read);
  return found;
}

bool SameMessage(const Row& a, const Row& b) {
  return !a.msg_id.empty() && a.msg_id == b.msg_id && a.project == b.project;
}

bool Spans(const Row& episode, const Row& memory) {
  return episode.end && memory.ref.kind == RecordKind::kMemory && memory.time &&
         TimeOf(episode) <= *memory.time && *memory.time <= *episode.end &&
         episode.project == memory.project && episode.channel == memory.channel;
}

}  // namespace remora::reconstruct
