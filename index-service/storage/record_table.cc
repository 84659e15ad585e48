#include "index-service/storage/record_table.h"

#include <algorithm>

#include "common/hash.h"

namespace remora::storage {
namespace {

int64_t HashOf(std::string_view text) { return static_cast<int64_t>(StableHash(text)); }

// How a kind of record maps to its table. Values and Read follow the order of kNames; a row read has its
// id before them.
template <typename Kind>
struct Columns;

template <>
struct Columns<Memory> {
  static constexpr std::string_view kText = "content";
  static constexpr std::string_view kNames =
      "agent_id, project_id, channel, created_at, created_us, content, msg_id, timestamp, source, metadata, "
      "locked, "
      "recall_count, last_recalled_at, source_id, speaker, conversation, content_hash";

  static Values Of(const Memory& m) {
    return {m.agent,        m.project,        m.channel,          m.created_at, m.created,
            m.content,      m.msg_id,         m.timestamp,        m.source,     m.metadata,
            m.locked,       m.recall_count,   m.last_recalled_at, m.source_id,  m.speaker,
            m.conversation, HashOf(m.content)};
  }

  static void Read(const Row& row, Memory& m) {
    m.content = row.Bytes(6);
    m.msg_id = row.Bytes(7);
    m.timestamp = row.Bytes(8);
    m.source = row.Bytes(9);
    m.metadata = row.Bytes(10);
    m.locked = row.Flag(11);
    m.recall_count = row.Integer(12);
    m.last_recalled_at = row.OptionalText(13);
    m.source_id = row.Bytes(14);
    m.speaker = row.Bytes(15);
    m.conversation = row.Bytes(16);
  }
};

template <>
struct Columns<Episode> {
  static constexpr std::string_view kText = "summary";
  static constexpr std::string_view kNames =
      "agent_id, project_id, channel, created_at, created_us, summary, keywords, start_time, end_time, "
      "resolved, "
      "summary_hash";

  static Values Of(const Episode& e) {
    return {e.agent,    e.project,    e.channel,  e.created_at, e.created,        e.summary,
            e.keywords, e.start_time, e.end_time, e.resolved,   HashOf(e.summary)};
  }

  static void Read(const Row& row, Episode& e) {
    e.summary = row.Bytes(6);
    e.keywords = row.Bytes(7);
    e.start_time = row.OptionalText(8);
    e.end_time = row.OptionalText(9);
    e.resolved = row.Flag(10);
  }
};

template <typename Kind>
Kind ReadRecord(const Row& row) {
  Kind record;
  record.id = row.Integer(0);
  record.agent = row.Bytes(1);
  record.project = row.Bytes(2);
  record.channel = row.Bytes(3);
  record.created_at = row.Bytes(4);
  record.created = row.Time(5);
  Columns<Kind>::Read(row, record);
  return record;
}

template <typename Kind>
std::string Select(std::string_view clauses) {
  return fmt::format("SELECT id, {} FROM {} {}", Columns<Kind>::kNames, TableOf(Kind::kKind), clauses);
}

std::string Placeholders(size_t count) {
  std::string list = "$1";
  for (size_t position = 2; position <= count; ++position) list += fmt::format(", ${}", position);
  return list;
}

// Sorted here: given an ORDER BY, SQLite prefers the index that is in id order to the one that selects.
template <typename Kind>
absl::StatusOr<std::vector<Kind>> AllById(Connection& connection, std::string_view sql,
                                          const Values& arguments) {
  ASSIGN_OR_RETURN(std::vector<Kind> records, connection.All(sql, arguments, ReadRecord<Kind>));
  std::ranges::sort(records, {}, &Kind::id);
  return records;
}

}  // namespace

template <typename Kind>
absl::Status RecordTable<Kind>::Insert(const LockedAgent& agent, Kind& record) {
  record.agent = agent.id;
  const Values values = Columns<Kind>::Of(record);
  static const std::string sql = fmt::format("INSERT INTO {} ({}) VALUES ({})", TableOf(Kind::kKind),
                                             Columns<Kind>::kNames, Placeholders(values.size()));
  ASSIGN_OR_RETURN(record.id, connection_.Insert(sql, values));
  return ChangeLog(connection_).Note(agent, record.ref());
}

template <typename Kind>
absl::Status RecordTable<Kind>::Replace(const LockedAgent& agent, const Kind& record) {
  Values values = Columns<Kind>::Of(record);
  static const std::string sql =
      fmt::format("UPDATE {} SET ({}) = ({}) WHERE id = ${}", TableOf(Kind::kKind), Columns<Kind>::kNames,
                  Placeholders(values.size()), values.size() + 1);
  values.emplace_back(record.id);
  RETURN_IF_ERROR(connection_.Run(sql, values));
  return ChangeLog(connection_).Note(agent, record.ref());
}

template <typename Kind>
absl::Status RecordTable<Kind>::Delete(const LockedAgent& agent, int64_t id) {
  RETURN_IF_ERROR(connection_.Run(
      fmt::format("DELETE FROM {} WHERE agent_id = $1 AND id = $2", TableOf(Kind::kKind)), {agent.id, id}));
  return ChangeLog(connection_).Note(agent, {Kind::kKind, id});
}

template <typename Kind>
absl::StatusOr<int64_t> RecordTable<Kind>::DeleteAll(const LockedAgent& agent) {
  return connection_.Change(fmt::format("DELETE FROM {} WHERE agent_id = $1", TableOf(Kind::kKind)),
                            {agent.id});
}

template <typename Kind>
absl::StatusOr<std::optional<Kind>> RecordTable<Kind>::Find(int64_t id) {
  static const std::string sql = Select<Kind>("WHERE id = $1");
  return connection_.First(sql, {id}, ReadRecord<Kind>);
}

template <typename Kind>
absl::StatusOr<std::optional<Kind>> RecordTable<Kind>::Find(std::string_view agent, int64_t id) {
  ASSIGN_OR_RETURN(std::optional<Kind> record, Find(id));
  if (record && record->agent != agent) record.reset();
  return record;
}

template <typename Kind>
absl::StatusOr<std::vector<Kind>> RecordTable<Kind>::WithText(std::string_view agent, std::string_view text) {
  static const std::string sql =
      Select<Kind>(fmt::format("WHERE agent_id = $1 AND {0}_hash = $2 AND {0} = $3", Columns<Kind>::kText));
  return AllById<Kind>(connection_, sql, {agent, HashOf(text), text});
}

template <typename Kind>
absl::Status RecordTable<Kind>::Walk(const RecordFilter& filter, Visitor<Kind&> visit) {
  return connection_.Query(Select<Kind>(fmt::format("{} {}", filter.Where(), filter.OrderBy())),
                           filter.arguments(), [&](const Row& row) {
                             Kind record = ReadRecord<Kind>(row);
                             return visit(record);
                           });
}

template <typename Kind>
absl::Status RecordTable<Kind>::ForEach(const RecordFilter& filter,
                                        absl::FunctionRef<absl::Status(Kind&)> visit) {
  absl::Status visited;
  RETURN_IF_ERROR(Walk(filter, [&](Kind& record) {
    visited = visit(record);
    return visited.ok();
  }));
  return visited;
}

template class RecordTable<Memory>;
template class RecordTable<Episode>;

absl::StatusOr<std::vector<Memory>> MemoriesWithMsgId(Connection& connection, std::string_view agent,
                                                      std::string_view msg_id) {
  static const std::string sql = Select<Memory>("WHERE agent_id = $1 AND msg_id = $2 AND msg_id <> ''");
  return AllById<Memory>(connection, sql, {agent, msg_id});
}

absl::StatusOr<int64_t> CountLockedMemories(Connection& connection, std::string_view agent) {
  return connection.Number("SELECT count(*) FROM memories WHERE agent_id = $1 AND locked = 1", {agent});
}

}  // namespace remora::storage
