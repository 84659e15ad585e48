#include "index-service/resident/stored_text_finder.h"

#include "index-service/storage/tables/record_text.h"

namespace remora::memory {

absl::Status StoredTextFinder::Propose(std::string_view fragment, absl::FunctionRef<bool(RecordRef)> wanted,
                                       absl::FunctionRef<bool(RecordRef, std::string_view)> visit) {
  absl::Status status;
  bool go_on = true;
  // Episodes first: they are few, and on a common fragment the visitor may stop before the memories end.
  for (const RecordKind kind : {RecordKind::kEpisode, RecordKind::kMemory}) {
    RETURN_IF_ERROR(snapshot_.ProposeContaining(kind, agent_, fragment, [&](int64_t id) {
      const RecordRef ref{kind, id};
      if (!wanted(ref)) return true;
      const absl::StatusOr<bool> answer = Read(ref, visit);
      status = answer.status();
      go_on = answer.value_or(false);
      return go_on;
    }));
    if (!go_on) break;
  }
  return status;
}

absl::StatusOr<bool> StoredTextFinder::Read(RecordRef ref,
                                            absl::FunctionRef<bool(RecordRef, std::string_view)> visit) {
  ASSIGN_OR_RETURN(const std::optional<bool> answer,
                   WithRecord(snapshot_, agent_, ref,
                              [&](const auto& record) { return visit(ref, SearchTextOf(record)); }));
  return answer.value_or(true);
}

}  // namespace remora::memory
