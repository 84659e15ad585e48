#include "embed-client/scheduler.h"

#include <gmock/gmock.h>

#include <latch>
#include <set>

#include "tests/support/status_checks.h"
#include "tests/unit/embed-client/helpers.h"

namespace remora::embed {
namespace {

using ::testing::ElementsAre;
using Labels = std::vector<int>;

// One worker, held inside its first batch until released. A sequence is known by the label that fills it.
class SchedulerTest : public ::testing::Test {
 protected:
  static constexpr int kPoison = -1;

  absl::StatusOr<std::vector<Vector>> Encode(std::span<const Tokens> batch, absl::FunctionRef<void()> pause) {
    if (!entered.try_wait()) entered.count_down();
    released.wait();
    pause();
    Labels& labels = finished.emplace_back();
    std::vector<Vector> vectors;
    for (const Tokens& tokens : batch) {
      if (tokens[0] == kPoison) return Unavailable("poisoned");
      labels.push_back(tokens[0]);
      vectors.push_back({static_cast<float>(tokens[0])});
    }
    return vectors;
  }

  // Calls from another thread, and returns once the call is being served or is queued.
  void Start(const Labels& labels, Purpose purpose, size_t length = 4) {
    const size_t waiting = scheduler.waiting_calls();
    callers.emplace_back([=, this] {
      std::vector<Tokens> sequences;
      std::vector<Vector> expected;
      for (const int label : labels) {
        sequences.emplace_back(length, label);
        expected.push_back({static_cast<float>(label)});
      }
      ASSERT_OK_AND_ASSIGN(const auto vectors, scheduler.Run(sequences, purpose, kNoDeadline));
      EXPECT_EQ(vectors, expected);
    });
    entered.wait();
    if (callers.size() > 1) {
      ASSERT_TRUE(Eventually([&] { return scheduler.waiting_calls() > waiting; }));
    }
  }

  std::vector<Labels> Finish() {
    released.count_down();
    callers.clear();
    return finished;
  }

  std::latch entered{1};
  std::latch released{1};
  std::vector<Labels> finished;
  Scheduler scheduler{[this](auto batch, auto pause) { return Encode(batch, pause); }, 1};
  std::vector<std::jthread> callers;
};

TEST_F(SchedulerTest, WaitingCallsShareABatchWithQueriesFirstAndBackgroundApart) {
  Start({1}, Purpose::kDocument);
  Start({2}, Purpose::kBackground);
  Start({3, 4}, Purpose::kDocument);
  Start({5}, Purpose::kQuery);
  Start({6}, Purpose::kQuery);
  EXPECT_THAT(Finish(), ElementsAre(Labels{1}, Labels{5, 6, 3, 4}, Labels{2}));
}

TEST_F(SchedulerTest, AQueryOvertakesABackgroundBatchThatHasBegun) {
  Start({1, 2, 3}, Purpose::kBackground, Scheduler::kBatchTokens / 2);
  Start({4}, Purpose::kQuery);
  EXPECT_THAT(Finish(), ElementsAre(Labels{4}, Labels{1, 2}, Labels{3}));
}

TEST_F(SchedulerTest, ALongSequenceIsABatchByItself) {
  Start({1, 2}, Purpose::kDocument, Scheduler::kBatchTokens + 1);
  EXPECT_THAT(Finish(), ElementsAre(Labels{1}, Labels{2}));
}

TEST_F(SchedulerTest, WorkPastItsDeadlineIsDropped) {
  Start({1}, Purpose::kDocument);
  EXPECT_ERROR(scheduler.Run({{2}}, Purpose::kQuery, absl::Now()), kDeadlineExceeded, "in time");
  Start({3}, Purpose::kDocument);
  EXPECT_THAT(Finish(), ElementsAre(Labels{1}, Labels{3}));
}

TEST_F(SchedulerTest, AFailedBatchFailsItsCallAlone) {
  released.count_down();
  EXPECT_ERROR(scheduler.Run({{kPoison}, Tokens(200, 1)}, Purpose::kDocument, kNoDeadline), kUnavailable,
               "poisoned");
  EXPECT_OK(scheduler.Run({{2}}, Purpose::kDocument, kNoDeadline));
}

TEST_F(SchedulerTest, StopReleasesCallersWhileTheWorkerIsBusy) {
  std::jthread caller(
      [&] { EXPECT_ERROR(scheduler.Run({{1}}, Purpose::kQuery, kNoDeadline), kCancelled, "stopped"); });
  entered.wait();
  scheduler.Stop();
  caller.join();
  EXPECT_ERROR(scheduler.Run({{2}}, Purpose::kQuery, kNoDeadline), kCancelled, "stopped");
  released.count_down();
}

TEST(TwoWorkersTest, OneIsKeptFromBackgroundWorkWhileQueriesArrive) {
  absl::Mutex mu;
  std::set<std::thread::id> background_workers;
  Scheduler scheduler(
      [&](std::span<const Tokens> batch, auto /*pause*/) {
        std::this_thread::yield();
        const absl::MutexLock lock(&mu);
        if (batch.front().size() == Scheduler::kBatchTokens)
          background_workers.insert(std::this_thread::get_id());
        return std::vector<Vector>(batch.size());
      },
      2, absl::InfiniteDuration());
  ASSERT_OK(scheduler.Run({{1}}, Purpose::kQuery, kNoDeadline));
  ASSERT_OK(
      scheduler.Run(std::vector(500, Tokens(Scheduler::kBatchTokens)), Purpose::kBackground, kNoDeadline));
  EXPECT_EQ(background_workers.size(), 1);
}

TEST(TwoWorkersTest, BothDoBackgroundWorkAfterALull) {
  std::latch both(2);
  Scheduler scheduler(
      [&](std::span<const Tokens> batch, auto /*pause*/) {
        both.arrive_and_wait();
        return std::vector<Vector>(batch.size());
      },
      2, absl::Milliseconds(20));
  scheduler.NoteQuery();
  EXPECT_OK(
      scheduler.Run(std::vector(2, Tokens(Scheduler::kBatchTokens)), Purpose::kBackground, kNoDeadline));
}

}  // namespace
}  // namespace remora::embed
