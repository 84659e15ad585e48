#include <gmock/gmock.h>

#include "index-service/tasks/task_runner.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"
#include "tests/unit/index-service/engines.h"
#include "tests/unit/index-service/fakes.h"

namespace remora::tasks {
namespace {

using storage::Connection;
using testing::Eventually;

class TasksTest : public testing::OnEachEngine {
 protected:
  void Add(const std::string& subject) {
    ASSERT_OK(database_->Write(
        [&](Connection& c) { return TaskQueue(c).Add({"job", "a", subject}, clock_.Now()); }));
  }

  std::vector<Task> Lease() {
    return *database_->Update([&](Connection& c) {
      return TaskQueue(c).Lease("job", 10, clock_.Now(), clock_.Now() + absl::Minutes(1));
    });
  }

  Backlog Count() {
    const auto all = database_->Get([](Connection& c) { return TaskQueue(c).Count(std::nullopt); });
    return all->empty() ? Backlog() : all->front();
  }

  absl::Duration DueIn() {
    const auto due = database_->Get([](Connection& c) { return TaskQueue(c).NextDue("job"); });
    return due->value_or(absl::InfiniteFuture()) - clock_.Now();
  }

  // Each task ends as `outcome` says, given how many have run before it.
  std::unique_ptr<TaskRunner> Start(const std::function<absl::Status(int)>& outcome) {
    auto runner = std::make_unique<TaskRunner>(*database_, clock_, RetryPolicy{2, absl::Seconds(30)});
    const auto run = [this, outcome](std::span<const Task> /*batch*/) {
      return std::vector{outcome(runs_++)};
    };
    EXPECT_OK(runner->Start({{.kind = "job", .run = run}}));
    return runner;
  }

  testing::FakeClock clock_;
  std::unique_ptr<storage::Database> database_ = OpenDatabase();
  std::atomic<int> runs_ = 0;
};

TEST_P(TasksTest, ALeasedTaskComesBackOnlyWhenItsLeaseEnds) {
  Add("x");
  EXPECT_EQ(Lease().size(), 1);
  EXPECT_EQ(Lease().size(), 0);
  clock_.Advance(absl::Minutes(1));
  EXPECT_EQ(Lease().size(), 1);
}

TEST_P(TasksTest, ATaskAddedAgainWhileRunningIsNotLost) {
  Add("x");
  const Task running = Lease().front();
  Add("x");
  ASSERT_OK(database_->Write([&](Connection& c) { return TaskQueue(c).Complete(running); }));
  EXPECT_EQ(Count().pending, 1);
}

TEST_P(TasksTest, FailuresBackOffThenDieVisiblyAndAreRevivedByARestart) {
  Add("x");
  auto runner = Start([](int /*run*/) { return Internal("broken"); });
  for (const absl::Duration delay : {absl::Seconds(30), absl::Seconds(60)}) {
    ASSERT_TRUE(Eventually([&] { return DueIn() == delay; }));
    clock_.Advance(delay);
    runner->Wake();
  }
  ASSERT_TRUE(Eventually([&] { return Count().dead == 1; }));
  EXPECT_EQ(runs_, 3);
  EXPECT_EQ(Count().pending, 0);
  EXPECT_EQ(Count().last_error, "broken");

  runner.reset();
  runner = Start([](int /*run*/) { return absl::OkStatus(); });
  EXPECT_TRUE(Eventually([&] { return Count().kind.empty(); }));
}

TEST_P(TasksTest, AnOutageCostsNoRetries) {
  Add("x");
  const auto runner = Start([](int run) { return run < 6 ? Unavailable("down") : absl::OkStatus(); });
  EXPECT_TRUE(Eventually([&] {
    runner->Resume();
    return Count().kind.empty();
  }));
  EXPECT_EQ(runs_, 7);
}

ON_ENGINES(TasksTest, "Sqlite", "Postgres");

}  // namespace
}  // namespace remora::tasks
