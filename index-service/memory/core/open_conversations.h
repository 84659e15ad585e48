// What the service knows of the conversations that are going on. It is never written down, and a restart
// loses it: each part has a slower or rougher way that needs only the transcript and the store.
#pragma once

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <deque>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "index-service/text/memory_matcher.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::memory {

// A memory that was erased a moment ago. The exchanges that spoke of it may not have been captured yet.
struct RecentErasure {
  std::string agent;
  std::string project;
  text::MemoryMatcher matcher;
  absl::Time written;
  absl::Time erased;
};

// Thread-safe.
class OpenConversations {
 public:
  struct Place {
    std::string agent;
    std::string project;
    std::string host;  // As a hook or an MCP handshake names the editor.
  };

  // What a hook has seen. A conversation that starts by kCleared takes the place of the editor's last one.
  enum class Sign : uint8_t { kStarted, kCleared, kPrompted };
  void NoteActive(const Place& place, const std::string& conversation, Sign sign, absl::Time now);
  // From a capture: the agent last spoke at `time`.
  void NoteReply(const std::string& conversation, absl::Time time);

  // The conversation that a shim's call is part of. `claimed` is the one that the shim was started in, if its
  // editor says. Empty if there is no telling. To be `sure`, one that has only started is not enough.
  std::string Resolve(const Place& place, const std::string& claimed, absl::Time now, bool sure) const;
  // Whether several conversations there wait for a reply, so that any of them may have made a call.
  bool IsAmbiguous(const Place& place, absl::Time now) const;
  // In any editor, the latest first.
  std::vector<std::string> OpenIn(const std::string& agent, const std::string& project, absl::Time now) const;

  // For an editor that takes no context with a prompt. A later prompt replaces it.
  void HoldPrompt(const std::string& agent, const std::string& conversation, std::string prompt);
  std::optional<std::string> TakePrompt(const std::string& agent, const std::string& conversation);

  // Adds `found` to the secrets of `conversation`, and returns them all.
  text::KnownSecrets LearnSecrets(const std::string& agent, const std::string& conversation,
                                  const text::KnownSecrets& found);
  // Whether the secrets that were found in this transcript are still known.
  void NoteSecretsRead(const std::string& agent, const std::string& conversation,
                       const std::string& transcript);
  bool KnowsSecretsOf(const std::string& agent, const std::string& transcript) const;

  void NoteErasure(RecentErasure erasure);
  std::vector<RecentErasure> RecentErasures(const std::string& agent, absl::Time now);

 private:
  struct Active {
    Place place;
    std::string conversation;
    absl::Time since;
    bool prompted = false;
    bool answered = false;
    std::string successor;
  };
  struct HeldPrompt {
    std::string agent;
    std::string conversation;
    std::string text;
  };
  struct Secrets {
    std::string agent;
    std::string conversation;
    std::string transcript;
    text::KnownSecrets values;
  };

  mutable absl::Mutex mutex_;
  // Each has the latest first, and a bounded length.
  std::list<Active> active_ ABSL_GUARDED_BY(mutex_);
  std::list<HeldPrompt> prompts_ ABSL_GUARDED_BY(mutex_);
  std::list<Secrets> secrets_ ABSL_GUARDED_BY(mutex_);
  std::deque<RecentErasure> erasures_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::memory
