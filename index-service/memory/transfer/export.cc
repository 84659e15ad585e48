#include "index-service/memory/transfer/export.h"

#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/version_table.h"

namespace remora::memory {
namespace {

using storage::Connection;

std::optional<std::string> Only(const std::string& agent) {
  return agent.empty() ? std::nullopt : std::optional(agent);
}

absl::Status EmitAliasesAndTombstones(Connection& connection, const std::string& only, Emit emit) {
  ASSIGN_OR_RETURN(std::vector<storage::Alias> aliases, storage::ProjectTable(connection, only).Aliases());
  for (storage::Alias& alias : aliases) RETURN_IF_ERROR(emit(std::move(alias)));
  ASSIGN_OR_RETURN(const std::vector<std::string> agents, storage::TombstoneTable::Agents(connection));
  for (const std::string& agent : agents) {
    if (agent.empty() || (!only.empty() && agent != only)) continue;
    ASSIGN_OR_RETURN(const auto tombstones, storage::TombstoneTable(connection, agent).List());
    for (const storage::Tombstone& tombstone : tombstones)
      RETURN_IF_ERROR(emit(OwnedTombstone{agent, tombstone}));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RecordTotals> TotalRecords(Connection& connection, const std::string& agent) {
  const storage::RecordFilter filter{.agent = Only(agent)};
  RecordTotals totals;
  ASSIGN_OR_RETURN(totals.memories, storage::CountRecords(connection, RecordKind::kMemory, filter));
  ASSIGN_OR_RETURN(totals.episodes, storage::CountRecords(connection, RecordKind::kEpisode, filter));
  ASSIGN_OR_RETURN(const auto profiles, storage::ProfileTable(connection).List(filter.agent));
  totals.profiles = std::ssize(profiles);
  return totals;
}

absl::Status EmitRecords(Connection& connection, const ExportOptions& options, Emit emit) {
  const storage::RecordFilter filter{.agent = Only(options.agent)};
  RETURN_IF_ERROR(EmitAliasesAndTombstones(connection, options.agent, emit));
  const auto emit_record = [&]<typename Kind>(Kind& record) -> absl::Status {
    std::string vector;
    if (options.with_vectors) {
      ASSIGN_OR_RETURN(vector, storage::VectorTable(connection).FindAny(record.agent, record.ref()));
    }
    std::vector<storage::Version> versions;
    if constexpr (Kind::kKind == RecordKind::kMemory) {
      ASSIGN_OR_RETURN(versions, storage::VersionTable(connection).Of(record.agent, record.id));
    }
    return emit(WithVector<Kind>{
        .record = std::move(record), .vector = std::move(vector), .versions = std::move(versions)});
  };
  RETURN_IF_ERROR(storage::MemoryTable(connection).ForEach(filter, emit_record));
  RETURN_IF_ERROR(storage::EpisodeTable(connection).ForEach(filter, emit_record));
  ASSIGN_OR_RETURN(std::vector<storage::Profile> profiles,
                   storage::ProfileTable(connection).List(filter.agent));
  for (storage::Profile& profile : profiles) RETURN_IF_ERROR(emit(std::move(profile)));

  storage::AssociationTable associations(connection);
  const auto emit_copy = [&](const auto& declared) { return emit(declared); };
  RETURN_IF_ERROR(associations.ForEachEntity(filter.agent, emit_copy));
  RETURN_IF_ERROR(associations.ForEachMention(filter.agent, emit_copy));
  return associations.ForEachRelation(filter.agent, emit_copy);
}

absl::Status Export(Core& core, const ExportOptions& options, Emit emit) {
  return core.Read([&](Connection& snapshot) -> absl::Status {
    ASSIGN_OR_RETURN(const RecordTotals totals, TotalRecords(snapshot, options.agent));
    ASSIGN_OR_RETURN(const auto declared, storage::AssociationTable(snapshot).Count(Only(options.agent)));
    // The oldest version that will do, so that more releases of CPersona can read it.
    Header header{.version = "cpersona-export/1.0",
                  .agent = options.agent,
                  .exported_at = FormatTimestamp(core.now()),
                  .memories = totals.memories,
                  .episodes = totals.episodes,
                  .profiles = totals.profiles};
    if (declared.entities + declared.relations > 0) {
      header.version = "cpersona-export/1.1";
      header.entities = declared.entities;
      header.mentions = declared.mentions;
      header.relations = declared.relations;
    }
    RETURN_IF_ERROR(emit(std::move(header)));
    return EmitRecords(snapshot, options, emit);
  });
}

}  // namespace remora::memory
