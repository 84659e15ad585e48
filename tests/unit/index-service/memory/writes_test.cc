// Every write wakes the background workers, and that makes no work of its own.
#include <gmock/gmock.h>

#include <atomic>

#include "index-service/memory/health/check_health.h"
#include "index-service/storage/tables/change_log.h"
#include "index-service/storage/tables/vector_table.h"
#include "tests/unit/index-service/core_fixture.h"

namespace remora::memory {
namespace {

// Counts its readings. The task runner reads it on every pass.
class CountingClock final : public Clock {
 public:
  absl::Time Now() const override {
    ++readings;
    return absl::FromUnixSeconds(1750000000);
  }

  mutable std::atomic<int> readings = 0;
};

class WritesTest : public CoreTest {
 protected:
  void SetUp() override {
    core_ = *Core::Open(
        *LoadSettings({}, {{"REMORA_HOME", folder_.path()}}), OpenDatabase(), counting_clock_,
        [this](const auto& /*options*/) { return std::make_unique<testing::FakeEmbedder>(back_end_); });
  }
  void TearDown() override { core_.reset(); }

  // Runs `write` on the agent "a".
  absl::Status WriteLocked(
      absl::FunctionRef<absl::Status(storage::Connection&, const storage::LockedAgent&)> write) {
    return core_->Write([&](storage::Connection& connection) -> absl::Status {
      ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock("a"));
      return write(connection, agent);
    });
  }

  bool QueueEmpties() {
    return testing::Eventually([&] { return GetQueueStatus(*core_)->pending == 0; });
  }

  bool RunnerGoesIdle() {
    return testing::Eventually([&] {
      const int before = counting_clock_.readings;
      absl::SleepFor(absl::Milliseconds(100));
      return counting_clock_.readings == before;
    });
  }

  CountingClock counting_clock_;
  std::atomic<int> embedder_calls_ = 0;
};

TEST_P(WritesTest, APlainWriteWakesTheQueueWhichThenGoesIdle) {
  const RecordRef record{.id = Remember("the kiln is hot")};
  ASSERT_TRUE(QueueEmpties());
  ASSERT_OK(WriteLocked([&](storage::Connection& connection, const storage::LockedAgent& agent) {
    return core_->vectorizer().Save(connection, agent, record, {}).status();
  }));
  EXPECT_TRUE(QueueEmpties());
  EXPECT_TRUE(RunnerGoesIdle());
}

TEST_P(WritesTest, ARepairEmbedsEachRecordOnce) {
  const RecordRef record{.id = Remember("the kiln is hot")};
  ASSERT_TRUE(QueueEmpties());
  ASSERT_OK(WriteLocked([&](storage::Connection& connection, const storage::LockedAgent& agent) {
    return storage::VectorTable(connection).Put(agent, record, storage::kNoModel, {});
  }));
  ASSERT_TRUE(RunnerGoesIdle());  // That write has woken it.
  back_end_.on_call = [this](embed::Purpose /*purpose*/) {
    ++embedder_calls_;
    absl::SleepFor(absl::Milliseconds(100));  // Gives the runner its chance to take the same task.
  };
  health::CheckHealth(*core_, {}, {.fix = true, .checks = health::SelectHealthChecks({"null_embedding"})});
  ASSERT_TRUE(QueueEmpties());
  EXPECT_EQ(embedder_calls_, 1);
}

// A shared store is polled, so only on SQLite does the runner depend on being woken.
ON_ENGINES(WritesTest, "Sqlite");

}  // namespace
}  // namespace remora::memory
