#include "index-service/storage/tables/record_table.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <array>
#include <string>

#include "index-service/storage/tables/record_columns.h"
#include "index-service/storage/uids.h"

namespace remora::storage {
namespace {

// One for each column, in order. They borrow from `record` and `texts`.
template <typename Kind>
Values BindRecord(const Kind& record, BoundTexts& texts) {
  const auto columns = RecordColumns<Kind>();
  Values values;
  values.reserve(columns.size() + 1);  // An update adds the id.
  for (const RecordColumn<Kind>& column : columns) values.push_back(column.bind(record, texts));
  return values;
}

std::string Placeholders(size_t count) {
  std::string list = "$1";
  for (size_t position = 2; position <= count; ++position) list += fmt::format(", ${}", position);
  return list;
}

// The rows of the agent $1 whose text is $3, with the hash $2, and which meet `condition`. Without statistics
// for the agent, as during its first import, PostgreSQL may pick any index that starts with agent_id. BETWEEN
// with ORDER BY forces the index of hashes.
template <typename Kind>
std::string WhereText(std::string_view condition) {
  return fmt::format(
      "WHERE agent_id = $1 AND {0}_hash BETWEEN $2 AND $2 AND {0} = $3 AND {1} ORDER BY {0}_hash",
      TextColumn(Kind::kKind), condition);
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
  if (record.uid == 0) record.uid = NewUid(record);
  static const std::string sql = fmt::format("INSERT INTO {} ({}) VALUES ({})", TableOf(Kind::kKind),
                                             ColumnNames<Kind>(), Placeholders(RecordColumns<Kind>().size()));
  BoundTexts texts;
  ASSIGN_OR_RETURN(record.id, connection_.Insert(sql, BindRecord(record, texts)));
  return ChangeLog(connection_).Note(agent, record.ref());
}

template <typename Kind>
absl::Status RecordTable<Kind>::Replace(const LockedAgent& agent, const Kind& record) {
  if constexpr (Kind::kKind == RecordKind::kMemory) {
    Kind dated = record;
    dated.changed = std::max(absl::Now(), record.changed.value_or(absl::UnixEpoch()) + absl::Microseconds(1));
    return Overwrite(agent, dated);
  } else {
    return Overwrite(agent, record);
  }
}

template <typename Kind>
absl::Status RecordTable<Kind>::Overwrite(const LockedAgent& agent, const Kind& record) {
  static const std::string sql =
      fmt::format("UPDATE {} SET ({}) = ({}) WHERE id = ${}", TableOf(Kind::kKind), ColumnNames<Kind>(),
                  Placeholders(RecordColumns<Kind>().size()), RecordColumns<Kind>().size() + 1);
  BoundTexts texts;
  Values values = BindRecord(record, texts);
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
  static const std::string sql = SelectRecords<Kind>("WHERE id = $1");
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
      SelectRecords<Kind>(WhereText<Kind>(Kind::kKind == RecordKind::kMemory ? "tier <> 2" : "TRUE"));
  return AllById<Kind>(connection_, sql, {agent, TextHash(text), text});
}

template <typename Kind>
absl::StatusOr<std::vector<Kind>> RecordTable<Kind>::WithUid(std::string_view agent, int64_t uid) {
  // BETWEEN and ORDER BY are there for the reason that WhereText gives.
  static const std::string sql =
      SelectRecords<Kind>(fmt::format("WHERE agent_id = $1 AND uid BETWEEN $2 AND $2 AND {} ORDER BY uid",
                                      Kind::kKind == RecordKind::kMemory ? "tier <> 2" : "TRUE"));
  return AllById<Kind>(connection_, sql, {agent, uid});
}

template <typename Kind>
absl::Status RecordTable<Kind>::Walk(const RecordFilter& filter, Visitor<Kind&> visit) {
  return connection_.Query(SelectRecords<Kind>(fmt::format("{} {}", filter.Where(), filter.OrderBy())),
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
  static const std::string sql =
      SelectRecords<Memory>("WHERE agent_id = $1 AND msg_id = $2 AND msg_id <> ''");
  return AllById<Memory>(connection, sql, {agent, msg_id});
}

absl::StatusOr<std::vector<Memory>> MemoriesWithMsgIdFrom(Connection& connection, std::string_view agent,
                                                          std::string_view prefix) {
  static const std::string sql =
      SelectRecords<Memory>("WHERE agent_id = $1 AND msg_id >= $2 AND msg_id < $3 AND msg_id <> ''");
  return AllById<Memory>(connection, sql, {agent, prefix, std::string(prefix) + "~"});
}

absl::StatusOr<std::vector<Memory>> PredecessorsOf(Connection& connection, std::string_view agent,
                                                   int64_t id) {
  static const std::string sql =
      SelectRecords<Memory>("WHERE agent_id = $1 AND successor_id = $2 AND successor_id <> 0");
  return AllById<Memory>(connection, sql, {agent, id});
}

absl::StatusOr<std::vector<Memory>> EndedMemories(Connection& connection, std::string_view agent,
                                                  absl::Time since, int64_t limit) {
  static const std::array queries = {
      SelectRecords<Memory>(
          "WHERE agent_id = $1 AND superseded_us > $2 ORDER BY superseded_us DESC LIMIT $3"),
      SelectRecords<Memory>("WHERE agent_id = $1 AND retired_us > $2 AND tier = 0 AND "
                            "coalesce(superseded_us, $2) <= $2 ORDER BY retired_us DESC LIMIT $3")};
  std::vector<Memory> ended;
  for (const std::string& sql : queries) {
    ASSIGN_OR_RETURN(std::vector<Memory> found,
                     connection.All(sql, {agent, since, limit}, ReadRecord<Memory>));
    std::ranges::move(found, std::back_inserter(ended));
  }
  return ended;
}

absl::StatusOr<std::string> EndingsStamp(Connection& connection, std::string_view agent) {
  std::string stamp;
  for (const char* sql :
       {"SELECT count(*), max(superseded_us) FROM memories WHERE agent_id = $1 AND superseded_us IS NOT NULL",
        "SELECT count(*), max(retired_us) FROM memories WHERE agent_id = $1 AND retired_us > 0 AND tier = 0",
        "SELECT count(*), max(written_us) FROM versions WHERE agent_id = $1"}) {
    RETURN_IF_ERROR(connection.QueryAtOnce(sql, {agent}, [&](const Row& row) {
      stamp += fmt::format("{} {} ", row.Integer(0), row.Integer(1));
      return true;
    }));
  }
  return stamp;
}

absl::StatusOr<bool> HasTurnWithText(Connection& connection, std::string_view agent, std::string_view project,
                                     std::string_view text) {
  // "tier + 0" keeps the planner off the indexes of tiers.
  static const std::string sql =
      "SELECT 1 FROM memories " + WhereText<Memory>("project_id = $4 AND tier + 0 = 2");
  ASSIGN_OR_RETURN(const int64_t found, connection.Number(sql, {agent, TextHash(text), text, project}));
  return found != 0;
}

absl::StatusOr<std::optional<Episode>> FindDigest(Connection& connection, std::string_view agent,
                                                  std::string_view conversation) {
  static const std::string sql =
      SelectRecords<Episode>("WHERE agent_id = $1 AND conversation = $2 AND conversation <> ''");
  return connection.First(sql, {agent, conversation}, ReadRecord<Episode>);
}

absl::StatusOr<std::optional<Memory>> FirstGuard(Connection& connection, std::string_view agent) {
  static const std::string sql =
      SelectRecords<Memory>("WHERE agent_id = $1 AND guard = 1 ORDER BY id LIMIT 1");
  return connection.First(sql, {agent}, ReadRecord<Memory>);
}

absl::StatusOr<int64_t> CountLockedMemories(Connection& connection, std::string_view agent) {
  return connection.Number("SELECT count(*) FROM memories WHERE agent_id = $1 AND locked = 1", {agent});
}

absl::Status CountRecall(Connection& connection, std::string_view agent, int64_t id,
                         std::string_view row_time) {
  return connection.Run(
      "UPDATE memories SET recall_count = recall_count + 1, last_recalled_at = $3 "
      "WHERE agent_id = $1 AND id = $2 AND recall_count < $4",
      {agent, id, row_time, INT64_MAX});
}

}  // namespace remora::storage
