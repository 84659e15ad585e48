#include "index-service/tasks/task_runner.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

namespace remora::tasks {
namespace {

constexpr absl::Duration kSharedPollInterval = absl::Seconds(2);  // For the tasks that other hosts add.
constexpr absl::Duration kShortestRest = absl::Milliseconds(200);
constexpr absl::Duration kLongestRest = absl::Seconds(5);
constexpr absl::Duration kLongestRetryDelay = absl::Hours(24);

bool IsOutage(const absl::Status& status) { return absl::IsUnavailable(status) || absl::IsCancelled(status); }

}  // namespace

TaskRunner::Pause::Pause(TaskRunner& runner) : runner_(runner) {
  const absl::MutexLock lock(&runner_.mutex_);
  ++runner_.pauses_;
}

TaskRunner::Pause::~Pause() {
  const absl::MutexLock lock(&runner_.mutex_);
  --runner_.pauses_;
}

absl::Status TaskRunner::Start(std::vector<Worker> workers) {
  const auto leases = database_.IsShared() ? TaskQueue::Leases::kKeep : TaskQueue::Leases::kEnd;
  RETURN_IF_ERROR(database_.Write(
      [&](storage::Connection& connection) { return TaskQueue(connection).Revive(clock_.Now(), leases); }));
  for (Worker& worker : workers) lanes_.push_back({.worker = std::move(worker)});
  thread_ = std::thread(&TaskRunner::Loop, this);
  return absl::OkStatus();
}

void TaskRunner::Wake() {
  const absl::MutexLock lock(&mutex_);
  woken_ = true;
}

void TaskRunner::Resume() {
  const absl::MutexLock lock(&mutex_);
  woken_ = resumed_ = true;
}

void TaskRunner::Stop() {
  {
    const absl::MutexLock lock(&mutex_);
    woken_ = stopping_ = true;
  }
  if (thread_.joinable()) thread_.join();
}

bool TaskRunner::stopping() const {
  const absl::MutexLock lock(&mutex_);
  return stopping_;
}

bool TaskRunner::Runs(std::string_view kind) const {
  return std::ranges::any_of(lanes_, [&](const Lane& lane) { return lane.worker.kind == kind; });
}

void TaskRunner::Loop() {
  const auto unpaused = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return pauses_ == 0 || stopping_; };
  for (absl::Duration idle = absl::ZeroDuration();;) {
    {
      const absl::MutexLock lock(&mutex_);
      mutex_.AwaitWithTimeout(absl::Condition(&woken_), idle);
      mutex_.Await(absl::Condition(&unpaused));
      if (stopping_) return;
      woken_ = false;
      if (std::exchange(resumed_, false)) {
        for (Lane& lane : lanes_) lane.resting_until = absl::InfinitePast();
      }
    }
    idle = database_.IsShared() ? kSharedPollInterval : absl::InfiniteDuration();
    for (auto lane = lanes_.begin(); lane != lanes_.end() && idle > absl::ZeroDuration(); ++lane) {
      const absl::StatusOr<absl::Duration> wait = Step(*lane);
      if (!wait.ok()) spdlog::error("cannot run {} tasks: {}", lane->worker.kind, Message(wait.status()));
      idle = std::min(idle, wait.ok() ? *wait : Rest(*lane));
    }
  }
}

absl::StatusOr<absl::Duration> TaskRunner::Step(Lane& lane) {
  const Worker& worker = lane.worker;
  if (const absl::Duration left = lane.resting_until - absl::Now(); left > absl::ZeroDuration()) return left;
  ASSIGN_OR_RETURN(const std::optional<absl::Time> due, database_.Get([&](storage::Connection& connection) {
    return TaskQueue(connection).NextDue(worker.kind);
  }));
  const absl::Time now = clock_.Now();
  if (!due || *due > now) return due.value_or(absl::InfiniteFuture()) - now;
  if (lane.rest > absl::ZeroDuration() && worker.ready && !worker.ready()) return Rest(lane);

  ASSIGN_OR_RETURN(const std::vector<Task> batch, database_.Update([&](storage::Connection& connection) {
    return TaskQueue(connection).Lease(worker.kind, worker.batch_size, now, now + policy_.lease);
  }));
  if (batch.empty()) return absl::ZeroDuration();
  const std::vector<absl::Status> outcomes = worker.run(batch);
  RETURN_IF_ERROR(database_.Write([&](storage::Connection& connection) {
    TaskQueue queue(connection);
    for (size_t i = 0; i < batch.size(); ++i) RETURN_IF_ERROR(Settle(queue, batch[i], outcomes[i]));
    return absl::OkStatus();
  }));
  if (const auto outage = std::ranges::find_if(outcomes, IsOutage); outage != outcomes.end()) {
    if (lane.rest == absl::ZeroDuration())
      spdlog::info("{} tasks are waiting: {}", worker.kind, Message(*outage));
    return Rest(lane);
  }
  lane.rest = absl::ZeroDuration();
  return absl::ZeroDuration();
}

absl::Status TaskRunner::Settle(TaskQueue& queue, const Task& task, const absl::Status& outcome) const {
  if (outcome.ok()) return queue.Complete(task);
  if (IsOutage(outcome)) return queue.Release(task, clock_.Now());
  spdlog::warn("task {} {} failed, attempt {}: {}", task.kind, task.subject, task.failures + 1,
               Message(outcome));
  if (task.failures >= policy_.max_retries) return queue.Fail(task, Message(outcome), std::nullopt);
  const absl::Duration delay = policy_.first_delay * std::exp2(task.failures);
  return queue.Fail(task, Message(outcome), clock_.Now() + std::min(delay, kLongestRetryDelay));
}

absl::Duration TaskRunner::Rest(Lane& lane) {
  lane.rest = std::clamp(2 * lane.rest, kShortestRest, kLongestRest);
  lane.resting_until = absl::Now() + lane.rest;
  return lane.rest;
}

}  // namespace remora::tasks
