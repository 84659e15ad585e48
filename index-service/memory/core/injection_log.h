// What each conversation's context holds. A note counts at once and is written in the background, so a hook
// never waits for the disk or for an import.
#pragma once

#include <absl/synchronization/mutex.h>

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "index-service/storage/database.h"
#include "index-service/storage/tables/injection_table.h"

namespace remora::memory {

// Thread-safe.
class InjectionLog {
 public:
  // What one event did to a context.
  struct Note {
    std::string agent;
    std::string conversation;
    absl::Time at;
    bool emptied = false;
    bool keeps_briefing = false;  // Though emptied.
    std::optional<bool> owed_briefing;
    std::optional<std::string> briefed_as;  // If it gave the briefing: the persona.
    std::vector<storage::Injection> added;  // Without their conversation and time, which are the note's.
    std::optional<std::string> shown_for;   // The project whose news the user has been told.
  };

  struct State {
    std::set<RecordRef> records;
    std::set<RecordRef> given_for_actions;  // Among those.
    absl::Time emptied = absl::InfinitePast();
    bool owed_briefing = false;
    std::optional<absl::Time>
        briefed;  // When it last got a briefing with the persona, unless it was emptied since.
  };

  explicit InjectionLog(storage::Database& database) : database_(database) {}
  // Writes what is left.
  ~InjectionLog();
  InjectionLog(const InjectionLog&) = delete;
  InjectionLog& operator=(const InjectionLog&) = delete;

  // If it cannot be written, it is lost, and its records may be injected again.
  void Add(Note note);
  // Leaves out what was added after `until`.
  absl::StatusOr<State> Read(const std::string& agent, const std::string& conversation,
                             const std::string& persona, absl::Time until);
  // Whether a note that is yet to be written says that the user was told the news of `project`.
  bool HasJustShown(const std::string& agent, const std::string& project);
  // Waits for the notes that have been added to be written.
  void Flush();

 private:
  void WriteUntilStopped();

  storage::Database& database_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::deque<Note> unwritten_ ABSL_GUARDED_BY(mutex_);
  uint64_t written_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread writer_{[this] { WriteUntilStopped(); }};
};

}  // namespace remora::memory
