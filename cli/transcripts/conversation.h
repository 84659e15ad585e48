#pragma once

#include <absl/time/time.h>

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/transcripts/fields.h"
#include "cli/transcripts/flaws.h"
#include "cli/transcripts/skips.h"

namespace remora::cli::capture {

// The last four are no turns, but the agent's calls of Remora's own tools.
enum class Role : uint8_t { kUser, kAssistant, kStore, kErase, kPause, kResume };
inline constexpr std::array<const char*, 6> kRoleNames = {"user",  "assistant", "store",
                                                          "erase", "pause",     "resume"};

// A message as its transcript has it.
struct Utterance {
  Role role = Role::kUser;
  std::string text;
  std::optional<absl::Time> time;
  std::string id;  // The editor's for this message, if it gives one.
  // Otherwise something that every copy of the transcript has here, such as the id of the exchange. Messages
  // that share it are told apart by their order. By default it is the conversation and the time.
  std::string anchor;
  std::string former_id;        // The `id` that it was once stored by, if that was another.
  bool is_known_by_id = false;  // Alone, because the editor's records word it differently.
  bool mid_turn = false;        // The user said it while the agent was still working on the prompt before.
  // What to store, if that is not all of `text`. The key is made of `text`, so a reader can learn to cut more
  // without storing any turn twice. If it is blank, the message is the editor's.
  std::optional<std::string> kept;
  bool pasted = false;      // Not all of it is the user's own words.
  bool scripted = false;    // A program sent it.
  bool by_agent = false;    // It is in a prompt's place, but the agent wrote it.
  std::string question;     // The agent's, if the user's `text` answers one.
  std::string copied_from;  // The conversation that a fork took it from.
};

struct Turn {
  std::string key;
  Role role = Role::kUser;
  std::string text;
  absl::Time time;
  bool pasted = false;
  bool scripted = false;
  bool answers = false;  // Its first line quotes the agent's question.
  bool mid_turn = false;
  std::string former_key;
  std::string copied_from;
  std::string folder;  // Where it was held, once the conversation has left the folder that it began in.
};

// All the turns of a conversation that stand, up to a time.
struct Standing {
  std::vector<std::string> keys;
  absl::Time until = absl::InfinitePast();
};

// A write to a file of the editor's own memory.
struct NoteWrite {
  std::string file;
  absl::Time time;
  bool is_excluded = false;  // The conversation was in an excluded folder.
  bool scripted = false;
};

// What has been read and not yet sent.
struct Batch {
  std::vector<Turn> turns;
  std::vector<std::string> retracted;
  std::optional<Standing> standing;
  std::set<std::string> files;
  std::vector<NoteWrite> notes;
  std::string title;
  size_t bytes = 0;
};

// Whether `id` is long enough to be unique beyond its own conversation, as "item-3" is not.
inline bool IsUniqueId(std::string_view id) { return id.size() >= 16; }

// What a reader writes to. It gives each turn its key and its time.
class Conversation {
 public:
  // `time` is for turns that have none, and follow none that has. `state` is what an earlier reading left.
  // `flaws`, if given, hears of times that cannot be read, and must outlive this.
  explicit Conversation(absl::Time time, Fields state = {}, Flaws* flaws = nullptr)
      : time_(time), state_(std::move(state)), flaws_(flaws) {}

  std::optional<absl::Time> TimeOf(Value value) {
    return flaws_ != nullptr ? flaws_->TimeOf(value) : value.time();
  }

  // Returns the turn's key. A blank message has none, and is counted as skipped for `if_blank`.
  std::string Add(Utterance utterance, Skip if_blank = Skip::kNotConversation);
  // The agent called the tool that its editor names so, with the server's name in it. Only some of Remora's
  // count. `arguments` needs only `content` and `summary`.
  void Called(std::string_view tool, Value arguments, Value time = {});
  // Takes back a turn, sent or not.
  void Retract(const std::string& key);
  // For an editor that removes undone turns from its record: this pass will add all that stand.
  void ListsAll() { standing_.emplace(); }
  // What it added since then. Nothing if they were too many to list.
  std::optional<Standing> TakeStanding() { return std::exchange(standing_, std::nullopt); }
  void Edited(std::string_view file);
  // The files that a "*** Begin Patch" text changes.
  void Patched(std::string_view patch);
  // The agent wrote this file of the editor's own memory.
  void Noted(std::string file, std::optional<absl::Time> time, bool scripted) {
    batch_.notes.push_back({std::move(file), time.value_or(time_), withheld_, scripted});
  }
  // The latest title of the highest rank wins.
  void Title(std::string_view title, uint64_t rank = 0);
  void Skipped(Skip reason) { ++skips_[reason]; }

  // From now on, nothing is kept while the conversation is in a folder that `is_excluded` accepts.
  void Exclude(std::function<bool(const std::string& folder)> is_excluded);
  // Says where the next messages were held, if `folder` is not empty.
  void MoveTo(std::string_view folder);

  // The first that is given stays.
  void Describe(std::string_view id, std::string_view folder = "", std::string_view remote = "");
  const std::string& id() { return state_["id"]; }
  const std::string& folder() { return state_["folder"]; }
  const std::string& remote() { return state_["remote"]; }

  // All that must be known to read on from here. Readers add their own. It goes into the bookmark, so it
  // holds no text.
  Fields& state() { return state_; }
  Batch& batch() { return batch_; }
  Skips& skips() { return skips_; }

 private:
  std::string PlaceOf(const Utterance& utterance);
  std::string Elsewhere() { return state_.contains("has_moved") ? state_["here"] : ""; }

  absl::Time time_;
  Fields state_;
  Flaws* flaws_;
  Batch batch_;
  Skips skips_;
  std::function<bool(const std::string&)> is_excluded_;
  bool withheld_ = false;
  std::optional<Standing> standing_;
};

}  // namespace remora::cli::capture
