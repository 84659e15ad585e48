#include "index-service/memory/capture/work_rows.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>

#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/tombstone_table.h"
#include "index-service/storage/turn_ids.h"

namespace remora::capture {
namespace {

using work::Step;

constexpr size_t kRowsReplayed = 64;

// An exchange's steps, each once, at its last place. Reading them back leaves the same failures open.
class StepLog {
 public:
  void Add(Step step, bool ends_failure) {
    std::erase_if(entries_, [&](const Entry& old) {
      if (old.step == step) ends_failure = ends_failure || old.ends_failure;
      if (old.step.kind != Step::Kind::kFailed || !step.is_command()) return old.step == step;
      return (step.kind == Step::Kind::kFailed || ends_failure) && work::SharesJob(old.step, step);
    });
    // The latest few of each kind: a store must not grow with every command that an agent tries.
    constexpr std::array<int64_t, 5> kMost = {6, 2, 12, 12, 2};
    const auto is_alike = [&](const Entry& old) {
      return old.step.kind == step.kind && old.ends_failure == ends_failure;
    };
    if (std::ranges::count_if(entries_, is_alike) == kMost.at(static_cast<size_t>(step.kind)))
      entries_.erase(std::ranges::find_if(entries_, is_alike));
    entries_.push_back({std::move(step), ends_failure});
  }

  std::vector<Step> Take() && {
    std::vector<Step> steps;
    steps.reserve(entries_.size());
    for (Entry& entry : entries_) steps.push_back(std::move(entry.step));
    return steps;
  }

 private:
  struct Entry {
    Step step;
    bool ends_failure = false;
  };
  std::vector<Entry> entries_;
};

}  // namespace

absl::Status WorkRows::Load() {
  if (std::exchange(is_loaded_, true)) return absl::OkStatus();
  storage::RecordFilter filter = memory::RowsOf(batch_.agent, batch_.conversation);
  filter.order = storage::RecordFilter::Order::kNewestFirst;
  filter.work = true;
  std::vector<std::string> texts;
  RETURN_IF_ERROR(storage::MemoryTable(connection_).Walk(filter, [&](storage::Memory& row) {
    stored_until_ = std::max(stored_until_, row.created);
    if (row.voice == storage::Voice::kWork && row.project == project_ && !row.traits.validity.retired)
      texts.push_back(std::move(row.content));
    return texts.size() < kRowsReplayed;
  }));
  for (const std::string& text : std::views::reverse(texts)) {
    for (const Step& step : work::ReadSteps(text)) progress_.Apply(step);
  }
  return absl::OkStatus();
}

// A to-do that was first seen off the record.
absl::StatusOr<bool> WorkRows::IsWithheld(const std::string& item) {
  using storage::Tombstone;
  if (std::ranges::count(progress_.to_dos(), work::Shortened({Step::Kind::kToDo, item}).text) > 0)
    return false;
  const std::string id = WithheldId(batch_, item);
  ASSIGN_OR_RETURN(const auto stored,
                   storage::TombstoneTable(connection_, batch_.agent).TimeOf(Tombstone::Kind::kTurn, id));
  return stored || std::ranges::count(screened_.tombstones, Tombstone::Hash(id), &Tombstone::subject) > 0;
}

absl::StatusOr<Step> WorkRows::StepOf(const Arrival& arrival) {
  constexpr auto kFirst = static_cast<size_t>(Turn::Role::kRan);
  Step step{static_cast<Step::Kind>(static_cast<size_t>(arrival.turn->role) - kFirst)};
  if (step.kind < Step::Kind::kToDos) step.text = arrival.text;
  if (step.kind == Step::Kind::kFailed) step.lines = arrival.turn->errors;
  const std::vector<std::string> items = absl::StrSplit(
      step.kind < Step::Kind::kToDos ? std::string() : arrival.text, '\n', absl::SkipWhitespace());
  for (const std::string& item : items) {
    ASSIGN_OR_RETURN(const bool is_withheld, IsWithheld(item));
    if (!is_withheld) (step.kind == Step::Kind::kToDo ? step.text : step.lines.emplace_back()) = item;
  }
  return work::Shortened(std::move(step));
}

// Not if its prompt was erased or undone, or a fork copied it.
bool WorkRows::HasOwnSteps(const Arrival& opening) const {
  if (!opening.is_prompt() || opening.fate == Arrival::Fate::kNew) return true;
  return opening.fate == Arrival::Fate::kKnown &&
         std::ranges::count(opening.stored, batch_.conversation, &storage::Memory::conversation) > 0;
}

// False if a row has that id, or had.
absl::StatusOr<bool> WorkRows::Claim(const std::string& id) {
  ASSIGN_OR_RETURN(
      const auto erased,
      storage::TombstoneTable(connection_, batch_.agent).TimeOf(storage::Tombstone::Kind::kTurn, id));
  ASSIGN_OR_RETURN(const auto stored, storage::MemoriesWithMsgId(connection_, batch_.agent, id));
  return !erased && stored.empty() && claimed_.insert(id).second;
}

storage::Memory WorkRows::Row(std::string id, storage::Voice voice, std::span<const Step> steps,
                              const Arrival& last) const {
  storage::Memory row = BlankRow(call_, batch_, last);
  row.project = project_;
  row.msg_id = std::move(id);
  row.voice = voice;
  row.content = work::WriteSteps(steps);
  return row;
}

absl::StatusOr<std::vector<storage::Memory>> WorkRows::Of(std::span<const Arrival> exchange) {
  std::vector<storage::Memory> rows;
  const Arrival& opening = exchange.front();
  if (std::ranges::none_of(exchange, &Arrival::is_new_step) || !HasOwnSteps(opening)) return rows;
  RETURN_IF_ERROR(Load());
  // Steps have no keys, since an exchange may come in any number of batches. Their times tell what is new.
  const bool is_new = opening.is_prompt() && opening.fate == Arrival::Fate::kNew;
  std::vector<const Arrival*> arrivals;
  for (const Arrival& arrival : exchange) {
    if (arrival.is_new_step() && (is_new || arrival.time > stored_until_)) arrivals.push_back(&arrival);
  }
  if (arrivals.empty()) return rows;
  std::string id = storage::TurnId(
      fmt::format("work {} {}", batch_.conversation, absl::ToUnixMicros(arrivals.front()->time)));
  ASSIGN_OR_RETURN(bool is_free, Claim(id));
  if (!is_free && is_new) {
    id = storage::TurnId("work " + opening.id);
    ASSIGN_OR_RETURN(is_free, Claim(id));
  }
  if (!is_free) return rows;

  const std::vector<std::string> to_dos_before = progress_.to_dos();
  StepLog log;
  for (const Arrival* arrival : arrivals) {
    ASSIGN_OR_RETURN(Step step, StepOf(*arrival));
    if (step.text.empty() && step.kind != Step::Kind::kToDos) continue;
    const work::Progress::Effect effect = progress_.Apply(step);
    for (const std::vector<Step>& fix : effect.fixes)
      rows.push_back(Row(storage::TurnId(fmt::format("{} fix {}", id, rows.size())), storage::Voice::kFix,
                         fix, *arrival));
    if (step.kind < Step::Kind::kToDos) log.Add(std::move(step), effect.ends_failure);
  }
  std::vector<Step> steps = std::move(log).Take();
  if (progress_.to_dos() != to_dos_before)
    steps.push_back({.kind = Step::Kind::kToDos, .lines = progress_.to_dos()});
  if (!steps.empty()) rows.push_back(Row(id, storage::Voice::kWork, steps, *arrivals.back()));
  return rows;
}

}  // namespace remora::capture
