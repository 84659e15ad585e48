// The three kinds of record. tables/record_columns.cc maps the members of the first two to columns.
#pragma once

#include <absl/time/time.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/clock.h"
#include "common/store/record_ref.h"
#include "common/store/traits.h"

namespace remora::storage {

inline constexpr std::array kRecordKinds = {RecordKind::kMemory, RecordKind::kEpisode};

constexpr std::string_view TableOf(RecordKind kind) {
  return kind == RecordKind::kMemory ? "memories" : "episodes";
}

// What memories and episodes have in common.
struct Record {
  int64_t id = 0;
  std::string agent;
  std::string project;  // "" is the global pool.
  std::string channel;  // "" is the global channel.
  std::string created_at;
  // `created_at` to the microsecond, or the time of the import if that cannot be parsed. Defines "newest".
  absl::Time created;
  // Names the record in every store that it is copied to. Insert gives one to a record that has 0.
  int64_t uid = 0;
};

// Whose words a captured turn holds. The numbers are stored.
enum class Voice : uint8_t {
  kNone = 0,    // It is no turn.
  kTyped = 1,   // The user's own.
  kPasted = 2,  // A prompt that hands over somebody else's text.
  kAgent = 3,
  kScripted = 4,  // A prompt that a program sent.
  // Nobody's words, but what the agent did with its tools: see text/work/steps.h.
  kWork = 5,
  kFix = 6,  // A failure, and what overcame it.
};
inline constexpr std::array<std::string_view, 7> kVoiceNames = {"",         "typed", "pasted", "agent",
                                                                "scripted", "work",  "fix"};
constexpr bool IsWork(Voice voice) { return voice >= Voice::kWork; }

struct Memory : Record {
  static constexpr RecordKind kKind = RecordKind::kMemory;

  std::string content;
  std::string msg_id;  // The caller's own id.
  std::string timestamp;
  std::string source = "{}";    // JSON.
  std::string metadata = "{}";  // JSON.
  bool locked = false;
  int64_t recall_count = 0;
  std::optional<std::string> last_recalled_at;
  // Copied from `source` and `metadata`.
  std::string source_id;
  std::string speaker;
  std::string conversation;
  Traits traits;
  Provenance provenance;  // Of `content`.
  Voice voice = Voice::kNone;
  // The exchanges in which it was said or stored, each by the id of one of its turns.
  std::vector<std::string> sources;
  // When it was last rewritten, which decides between two copies of it. It never goes back.
  std::optional<absl::Time> changed;

  RecordRef ref() const { return {kKind, id}; }
  absl::Time time() const { return ParseTimestamp(timestamp).value_or(created); }
};

// A memory's shelf is the indexed group in which the briefing looks it up: kPinnedShelf, kAboutShelf,
// kLessonShelf if it has a `when`, or else its kind. It is empty for one that no briefing shows.
inline constexpr std::string_view kPinnedShelf = "pinned";
inline constexpr std::string_view kAboutShelf = "about";
inline constexpr std::string_view kLessonShelf = "lesson";
inline constexpr std::string_view kFixShelf = "fix";  // Of the turns with that voice.
inline std::string_view ShelfOf(const Traits& traits) {
  if (traits.validity.retired || traits.resolved) return "";
  if (traits.pinned) return kPinnedShelf;
  if (!traits.when.empty() && traits.kind != "thread") return kLessonShelf;
  return traits.about_user() ? kAboutShelf : traits.kind;
}

// An earlier text of a memory, or of the profile.
struct Version {
  std::string content;
  Provenance provenance;
};

struct Episode : Record {
  static constexpr RecordKind kKind = RecordKind::kEpisode;

  std::string summary;
  std::string keywords;
  std::optional<std::string> start_time;
  std::optional<std::string> end_time;
  bool resolved = false;
  // Of a digest, which sums up a captured conversation. Its keywords are the edited files, one to a line.
  std::string conversation;
  std::string host;  // The editor.
  std::string title;
  std::string written_in;  // The conversation in which an agent archived it.

  RecordRef ref() const { return {kKind, id}; }
  bool is_digest() const { return !conversation.empty(); }
  absl::Time time() const { return ParseTimestamp(timestamp()).value_or(created); }
  const std::string& timestamp() const {
    return start_time && !start_time->empty() ? *start_time : created_at;
  }
};

struct Profile {
  std::string agent;
  std::string user;  // The tools use only "". Imports may bring others.
  std::string project;
  std::string content;
  std::string updated_at;
};

}  // namespace remora::storage
