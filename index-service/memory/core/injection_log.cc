#include "index-service/memory/core/injection_log.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "index-service/storage/tables/mark_table.h"

namespace remora::memory {
namespace {

std::string BriefedSubject(const std::string& conversation, const std::string& persona) {
  return conversation + "\n" + persona;
}

absl::Status WriteNote(storage::Connection& connection, const InjectionLog::Note& note) {
  using storage::Mark;
  constexpr absl::Duration kKeptFor = absl::Hours(24 * 90);
  storage::InjectionTable injections(connection, note.agent);
  storage::MarkTable marks(connection, note.agent);
  if (note.emptied) {
    RETURN_IF_ERROR(
        injections.EmptyContext(note.conversation, note.keeps_briefing ? storage::kGivenInBriefing : ""));
    RETURN_IF_ERROR(marks.Put(Mark::kCompacted, note.conversation, note.at));
    for (const Mark mark : {Mark::kCompacted, Mark::kOwedBriefing, Mark::kAskedForSummary, Mark::kBriefed})
      RETURN_IF_ERROR(marks.DeleteBefore(mark, note.at - kKeptFor));
    RETURN_IF_ERROR(injections.DeleteBefore(note.at - kKeptFor));
  }
  if (note.owed_briefing) {
    RETURN_IF_ERROR(*note.owed_briefing ? marks.Put(Mark::kOwedBriefing, note.conversation, note.at)
                                        : marks.Delete(Mark::kOwedBriefing, note.conversation));
  }
  if (note.briefed_as)
    RETURN_IF_ERROR(marks.Put(Mark::kBriefed, BriefedSubject(note.conversation, *note.briefed_as), note.at));
  if (note.shown_for) RETURN_IF_ERROR(marks.Delete(Mark::kUnshown, *note.shown_for));
  for (const storage::Injection& given : note.added)
    RETURN_IF_ERROR(injections.Add({note.conversation, note.at, given.event, given.record, given.tokens}));
  return absl::OkStatus();
}

}  // namespace

InjectionLog::~InjectionLog() {
  const absl::MutexLock lock(&mutex_);
  stopping_ = true;
  changed_.SignalAll();
}

void InjectionLog::Add(Note note) {
  const absl::MutexLock lock(&mutex_);
  unwritten_.push_back(std::move(note));
  changed_.SignalAll();
}

// The notes are copied before the store is read. One that is written in between then counts twice, which
// changes nothing.
absl::StatusOr<InjectionLog::State> InjectionLog::Read(const std::string& agent,
                                                       const std::string& conversation,
                                                       const std::string& persona, absl::Time until) {
  std::vector<Note> notes;
  {
    const absl::MutexLock lock(&mutex_);
    std::ranges::copy_if(unwritten_, std::back_inserter(notes), [&](const Note& note) {
      return note.conversation == conversation && note.agent == agent;
    });
  }
  State state;
  std::vector<storage::Injection> held;
  RETURN_IF_ERROR(database_.Read([&](storage::Connection& snapshot) -> absl::Status {
    storage::MarkTable marks(snapshot, agent);
    ASSIGN_OR_RETURN(held, storage::InjectionTable(snapshot, agent).InContext(conversation));
    ASSIGN_OR_RETURN(const auto emptied, marks.Find(storage::Mark::kCompacted, conversation));
    ASSIGN_OR_RETURN(const auto owed, marks.Find(storage::Mark::kOwedBriefing, conversation));
    state = {.emptied = emptied.value_or(absl::InfinitePast()), .owed_briefing = owed.has_value()};
    ASSIGN_OR_RETURN(state.briefed,
                     marks.Find(storage::Mark::kBriefed, BriefedSubject(conversation, persona)));
    return absl::OkStatus();
  }));
  for (const Note& note : notes) {
    if (note.emptied) {
      state.emptied = note.at;
      std::erase_if(held, [&](const auto& item) {
        return !note.keeps_briefing || item.event != storage::kGivenInBriefing;
      });
    }
    state.owed_briefing = note.owed_briefing.value_or(state.owed_briefing);
    if (note.briefed_as == persona) state.briefed = note.at;
    for (const storage::Injection& given : note.added)
      held.push_back({conversation, note.at, given.event, given.record});
  }
  for (const storage::Injection& item : held) {
    if (item.at > until || item.record.id == 0) continue;
    state.records.insert(item.record);
    if (item.event == storage::kGivenForEdit) state.given_for_actions.insert(item.record);
  }
  if (state.briefed > until) state.briefed = until;
  if (state.briefed < state.emptied) state.briefed.reset();
  return state;
}

bool InjectionLog::HasJustShown(const std::string& agent, const std::string& project) {
  const absl::MutexLock lock(&mutex_);
  return std::ranges::any_of(
      unwritten_, [&](const Note& note) { return note.agent == agent && note.shown_for == project; });
}

void InjectionLog::Flush() {
  const absl::MutexLock lock(&mutex_);
  for (const uint64_t wanted = written_ + unwritten_.size(); written_ < wanted;) changed_.Wait(&mutex_);
}

void InjectionLog::WriteUntilStopped() {
  const absl::MutexLock lock(&mutex_);
  while (!stopping_ || !unwritten_.empty()) {
    if (unwritten_.empty()) {
      changed_.Wait(&mutex_);
      continue;
    }
    const std::deque<Note> notes = unwritten_;
    mutex_.Unlock();
    const absl::Status status = database_.Write([&](storage::Connection& connection) {
      for (const Note& note : notes) RETURN_IF_ERROR(WriteNote(connection, note));
      return absl::OkStatus();
    });
    if (!status.ok()) spdlog::warn("an injection was not noted: {}", Message(status));
    mutex_.Lock();
    unwritten_.erase(unwritten_.begin(), unwritten_.begin() + std::ssize(notes));
    written_ += notes.size();
    changed_.SignalAll();
  }
}

}  // namespace remora::memory
