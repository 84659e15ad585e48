#include "index-service/memory/cpersona/reader.h"

#include <nlohmann/json.hpp>

#include "common/os/file.h"
#include "common/utf8.h"

namespace remora::cpersona {
namespace {

using memory::TransferRecord;
using storage::Connection;
using storage::Row;

constexpr int64_t kOldestSchema = 13;
constexpr int64_t kSchemaWithAssociations = 15;
constexpr int64_t kSchemaWithFolders = 21;
constexpr int64_t kSchemaWithModels = 18;
constexpr int64_t kNewestSchema = 21;

// SQLite stores any bytes as text.
std::string Text(const Row& row, int column) { return utf8::Repair(row.Bytes(column)); }

std::optional<std::string> OptionalText(const Row& row, int column) {
  return row.IsNull(column) ? std::nullopt : std::optional(Text(row, column));
}

storage::Record ReadCommon(const Row& row) {
  return {.id = row.Integer(0),
          .agent = Text(row, 1),
          .project = Text(row, 2),
          .channel = Text(row, 3),
          .created_at = Text(row, 4)};
}

TransferRecord ReadMemory(const Row& row) {
  storage::Memory memory{ReadCommon(row)};
  memory.content = Text(row, 6);
  memory.msg_id = Text(row, 7);
  memory.timestamp = Text(row, 8);
  memory.source = Text(row, 9);
  memory.metadata = Text(row, 10);
  memory.locked = row.Flag(11);
  memory.recall_count = row.Integer(12);
  memory.last_recalled_at = OptionalText(row, 13);
  return memory::WithVector<storage::Memory>{std::move(memory), row.Text(5), Text(row, 14)};
}

TransferRecord ReadEpisode(const Row& row) {
  storage::Episode episode{ReadCommon(row)};
  episode.summary = Text(row, 6);
  episode.keywords = Text(row, 7);
  episode.start_time = OptionalText(row, 8);
  episode.end_time = OptionalText(row, 9);
  episode.resolved = row.Flag(10);
  return memory::WithVector<storage::Episode>{std::move(episode), row.Text(5), Text(row, 11)};
}

TransferRecord ReadProfile(const Row& row) {
  return storage::Profile{Text(row, 1), Text(row, 2), Text(row, 3), Text(row, 4), Text(row, 5)};
}

TransferRecord ReadEntity(const Row& row) {
  storage::Entity entity{.id = row.Integer(0),
                         .agent = Text(row, 1),
                         .project = Text(row, 2),
                         .channel = Text(row, 3),
                         .names = {{.spelling = Text(row, 4)}},
                         .declared = {Text(row, 5), Text(row, 6)}};
  for (const auto& alias : nlohmann::json::parse(Text(row, 7), nullptr, /*allow_exceptions=*/false)) {
    if (alias.is_string()) entity.names.push_back({.spelling = alias.get<std::string>()});
  }
  return entity;
}

TransferRecord ReadMention(const Row& row) {
  return storage::Mention{row.Integer(0), memory::ReadRef(row.Bytes(1)), {Text(row, 2), Text(row, 3)}};
}

TransferRecord ReadRelation(const Row& row) {
  return storage::Relation{.id = row.Integer(0),
                           .agent = Text(row, 1),
                           .project = Text(row, 2),
                           .channel = Text(row, 3),
                           .subject = memory::ReadNode(row.Bytes(4), row.Integer(5)),
                           .predicate = Text(row, 6),
                           .object = memory::ReadNode(row.Bytes(7), row.Integer(8)),
                           .anchor = memory::ReadAnchor(row.Bytes(9)),
                           .declared = {Text(row, 10), Text(row, 11)}};
}

TransferRecord ReadFolder(const Row& row) {
  return memory::Folder{row.Integer(0), row.Integer(1), Text(row, 2)};
}

TransferRecord ReadMember(const Row& row) {
  return memory::FolderMember{memory::ReadRef(row.Bytes(1)), row.Integer(0)};
}

// The first column is the id that a problem is reported under.
struct Table {
  int64_t since = 0;
  std::string_view select;
  TransferRecord (*read)(const Row&) = nullptr;
};

constexpr auto kTables = std::to_array<Table>({
    {kOldestSchema,
     "SELECT id, agent_id, project_id, channel, created_at, embedding, content, msg_id, timestamp, source, "
     "metadata, locked, recall_count, last_recalled_at, {model} FROM memories ORDER BY id",
     ReadMemory},
    {kOldestSchema,
     "SELECT id, agent_id, project_id, channel, created_at, embedding, summary, keywords, start_time, "
     "end_time, resolved, {model} FROM episodes ORDER BY id",
     ReadEpisode},
    {kOldestSchema, "SELECT id, agent_id, user_id, project_id, content, updated_at FROM profiles ORDER BY id",
     ReadProfile},
    {kSchemaWithAssociations,
     "SELECT id, agent_id, project_id, channel, name, declared_by, created_at, "
     "(SELECT json_group_array(CAST(alias AS TEXT)) FROM entity_aliases WHERE entity_id = entities.id) "
     "FROM entities ORDER BY id",
     ReadEntity},
    {kSchemaWithAssociations, "SELECT entity_id, ref, declared_by, created_at FROM entity_mentions",
     ReadMention},
    {kSchemaWithAssociations,
     "SELECT id, agent_id, project_id, channel, subject_kind, subject_id, predicate, object_kind, object_id, "
     "anchor_ref, declared_by, declared_at FROM relations ORDER BY id",
     ReadRelation},
    {kSchemaWithFolders, "SELECT id, parent_id, name FROM folders", ReadFolder},
    {kSchemaWithFolders, "SELECT folder_id, ref FROM folder_members", ReadMember},
});

absl::StatusOr<int64_t> SchemaVersion(Connection& database) {
  ASSIGN_OR_RETURN(const int64_t version, database.Number("SELECT max(version) FROM schema_version"));
  if (version >= kOldestSchema && version <= kNewestSchema) return version;
  return InvalidArgument(
      "the database has CPersona's schema {}, and Remora reads {} to {}; export it with CPersona, and import "
      "that",
      version, kOldestSchema, kNewestSchema);
}

// Only the user's own choice is taken. The thresholds beside it were measured on CPersona's scores.
absl::Status ReadSidecar(const std::filesystem::path& path, memory::RecordSink sink) {
  const std::string text = ReadFile(path).value_or("");
  if (text.empty()) return absl::OkStatus();
  const auto sidecar = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!sidecar.is_object())
    return sink(
        0, memory::Unreadable{"the calibration file is damaged, so no recall precision was carried over"});
  const auto betas = sidecar.find("agent_betas");
  if (betas == sidecar.end() || !betas->is_object()) return absl::OkStatus();
  for (const auto& [agent, beta] : betas->items()) {
    if (beta.is_number() && beta.get<double>() > 0)
      RETURN_IF_ERROR(sink(0, memory::Preference{agent, beta.get<double>()}));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadDatabase(const storage::StagedDatabase& staged, memory::RecordSink sink,
                          absl::FunctionRef<void(double)> progress) {
  absl::Status taken;  // Kept apart, because the sink's failures are not the file's.
  const auto read = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const auto database, staged.OpenToRead());
    ASSIGN_OR_RETURN(const int64_t version, SchemaVersion(*database));
    ASSIGN_OR_RETURN(
        const int64_t total,
        database->Number("SELECT 1 + (SELECT count(*) FROM memories) + (SELECT count(*) FROM episodes)"));
    int64_t done = 0;
    for (const Table& table : kTables) {
      if (version < table.since || !taken.ok()) continue;
      const std::string select =
          fmt::format(fmt::runtime(table.select),
                      fmt::arg("model", version < kSchemaWithModels ? "''" : "embedding_model"));
      RETURN_IF_ERROR(database->Query(select, {}, [&](const Row& row) {
        progress(static_cast<double>(std::min(++done, total)) / static_cast<double>(total));
        taken = sink(row.Integer(0), table.read(row));
        return taken.ok();
      }));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Annotate(staged.BlameSender(read()), "nothing was imported"));
  RETURN_IF_ERROR(taken);
  return ReadSidecar(PartPath(staged.path(), DatabaseChunk::Part::kSidecar), sink);
}

}  // namespace remora::cpersona
