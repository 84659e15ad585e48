#include "index-service/storage/tables/record_columns.h"

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/undo_table.h"
#include "tests/support/status_checks.h"
#include "tests/unit/index-service/engines.h"

namespace remora::storage {
namespace {

using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAreArray;
using Cells = std::map<std::string, std::string>;

// No two text or time members are equal, so one that goes to another's column shows.
Memory FullMemory() {
  const auto at = absl::FromUnixMicros;
  return {{0, "a", "project", "channel", "created", at(1), 19},
          "content",
          "msg",
          "timestamp",
          "source",
          "metadata",
          true,
          7,
          "recalled",
          "source id",
          "speaker",
          "conversation",
          {"rule",
           {"t1", "t2"},
           {"f1", "f2"},
           "when",
           true,
           false,
           true,
           Drift::kRewritten,
           Tier::kTurn,
           {at(11), at(12), at(13), at(14), at(15), 16},
           at(17)},
          {at(18), "client", "editor", "written in"},
          Voice::kAgent,
          {"s1", "s2"},
          at(20)};
}

Episode FullEpisode() {
  return {{0, "a", "project", "channel", "created", absl::FromUnixMicros(1), 19},
          "summary",
          "keywords",
          "start",
          "end",
          true,
          "conversation",
          "editor",
          "title",
          "written in"};
}

class RecordColumnsTest : public testing::OnEachEngine {
 protected:
  // Runs `work` in a transaction that has locked the agent "a".
  void AsAgent(absl::FunctionRef<absl::Status(Connection&, const LockedAgent&)> work) {
    EXPECT_OK(database_->Write([&](Connection& connection) -> absl::Status {
      ASSIGN_OR_RETURN(const LockedAgent agent, ChangeLog(connection).Lock("a"));
      return work(connection, agent);
    }));
  }

  static std::vector<std::string> NamesInSchema(Connection& connection, std::string_view table) {
    return connection
        .All(OnSqlite() ? "SELECT name FROM pragma_table_info($1)"
                        : "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 "
                          "AND NOT attisdropped",
             {table}, [](const Row& row) { return row.Text(0); })
        .value();
  }

  // A row as SQL sees it, without the help of the list.
  static Cells CellsOf(Connection& connection, RecordRef record) {
    Cells cells;
    for (const std::string& name : NamesInSchema(connection, TableOf(record.kind))) {
      const std::string sql = fmt::format("SELECT coalesce(CAST({} AS text), 'NULL') FROM {} WHERE id = $1",
                                          name, TableOf(record.kind));
      cells[name] =
          connection.First(sql, {record.id}, [](const Row& row) { return row.Text(0); })->value_or("no row");
    }
    return cells;
  }

  template <typename Kind>
  void ExpectListMatchesSchema() {
    AsAgent([](Connection& connection, const LockedAgent& /*agent*/) {
      std::vector<std::string> names = {"id"};
      for (const RecordColumn<Kind>& column : RecordColumns<Kind>()) names.emplace_back(column.name);
      EXPECT_THAT(NamesInSchema(connection, TableOf(Kind::kKind)), UnorderedElementsAreArray(names));
      names.emplace_back("step_id");
      EXPECT_THAT(NamesInSchema(connection, fmt::format("undo_{}", TableOf(Kind::kKind))),
                  UnorderedElementsAreArray(names));
      return absl::OkStatus();
    });
  }

  template <typename Kind>
  void ExpectStoredAndReadBack(Kind record, const Cells& expected) {
    AsAgent([&](Connection& connection, const LockedAgent& agent) -> absl::Status {
      RecordTable<Kind> table(connection);
      RETURN_IF_ERROR(table.Insert(agent, record));
      const Cells stored = CellsOf(connection, record.ref());
      EXPECT_THAT(stored, IsSupersetOf(expected));
      // Writing what was read changes nothing only if every member was read.
      ASSIGN_OR_RETURN(const std::optional<Kind> read, table.Find(record.id));
      RETURN_IF_ERROR(table.Overwrite(agent, read.value()));
      EXPECT_EQ(CellsOf(connection, record.ref()), stored);
      return absl::OkStatus();
    });
  }

  // Blanks `record` and undoes that, which leaves only `kept` blank. Then removes it, and undoes that.
  template <typename Kind>
  void ExpectUndoKeeps(Kind record, const std::vector<std::string>& kept) {
    AsAgent([&](Connection& connection, const LockedAgent& agent) -> absl::Status {
      RecordTable<Kind> table(connection);
      UndoTable undo(connection);
      RETURN_IF_ERROR(table.Insert(agent, record));
      Cells expected = CellsOf(connection, record.ref());

      ASSIGN_OR_RETURN(UndoStep step, undo.Open(agent, 1, record.ref()));
      RETURN_IF_ERROR(table.Overwrite(agent, Kind{{.id = record.id, .agent = agent.id}}));
      const Cells blank = CellsOf(connection, record.ref());
      step.outcome = UndoStep::kRemoved + 1;
      RETURN_IF_ERROR(undo.Restore(agent, step));
      for (const std::string& name : kept) expected[name] = blank.at(name);
      EXPECT_EQ(CellsOf(connection, record.ref()), expected);

      RETURN_IF_ERROR(table.Overwrite(agent, record));
      expected = CellsOf(connection, record.ref());
      ASSIGN_OR_RETURN(step, undo.Open(agent, 1, record.ref()));
      RETURN_IF_ERROR(table.Delete(agent, record.id));
      RETURN_IF_ERROR(undo.Restore(agent, step));
      EXPECT_EQ(CellsOf(connection, record.ref()), expected);
      return absl::OkStatus();
    });
  }

  std::unique_ptr<Database> database_ = OpenDatabase();
};

TEST_P(RecordColumnsTest, TheListNamesEachColumnOfTheTableAndOfUndosCopy) {
  ExpectListMatchesSchema<Memory>();
  ExpectListMatchesSchema<Episode>();
}

TEST_P(RecordColumnsTest, EachMemberOfAMemoryHasItsColumn) {
  ExpectStoredAndReadBack(FullMemory(), {{"agent_id", "a"},
                                         {"project_id", "project"},
                                         {"channel", "channel"},
                                         {"created_at", "created"},
                                         {"created_us", "1"},
                                         {"content", "content"},
                                         {"content_hash", std::to_string(TextHash("content"))},
                                         {"msg_id", "msg"},
                                         {"timestamp", "timestamp"},
                                         {"source", "source"},
                                         {"metadata", "metadata"},
                                         {"locked", "1"},
                                         {"recall_count", "7"},
                                         {"last_recalled_at", "recalled"},
                                         {"source_id", "source id"},
                                         {"speaker", "speaker"},
                                         {"conversation", "conversation"},
                                         {"memory_kind", "rule"},
                                         {"tags", "t1\nt2"},
                                         {"files", "f1\nf2"},
                                         {"when_text", "when"},
                                         {"pinned", "1"},
                                         {"resolved", "0"},
                                         {"tier", "2"},
                                         {"valid_from_us", "11"},
                                         {"valid_until_us", "12"},
                                         {"expires_us", "13"},
                                         {"superseded_us", "14"},
                                         {"retired_us", "15"},
                                         {"successor_id", "16"},
                                         {"confirmed_us", "17"},
                                         {"written_us", "18"},
                                         {"by_client", "client"},
                                         {"by_host", "editor"},
                                         {"by_conversation", "written in"},
                                         {"uid", "19"},
                                         {"voice", "3"},
                                         {"sources", "s1\ns2"},
                                         {"changed_us", "20"}});
  Memory plain;
  plain.traits.pinned = true;
  ExpectStoredAndReadBack(
      plain, {{"shelf", "pinned"}, {"tags", ""}, {"last_recalled_at", "NULL"}, {"retired_us", "NULL"}});
}

TEST_P(RecordColumnsTest, EachMemberOfAnEpisodeHasItsColumn) {
  ExpectStoredAndReadBack(FullEpisode(), {{"agent_id", "a"},
                                          {"project_id", "project"},
                                          {"channel", "channel"},
                                          {"created_at", "created"},
                                          {"created_us", "1"},
                                          {"summary", "summary"},
                                          {"summary_hash", std::to_string(TextHash("summary"))},
                                          {"keywords", "keywords"},
                                          {"start_time", "start"},
                                          {"end_time", "end"},
                                          {"resolved", "1"},
                                          {"conversation", "conversation"},
                                          {"host", "editor"},
                                          {"title", "title"},
                                          {"uid", "19"},
                                          {"by_conversation", "written in"}});
}

TEST_P(RecordColumnsTest, UndoKeepsSomeColumnsOfARewrittenRecordAndRestoresAllOfARemovedOne) {
  ExpectUndoKeeps(FullMemory(), {"created_at", "created_us", "locked", "recall_count", "last_recalled_at",
                                 "uid", "voice", "sources", "changed_us", "drift"});
  ExpectUndoKeeps(FullEpisode(),
                  {"created_at", "created_us", "conversation", "host", "title", "uid", "by_conversation"});
}

ON_ENGINES(RecordColumnsTest, "Sqlite", "Postgres");

}  // namespace
}  // namespace remora::storage
