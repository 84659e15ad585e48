// What the messages about memories and about episodes have in common.
#pragma once

#include "index-service/memory/records/forget.h"
#include "index-service/memory/records/listing.h"
#include "index-service/memory/records/memories.h"
#include "index-service/rpc/messages/erased_rows.h"
#include "index-service/rpc/messages/request_scope.h"
#include "remora/v1/memories.pb.h"

namespace remora::rpc {

inline void WriteStoreNotes(const memory::WriteNotes& notes, const Settings& settings, v1::WriteNotes& out) {
  if (notes.vectors_ready) out.mutable_blocks()->set_status(*notes.vectors_ready ? "ready" : "queued");
  if (notes.has_passages) *out.mutable_nodes() = out.blocks();
  if (!notes.ahead) return;
  v1::AheadOfClock& ahead = *out.mutable_timestamp_ahead_of_clock();
  ahead.set_timestamp(notes.ahead->timestamp);
  ahead.set_ahead_by_seconds(absl::ToDoubleSeconds(absl::Trunc(notes.ahead->by, absl::Seconds(1))));
  ahead.set_allowance_seconds(settings.future_timestamp_skew_seconds);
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

// The same, where a record of the other kind is a mistake.
template <typename Request>
absl::StatusOr<RecordRef> NamedOfKind(const Request& in, RecordKind kind, int64_t id) {
  ASSIGN_OR_RETURN(const RecordRef ref, NamedBy(in, kind, id));
  if (ref.kind == kind) return ref;
  return kind == RecordKind::kMemory
             ? InvalidArgument("{} is an episode, and this takes a memory, such as mem:12", ref.ToString())
             : InvalidArgument("{} is a memory, and this takes an episode, such as ep:3", ref.ToString());
}

// delete_memory also takes an episode's ref, because it is the one eraser among the everyday tools.
template <typename Request>
absl::Status DeleteNamed(memory::Core& core, const memory::Call& call, const Request& in, RecordKind kind,
                         int64_t id, v1::DeleteResponse& out) {
  ASSIGN_OR_RETURN(const RecordRef ref,
                   kind == RecordKind::kMemory ? NamedBy(in, kind, id) : NamedOfKind(in, kind, id));
  ASSIGN_OR_RETURN(const memory::Went went,
                   memory::DeleteRecord(core, call, ref.kind, {in.agent_id(), ref.id, ProjectOf(in)}));
  out.set_deleted_id(ref.id);
  WriteErasedRows(went, *out.mutable_erased());
  return absl::OkStatus();
}

template <typename Request>
memory::ListQuery ListQueryFrom(const Request& in) {
  return {.agent = in.agent_id(), .project = ProjectOf(in), .limit = in.limit(), .cursor = in.cursor()};
}

template <typename Kind, typename Response>
void WritePaging(const memory::Page<Kind>& page, Response& out) {
  out.set_count(std::ssize(page.rows));
  if (page.next_cursor) out.set_next_cursor(*page.next_cursor);
  if (page.budget_chars) out.set_budget_chars(*page.budget_chars);
  if (page.budget_rows) out.set_budget_rows(*page.budget_rows);
}

template <typename Row, typename Listed>
void WriteListedRecord(const Row& row, Listed& out) {
  out.set_id(row.record.id);
  out.set_agent_id(row.record.agent);
  out.set_project_id(row.record.project);
  out.set_channel(row.record.channel);
  out.set_created_at(row.record.created_at);
  if (row.body_length || row.keywords_length) out.set_ref(row.record.ref().ToString());
}

}  // namespace remora::rpc
