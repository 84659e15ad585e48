#include "index-service/memory/export.h"

#include "index-service/storage/profile_table.h"
#include "index-service/storage/record_table.h"

namespace remora::memory {

absl::Status Export(Core& core, const ExportOptions& options,
                    absl::FunctionRef<absl::Status(TransferRecord)> emit) {
  storage::RecordFilter filter;
  if (!options.agent.empty()) filter.agent = options.agent;
  return core.database().Read([&](storage::Connection& snapshot) -> absl::Status {
    Header header{
        .version = "cpersona-export/1.0", .agent = options.agent, .exported_at = FormatTimestamp(core.now())};
    ASSIGN_OR_RETURN(header.memories, storage::CountRecords(snapshot, RecordKind::kMemory, filter));
    ASSIGN_OR_RETURN(header.episodes, storage::CountRecords(snapshot, RecordKind::kEpisode, filter));
    ASSIGN_OR_RETURN(std::vector<storage::Profile> profiles,
                     storage::ProfileTable(snapshot).List(filter.agent));
    header.profiles = std::ssize(profiles);
    RETURN_IF_ERROR(emit(std::move(header)));

    const auto emit_record = [&]<typename Kind>(Kind& record) -> absl::Status {
      std::string vector;
      if (options.with_vectors) {
        ASSIGN_OR_RETURN(vector, storage::VectorTable(snapshot).FindAny(record.agent, record.ref()));
      }
      return emit(WithVector<Kind>{std::move(record), std::move(vector)});
    };
    RETURN_IF_ERROR(storage::MemoryTable(snapshot).ForEach(filter, emit_record));
    RETURN_IF_ERROR(storage::EpisodeTable(snapshot).ForEach(filter, emit_record));
    for (storage::Profile& profile : profiles) RETURN_IF_ERROR(emit(std::move(profile)));
    return absl::OkStatus();
  });
}

}  // namespace remora::memory
