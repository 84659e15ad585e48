#include "index-service/text/work/progress.h"

#include <algorithm>

#include "index-service/text/work/error_words.h"

namespace remora::work {
namespace {

constexpr size_t kMostOpenFailures = 8;
constexpr size_t kMostOpenToDos = 20;
// After more, nobody could tell which of them was the fix.
constexpr size_t kMostStepsInFix = 16;
// After more, a failure that was never run again has been given up, like a command with a typo.
constexpr int kMostCommandsWhileFailing = 3;

bool AnyCovers(std::span<const Job> jobs, const Job& job) {
  return std::ranges::any_of(jobs, [&](const Job& one) { return one.Covers(job); });
}

bool IsOfGit(const Step& step) {
  return step.text.starts_with("git ") && !step.text.starts_with("git commit");
}

bool Overlap(std::span<const Job> some, std::span<const Job> others) {
  return std::ranges::any_of(some, [&](const Job& job) { return AnyCovers(others, job); }) ||
         std::ranges::any_of(others, [&](const Job& job) { return AnyCovers(some, job); });
}

}  // namespace

bool SharesJob(const Step& one, const Step& other) { return Overlap(JobsOf(one.text), JobsOf(other.text)); }

Progress::Effect Progress::Apply(const Step& step) {
  switch (step.kind) {
    case Step::Kind::kRan:
      return Pass(step);
    case Step::Kind::kFailed:
      Fail(step);
      break;
    case Step::Kind::kEdited:
      is_stashed_ = false;
      [[fallthrough]];
    case Step::Kind::kTried:
      NoteDone(step);
      break;
    case Step::Kind::kCommitted:
      commits_.push_back(step.text);
      for (Failure& failure : failures_) failure.later_commands += kMostCommandsWhileFailing + 1;
      break;
    case Step::Kind::kToDos:
      to_dos_ = step.lines;
      break;
    case Step::Kind::kToDo:
      ChangeToDo(step.text);
      break;
  }
  return {};
}

std::optional<Step> Progress::Failing() const {
  if (failures_.empty() || failures_.back().later_commands > kMostCommandsWhileFailing) return std::nullopt;
  return failures_.back().step;
}

void Progress::Fail(const Step& step) {
  Failure failure{.step = step, .jobs = JobsOf(step.text)};
  std::vector<std::vector<std::string>> errors;
  std::ranges::transform(step.lines, std::back_inserter(errors), ErrorWords);
  for (Failure& earlier : failures_) {
    if (!Overlap(earlier.jobs, failure.jobs)) continue;
    // Output that was trimmed does not show that an error has gone.
    if (errors.empty()) failure.step.lines = earlier.step.lines;
    std::erase_if(earlier.step.lines, [&](const std::string& line) {
      return errors.empty() || std::ranges::count(errors, ErrorWords(line)) > 0;
    });
    earlier.is_past = true;
  }
  std::erase_if(failures_, [](const Failure& one) {
    return one.is_past && (one.step.lines.empty() || one.since.empty());
  });
  if (failures_.size() == kMostOpenFailures) failures_.erase(failures_.begin());
  if (!failure.jobs.empty()) failures_.push_back(std::move(failure));
}

Progress::Effect Progress::Pass(const Step& step) {
  Effect effect;
  const Stashing stashing = StashingOf(step.text);
  const bool is_baseline = is_stashed_ || stashing != Stashing::kNone;
  if (stashing != Stashing::kNone) is_stashed_ = stashing == Stashing::kPutsAway;
  if (failures_.empty()) return effect;
  const std::vector<Job> jobs = JobsOf(step.text);
  for (Failure& failure : failures_) {
    // To pass with the changes put away shows only that they broke it.
    if (is_baseline && !IsOfGit(failure.step)) continue;
    ++failure.later_commands;
    if (std::erase_if(failure.jobs, [&](const Job& job) { return AnyCovers(jobs, job); }) > 0)
      effect.ends_failure = true;
    const bool is_known_again = std::ranges::any_of(
        failure.step.lines, [](const std::string& line) { return !ErrorWords(line).empty(); });
    // What passes with nothing done was only flaky.
    if (!failure.jobs.empty() || !is_known_again || Forces(step.text, failure.step.text) ||
        failure.since.size() > kMostStepsInFix ||
        (failure.since.empty() && !AddsTo(step.text, failure.step.text)))
      continue;
    std::vector<Step>& fix = effect.fixes.emplace_back(std::move(failure.since));
    fix.insert(fix.begin(), failure.step);
    fix.push_back(step);
  }
  std::erase_if(failures_, [](const Failure& failure) { return failure.jobs.empty(); });
  NoteDone(step);
  return effect;
}

void Progress::NoteDone(const Step& step) {
  for (Failure& failure : failures_) {
    const bool is_rerun = step.is_command() && SharesJob(step, failure.step);
    if (step.is_command() && StashingOf(step.text) != Stashing::kNone && !IsOfGit(failure.step)) continue;
    if (!failure.is_past && !is_rerun && failure.since.size() <= kMostStepsInFix &&
        std::ranges::count(failure.since, step) == 0)
      failure.since.push_back(step);
  }
}

void Progress::ChangeToDo(const std::string& item) {
  const std::string number = item.substr(0, item.find(' ')) + " ";
  const bool closes = item.size() < number.size();
  const auto old =
      std::ranges::find_if(to_dos_, [&](const std::string& one) { return one.starts_with(number); });
  if (old == to_dos_.end()) {
    if (!closes && to_dos_.size() < kMostOpenToDos) to_dos_.push_back(item);
  } else if (closes) {
    to_dos_.erase(old);
  } else {
    *old = item;
  }
}

}  // namespace remora::work
