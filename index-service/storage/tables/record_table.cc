#include "index-service/storage/tables/record_table.h"

#include <algorithm>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include "common/hash.h"

namespace remora::storage {
namespace {

int64_t HashOf(std::string_view text) { return static_cast<int64_t>(StableHash(text)); }

std::vector<std::string> Lines(std::string_view text) {
  if (text.empty()) return {};
  return absl::StrSplit(std::string(text), '\n');
}

// How a kind of record maps to its table. WithValues and Read follow the order of kNames; a row read has its
// id before them.
template <typename Kind>
struct Columns;

template <>
struct Columns<Memory> {
  static constexpr std::string_view kText = "content";
  static constexpr std::string_view kNoTurn = "tier <> 2";
  static constexpr std::string_view kNames =
      "agent_id, project_id, channel, created_at, created_us, content, msg_id, timestamp, source, metadata, "
      "locked, recall_count, last_recalled_at, source_id, speaker, conversation, memory_kind, tags, files, "
      "pinned, resolved, tier, valid_from_us, valid_until_us, expires_us, superseded_us, retired_us, "
      "successor_id, confirmed_us, written_us, by_client, by_host, by_conversation, shelf, content_hash";

  // Values borrow their text, so they last only as long as the call.
  static absl::Status WithValues(const Memory& m, absl::FunctionRef<absl::Status(Values)> use) {
    const Traits& t = m.traits;
    const Validity& v = t.validity;
    const Provenance& p = m.provenance;
    return use({m.agent,
                m.project,
                m.channel,
                m.created_at,
                m.created,
                m.content,
                m.msg_id,
                m.timestamp,
                m.source,
                m.metadata,
                m.locked,
                m.recall_count,
                m.last_recalled_at,
                m.source_id,
                m.speaker,
                m.conversation,
                t.kind,
                absl::StrJoin(t.tags, "\n"),
                absl::StrJoin(t.files, "\n"),
                t.pinned,
                t.resolved,
                static_cast<int>(t.tier),
                v.from,
                v.until,
                v.expires,
                v.superseded,
                v.retired,
                v.successor,
                t.confirmed,
                p.at,
                p.client,
                p.host,
                p.conversation,
                ShelfOf(t),
                HashOf(m.content)});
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
    m.traits = {.kind = row.Text(17),
                .tags = Lines(row.Bytes(18)),
                .files = Lines(row.Bytes(19)),
                .pinned = row.Flag(20),
                .resolved = row.Flag(21),
                .tier = static_cast<Tier>(row.Integer(22)),
                .validity = {.from = row.OptionalTime(23),
                             .until = row.OptionalTime(24),
                             .expires = row.OptionalTime(25),
                             .superseded = row.OptionalTime(26),
                             .retired = row.OptionalTime(27),
                             .successor = row.Integer(28)},
                .confirmed = row.OptionalTime(29)};
    m.provenance = {row.OptionalTime(30), row.Text(31), row.Text(32), row.Text(33)};
  }
};

template <>
struct Columns<Episode> {
  static constexpr std::string_view kText = "summary";
  static constexpr std::string_view kNoTurn = "TRUE";
  static constexpr std::string_view kNames =
      "agent_id, project_id, channel, created_at, created_us, summary, keywords, start_time, end_time, "
      "resolved, conversation, host, title, summary_hash";

  static absl::Status WithValues(const Episode& e, absl::FunctionRef<absl::Status(Values)> use) {
    return use({e.agent, e.project, e.channel, e.created_at, e.created, e.summary, e.keywords, e.start_time,
                e.end_time, e.resolved, e.conversation, e.host, e.title, HashOf(e.summary)});
  }

  static void Read(const Row& row, Episode& e) {
    e.summary = row.Bytes(6);
    e.keywords = row.Bytes(7);
    e.start_time = row.OptionalText(8);
    e.end_time = row.OptionalText(9);
    e.resolved = row.Flag(10);
    e.conversation = row.Bytes(11);
    e.host = row.Bytes(12);
    e.title = row.Bytes(13);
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

// The rows of the agent $1 whose text is $3, with the hash $2, and which meet `condition`. To PostgreSQL,
// every index that starts with the agent is as good as another while it knows of no such rows, as all through
// an agent's first import. Asking for a range in order leaves it only the index of hashes.
template <typename Kind>
std::string WhereText(std::string_view condition) {
  return fmt::format(
      "WHERE agent_id = $1 AND {0}_hash BETWEEN $2 AND $2 AND {0} = $3 AND {1} ORDER BY {0}_hash",
      Columns<Kind>::kText, condition);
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
  RETURN_IF_ERROR(Columns<Kind>::WithValues(record, [&](const Values& values) {
    static const std::string sql = fmt::format("INSERT INTO {} ({}) VALUES ({})", TableOf(Kind::kKind),
                                               Columns<Kind>::kNames, Placeholders(values.size()));
    ASSIGN_OR_RETURN(record.id, connection_.Insert(sql, values));
    return absl::OkStatus();
  }));
  return ChangeLog(connection_).Note(agent, record.ref());
}

template <typename Kind>
absl::Status RecordTable<Kind>::Replace(const LockedAgent& agent, const Kind& record) {
  RETURN_IF_ERROR(Columns<Kind>::WithValues(record, [&](Values values) {
    static const std::string sql =
        fmt::format("UPDATE {} SET ({}) = ({}) WHERE id = ${}", TableOf(Kind::kKind), Columns<Kind>::kNames,
                    Placeholders(values.size()), values.size() + 1);
    values.emplace_back(record.id);
    return connection_.Run(sql, values);
  }));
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
  static const std::string sql = Select<Kind>(WhereText<Kind>(Columns<Kind>::kNoTurn));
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

absl::StatusOr<std::vector<Memory>> MemoriesWithMsgIdFrom(Connection& connection, std::string_view agent,
                                                          std::string_view prefix) {
  static const std::string sql =
      Select<Memory>("WHERE agent_id = $1 AND msg_id >= $2 AND msg_id < $3 AND msg_id <> ''");
  return AllById<Memory>(connection, sql, {agent, prefix, std::string(prefix) + "~"});
}

absl::StatusOr<std::vector<Memory>> PredecessorsOf(Connection& connection, std::string_view agent,
                                                   int64_t id) {
  static const std::string sql =
      Select<Memory>("WHERE agent_id = $1 AND successor_id = $2 AND successor_id <> 0");
  return AllById<Memory>(connection, sql, {agent, id});
}

absl::StatusOr<bool> HasTurnWithText(Connection& connection, std::string_view agent, std::string_view project,
                                     std::string_view text) {
  // "tier + 0" keeps the planner off the indexes of tiers.
  static const std::string sql =
      "SELECT 1 FROM memories " + WhereText<Memory>("project_id = $4 AND tier + 0 = 2");
  ASSIGN_OR_RETURN(const int64_t found, connection.Number(sql, {agent, HashOf(text), text, project}));
  return found != 0;
}

absl::StatusOr<std::optional<Episode>> FindDigest(Connection& connection, std::string_view agent,
                                                  std::string_view conversation) {
  static const std::string sql =
      Select<Episode>("WHERE agent_id = $1 AND conversation = $2 AND conversation <> ''");
  return connection.First(sql, {agent, conversation}, ReadRecord<Episode>);
}

absl::StatusOr<int64_t> CountLockedMemories(Connection& connection, std::string_view agent) {
  return connection.Number("SELECT count(*) FROM memories WHERE agent_id = $1 AND locked = 1", {agent});
}

}  // namespace remora::storage
