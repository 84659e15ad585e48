// Fails each of SQLite's file operations in turn, under each kind of write. Whichever fails, the store holds
// all of the write or none of it, and all of it if the caller was told so: in the running service, and after
// a power cut.
#include <gmock/gmock.h>

#include "index-service/memory/consolidation/consolidate.h"
#include "index-service/memory/recall/recall.h"
#include "index-service/memory/records/memories.h"
#include "index-service/memory/transfer/merge.h"
#include "index-service/storage/sqlite/database.h"
#include "index-service/storage/sqlite/migrate.h"
#include "index-service/storage/sqlite/schema.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"
#include "tests/unit/index-service/fakes.h"
#include "tests/unit/index-service/faults/faulty_disk.h"

namespace remora::memory {
namespace {

namespace fs = std::filesystem;
using storage::SqliteConnection;
using ::testing::AnyOf;
using ::testing::ElementsAre;
using testing::FaultyDisk;
using Fault = FaultyDisk::Fault;
using Lines = std::vector<std::string>;

constexpr const char* kStore = "memory.db";

Lines Select(storage::Connection& connection, std::string_view sql) {
  absl::StatusOr<Lines> lines = connection.All(sql, {}, [](const storage::Row& row) { return row.Text(0); });
  EXPECT_OK(lines);
  return lines.value_or(Lines());
}

// What a user could tell of the store in `folder`, which must be sound.
Lines ContentsOf(const fs::path& folder) {
  const auto connection = SqliteConnection::Open(folder / kStore, SqliteConnection::Mode::kReadWrite).value();
  EXPECT_THAT(Select(*connection, "PRAGMA integrity_check"), ElementsAre("ok"));
  EXPECT_OK(
      connection->RunScript("PRAGMA synchronous = OFF; INSERT INTO memories_fts (memories_fts, rank) VALUES "
                            "('integrity-check', 1)"));
  return Select(*connection,
                "SELECT id || agent_id || content FROM memories UNION ALL SELECT sql FROM sqlite_schema "
                "UNION ALL SELECT 'ended ' || id FROM memories WHERE retired_us OR superseded_us "
                "UNION ALL SELECT 'marks ' || count(*) FROM marks UNION ALL SELECT count(*) FROM undo_steps "
                "UNION ALL SELECT * FROM pragma_user_version ORDER BY 1");
}

class SweepTest : public ::testing::TestWithParam<Fault> {
 protected:
  // Does the write on the store in `folder`. Its last two arguments start and end the fault.
  using Attempt = std::function<absl::Status(const fs::path& folder, const std::function<void()>&,
                                             const std::function<void()>&)>;

  std::unique_ptr<Core> Open(const fs::path& folder) {
    const Settings settings = *LoadSettings({{"TASK_QUEUE_ENABLED", "false"}}, {{"REMORA_HOME", folder}});
    return Core::Open(
               settings, storage::OpenSqliteDatabase(folder / kStore).value(), clock_,
               [this](const auto& /*options*/) { return std::make_unique<testing::FakeEmbedder>(back_end_); })
        .value();
  }

  void SweepCore(const std::function<absl::Status(Core&)>& write) {
    {
      const std::unique_ptr<Core> core = Open(original_.path());
      for (const char* agent : {"a", "b"}) {
        ASSERT_OK(Store(*core, {}, {.agent = agent, .content = fmt::format("the heron of {}", agent)}));
        ASSERT_OK(Store(*core, {},
                        {.agent = agent,
                         .content = "a passing egret",
                         .traits = {.validity = {.expires = clock_.Now() + absl::Hours(1)}}}));
      }
    }
    clock_.Advance(absl::Hours(2));
    Sweep([&](const fs::path& folder, const auto& start, const auto& end) {
      const std::unique_ptr<Core> core = Open(folder);
      EXPECT_OK(Recall(*core, {}, {.agent = "a", .text = "heron"}));
      start();
      absl::Status status = write(*core);
      end();
      ExpectIndexAgrees(*core);
      return status;
    });
  }

  void Sweep(const Attempt& attempt) {
    before_ = ContentsOf(original_.path());
    {
      const testing::TempFolder folder;
      fs::copy(original_.path() / kStore, folder.path());
      ASSERT_OK(attempt(folder.path(), [] {}, [] {}));
      after_ = ContentsOf(folder.path());
      ASSERT_NE(before_, after_);
    }
    int faults = 0;
    while (MeetsFault(attempt, faults) && !HasFailure()) ++faults;
    EXPECT_GT(faults, 3);
    RecordProperty("faults", faults);
  }

  testing::TempFolder original_;
  std::vector<storage::SchemaMigration> migrations_{storage::SqliteMigrations().begin(),
                                                    storage::SqliteMigrations().end()};

 private:
  bool MeetsFault(const Attempt& attempt, int operations) {
    SCOPED_TRACE(fmt::format("the fault comes after {} operations", operations));
    const testing::TempFolder folder;
    const std::array<testing::TempFolder, 2> after_power_cuts;
    fs::copy(original_.path() / kStore, folder.path());
    bool met = false;
    FaultyDisk disk;
    const auto end = [&] {
      disk.WriteSurvivors(after_power_cuts[0].path(), 0, random_);
      disk.WriteSurvivors(after_power_cuts[1].path(), 0.7, random_);
      met = disk.Heal();
    };
    const absl::Status status = attempt(folder.path(), [&] { disk.FailAfter(operations, GetParam()); }, end);
    EXPECT_TRUE(status.ok() || met) << status;
    for (const fs::path& left : {folder.path(), after_power_cuts[0].path(), after_power_cuts[1].path()}) {
      fs::copy(original_.path() / kStore, left, fs::copy_options::skip_existing);  // If it was never opened.
      EXPECT_THAT(ContentsOf(left), AnyOf(after_, status.ok() ? after_ : before_)) << status;
      EXPECT_OK(storage::OpenAndMigrate(left / kStore, migrations_));
    }
    return met;
  }

  // Without a restart.
  static void ExpectIndexAgrees(Core& core) {
    const absl::StatusOr<RecallResult> recalled =
        Recall(core, {}, {.agent = "a", .text = "heron", .limit = 100});
    ASSERT_OK(recalled);
    Lines found;
    for (const Recalled& row : recalled->rows) {
      if (row.content.find("heron") != std::string::npos) found.push_back(row.content);
    }
    EXPECT_OK(core.Read([&](storage::Connection& snapshot) {
      const Lines live = Select(snapshot,
                                "SELECT content FROM memories WHERE agent_id = 'a' AND content LIKE "
                                "'%heron%' AND superseded_us IS NULL");
      EXPECT_THAT(found, ::testing::UnorderedElementsAreArray(live));
      return absl::OkStatus();
    }));
  }

  testing::FakeClock clock_;
  testing::FakeBackEnd back_end_;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
  Lines before_;
  Lines after_;
};

TEST_P(SweepTest, Store) {
  SweepCore([](Core& core) {
    return Store(core, {}, {.agent = "a", .content = "a newer heron", .supersedes = {1}}).status();
  });
}

TEST_P(SweepTest, Import) {
  const auto records = [](RecordSink sink) {
    for (int i = 0; i < 20; ++i) {
      WithVector<storage::Memory> line;
      line.record.content = fmt::format("heron number {}", i);
      RETURN_IF_ERROR(sink(i, line));
    }
    return absl::OkStatus();
  };
  SweepCore([&](Core& core) { return Import(core, {}, {.target_agent = "a"}, records).status(); });
}

TEST_P(SweepTest, Merge) {
  SweepCore(
      [](Core& core) { return Merge(core, {}, {.source = "b", .target = "a", .mode = "move"}).status(); });
}

TEST_P(SweepTest, Consolidate) {
  SweepCore([](Core& core) { return consolidation::Consolidate(core, {}, {.agent = "a"}).status(); });
}

TEST_P(SweepTest, Migrate) {
  ASSERT_OK(storage::OpenAndMigrate(original_.path() / kStore, std::span(migrations_).first(1))
                .value()
                ->RunScript(R"sql(
    INSERT INTO agents VALUES ('a', 1, 1, 0);
    INSERT INTO marks VALUES ('a', 0, 7, 1);
    INSERT INTO memories (agent_id, project_id, channel, msg_id, content_hash, timestamp, created_at, created_us,
                          locked, recall_count, source_id, speaker, conversation, source, metadata, content, tier)
    VALUES ('a', '', '', '', 1, '', '', 1, 0, 0, '', '', '', '{}', '{}', 'an old heron', 0),
           ('a', '', '', 'turn:0123456789abcdef', 2, '', '', 1, 0, 0, '', '', 'c', '{}', '{}', 'a heron!', 2);
    PRAGMA wal_checkpoint(TRUNCATE);
  )sql"));
  Sweep([&](const fs::path& folder, const auto& start, const auto& end) {
    start();
    const auto store = storage::OpenAndMigrate(folder / kStore, migrations_);
    end();
    return store.status();
  });
}

std::string NameOf(const ::testing::TestParamInfo<Fault>& run) {
  return std::array{"Once", "Lasting", "DiskFull"}.at(run.index);
}

INSTANTIATE_TEST_SUITE_P(, SweepTest, ::testing::Values(Fault::kOnce, Fault::kLasting, Fault::kFull), NameOf);

}  // namespace
}  // namespace remora::memory
