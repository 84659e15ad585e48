#include <gmock/gmock.h>

#include <thread>

#include "common/file.h"
#include "index-service/storage/record_table.h"
#include "index-service/storage/sqlite_database.h"
#include "index-service/storage/sqlite_migrate.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"

namespace remora::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class MigrationTest : public ::testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::vector<std::string_view>& migrations) {
    return OpenAndMigrate(path_, migrations);
  }

  static constexpr std::string_view kFirst = "CREATE TABLE t (a); INSERT INTO t VALUES (7);";
  static constexpr std::string_view kSecond = "ALTER TABLE t ADD COLUMN b DEFAULT 1;";
  testing::TempFolder folder_;
  std::filesystem::path path_ = folder_.path() / "store.db";
};

TEST_F(MigrationTest, UpgradesAfterABackup) {
  ASSERT_OK(Open({kFirst}));
  ASSERT_OK_AND_ASSIGN(const auto store, Open({kFirst, kSecond}));
  EXPECT_EQ(store->Number("SELECT a + b FROM t").value_or(0), 8);
  ASSERT_OK_AND_ASSIGN(const auto backup, OpenAndMigrate(path_.string() + ".v1.bak", {&kFirst, 1}));
  EXPECT_EQ(backup->Number("SELECT a FROM t").value_or(0), 7);
}

TEST_F(MigrationTest, AFailedUpgradeChangesNothing) {
  ASSERT_OK(Open({kFirst}));
  EXPECT_ERROR(Open({kFirst, "DELETE FROM t;", "NONSENSE;"}), kInternal,
               "cannot upgrade from schema version 1");
  ASSERT_OK_AND_ASSIGN(const auto store, Open({kFirst}));
  EXPECT_EQ(store->Number("SELECT a FROM t").value_or(0), 7);
}

TEST_F(MigrationTest, RefusesANewerStoreUntouched) {
  ASSERT_OK(Open({kFirst, kSecond}));
  const std::string before = *ReadFile(path_);
  EXPECT_ERROR(Open({kFirst}), kFailedPrecondition, "schema version 2, but this Remora knows only up to 1");
  EXPECT_EQ(*ReadFile(path_), before);
}

TEST_F(MigrationTest, NeverReplacesADamagedFile) {
  const std::string junk(5000, 'x');
  folder_.Write("store.db", junk);
  EXPECT_ERROR(Open({kFirst}), kDataLoss, "not a database");
  EXPECT_EQ(*ReadFile(path_), junk);
}

class DatabaseTest : public ::testing::Test {
 protected:
  static absl::Status Insert(Connection& connection, const std::string& agent, const std::string& content) {
    ASSIGN_OR_RETURN(const LockedAgent locked, ChangeLog(connection).Lock(agent));
    Memory memory;
    memory.content = content;
    return MemoryTable(connection).Insert(locked, memory);
  }

  absl::Status Add(const std::string& content, const std::string& agent = "a") {
    return database_->Write([&](Connection& connection) { return Insert(connection, agent, content); });
  }

  static int64_t CountIn(Connection& connection) {
    return *CountRecords(connection, RecordKind::kMemory, {});
  }

  int64_t Count() {
    return *database_->Get(
        [](Connection& connection) -> absl::StatusOr<int64_t> { return CountIn(connection); });
  }

  std::vector<int64_t> Proposed(std::string_view fragment) {
    std::vector<int64_t> ids;
    EXPECT_OK(database_->Read([&](Connection& connection) {
      return connection.ProposeContaining(RecordKind::kMemory, "a", fragment, [&](int64_t id) {
        ids.push_back(id);
        return true;
      });
    }));
    return ids;
  }

  testing::TempFolder folder_;
  std::unique_ptr<Database> database_ = *OpenSqliteDatabase(folder_.path() / "store.db");
};

TEST_F(DatabaseTest, CommitsAreSynced) {
  constexpr int64_t kFull = 2;
  EXPECT_EQ(database_->Update([](Connection& c) { return c.Number("PRAGMA synchronous"); }).value_or(0),
            kFull);
}

TEST_F(DatabaseTest, WritesThatShareACommitSucceedAndFailAlone) {
  {
    std::vector<std::jthread> writers(8);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        for (int i = 0; i < 40; ++i) {
          absl::Status wanted = i % 2 == 0 ? absl::OkStatus() : InvalidArgument("changed its mind");
          EXPECT_EQ(wanted, database_->Write([&](Connection& connection) {
            RETURN_IF_ERROR(Insert(connection, "a", "text"));
            return wanted;
          }));
        }
      });
    }
  }
  EXPECT_EQ(Count(), 8 * 20);
  EXPECT_OK(database_->write_health().last_error);
}

TEST_F(DatabaseTest, AReadKeepsItsSnapshotAndHoldsUpNoWrite) {
  EXPECT_OK(database_->Read([&](Connection& snapshot) {
    EXPECT_EQ(CountIn(snapshot), 0);
    EXPECT_OK(Add("later"));
    EXPECT_EQ(CountIn(snapshot), 0);
    return absl::OkStatus();
  }));
  EXPECT_EQ(Count(), 1);
}

TEST_F(DatabaseTest, AFullDiskFailsTheWriteAndShowsInTheHealth) {
  ASSERT_OK(database_->Write([](Connection& c) { return c.Run("PRAGMA max_page_count = 1"); }));
  EXPECT_ERROR(Add(std::string(100000, 'x')), kResourceExhausted, "full");
  EXPECT_ERROR(database_->write_health().last_error, kResourceExhausted, "full");
  EXPECT_EQ(Count(), 0);
}

TEST_F(DatabaseTest, RefusesToWriteToADeletedStore) {
  std::filesystem::remove(folder_.path() / "store.db");
  EXPECT_ERROR(Add("lost"), kUnavailable, "moved or deleted");
}

TEST_F(DatabaseTest, ProposesRowsForAnyFragmentWithinTheAgent) {
  for (const char* text : {"Ticket LH-4821 is \"open\"", "up 5%", "抹茶のかき氷", "NOT a_b"})
    ASSERT_OK(Add(text));
  ASSERT_OK(Add("lh-4821 up 5%", "other"));
  EXPECT_THAT(Proposed("lh-4821"), ElementsAre(1));
  EXPECT_THAT(Proposed("\"open\""), ElementsAre(1));
  EXPECT_THAT(Proposed("%"), ElementsAre(2));
  EXPECT_THAT(Proposed("氷"), ElementsAre(3));
  EXPECT_THAT(Proposed("NOT"), ElementsAre(4));
  EXPECT_THAT(Proposed("_"), ElementsAre(4));
  EXPECT_THAT(Proposed("( OR *"), IsEmpty());
}

TEST_F(DatabaseTest, TheLogIsPrunedAndSaysHowFar) {
  ASSERT_OK(database_->Write([](Connection& connection) -> absl::Status {
    ChangeLog log(connection);
    for (int64_t id = 1; id <= 9000; ++id) RETURN_IF_ERROR(log.Note(*log.Lock("a"), {.id = id}));
    const LogPosition position = *log.Position("a");
    EXPECT_GT(position.floor, 0);
    EXPECT_EQ(std::ssize(*log.ChangedSince("a", 0)), position.revision - position.floor);
    return absl::OkStatus();
  }));
}

}  // namespace
}  // namespace remora::storage
