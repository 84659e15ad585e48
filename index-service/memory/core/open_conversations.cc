#include "index-service/memory/core/open_conversations.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>

namespace remora::memory {
namespace {

constexpr size_t kMostRemembered = 1024;
constexpr absl::Duration kOpenFor = absl::Hours(12);
constexpr absl::Duration kErasureKeptFor = absl::Hours(1);

// An editor's hooks and its MCP client spell its name differently, but most start it alike.
std::string StemOf(const std::string& host) {
  constexpr size_t kLetters = 5;
  std::string name = absl::AsciiStrToLower(host);
  if (name.starts_with("visual studio code")) name = "vscode";
  if (name.starts_with("github-copilot")) name = "copilot";
  return name.substr(0, kLetters);
}

bool IsSamePlace(const OpenConversations::Place& a, const OpenConversations::Place& b) {
  return a.agent == b.agent && a.project == b.project && StemOf(a.host) == StemOf(b.host);
}

}  // namespace

void OpenConversations::NoteActive(const Place& place, const std::string& conversation, Sign sign,
                                   absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  active_.remove_if([&](const Active& active) {
    return active.conversation == conversation && active.place.agent == place.agent;
  });
  const auto last =
      std::ranges::find_if(active_, [&](const Active& active) { return IsSamePlace(active.place, place); });
  if (sign == Sign::kCleared && last != active_.end()) last->successor = conversation;
  active_.push_front(
      {.place = place, .conversation = conversation, .since = now, .prompted = sign == Sign::kPrompted});
  if (active_.size() > kMostRemembered) active_.pop_back();
}

void OpenConversations::NoteReply(const std::string& conversation, absl::Time time) {
  const absl::MutexLock lock(&mutex_);
  const auto found = std::ranges::find(active_, conversation, &Active::conversation);
  if (found != active_.end() && time >= found->since) found->answered = true;
}

std::string OpenConversations::Resolve(const Place& place, const std::string& claimed, absl::Time now,
                                       bool sure) const {
  const absl::MutexLock lock(&mutex_);
  if (claimed.empty()) {
    const auto open = std::ranges::find_if(active_, [&](const Active& active) {
      return IsSamePlace(active.place, place) && !active.answered && (active.prompted || !sure) &&
             active.successor.empty();
    });
    return open != active_.end() && open->since > now - kOpenFor ? open->conversation : "";
  }
  // A successor is later than what it follows, so one pass from the oldest follows the whole chain.
  std::string conversation = claimed;
  for (const Active& active : std::views::reverse(active_)) {
    if (active.conversation == conversation && active.place.agent == place.agent && !active.successor.empty())
      conversation = active.successor;
  }
  return conversation;
}

bool OpenConversations::IsAmbiguous(const Place& place, absl::Time now) const {
  const absl::MutexLock lock(&mutex_);
  return std::ranges::count_if(active_, [&](const Active& active) {
           return IsSamePlace(active.place, place) && active.prompted && !active.answered &&
                  active.successor.empty() && active.since > now - kOpenFor;
         }) > 1;
}

std::vector<std::string> OpenConversations::OpenIn(const std::string& agent, const std::string& project,
                                                   absl::Time now) const {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> open;
  for (const Active& active : active_) {
    if (active.place.agent == agent && active.place.project == project && active.successor.empty() &&
        active.since > now - kOpenFor)
      open.push_back(active.conversation);
  }
  return open;
}

void OpenConversations::HoldPrompt(const std::string& agent, const std::string& conversation,
                                   std::string prompt) {
  TakePrompt(agent, conversation);
  const absl::MutexLock lock(&mutex_);
  prompts_.push_front({agent, conversation, std::move(prompt)});
  if (prompts_.size() > kMostRemembered) prompts_.pop_back();
}

std::optional<std::string> OpenConversations::TakePrompt(const std::string& agent,
                                                         const std::string& conversation) {
  const absl::MutexLock lock(&mutex_);
  const auto held = std::ranges::find_if(prompts_, [&](const HeldPrompt& prompt) {
    return prompt.conversation == conversation && prompt.agent == agent;
  });
  if (held == prompts_.end()) return std::nullopt;
  std::string text = std::move(held->text);
  prompts_.erase(held);
  return text;
}

text::KnownSecrets OpenConversations::LearnSecrets(const std::string& agent, const std::string& conversation,
                                                   const text::KnownSecrets& found) {
  if (conversation.empty()) return found;
  const absl::MutexLock lock(&mutex_);
  const auto known = std::ranges::find_if(secrets_, [&](const Secrets& secrets) {
    return secrets.conversation == conversation && secrets.agent == agent;
  });
  if (known != secrets_.end()) {
    secrets_.splice(secrets_.begin(), secrets_, known);
  } else if (found.empty()) {
    return found;
  } else {
    secrets_.push_front({.agent = agent, .conversation = conversation});
    if (secrets_.size() > kMostRemembered) secrets_.pop_back();
  }
  secrets_.front().values.Merge(found);
  return secrets_.front().values;
}

void OpenConversations::NoteSecretsRead(const std::string& agent, const std::string& conversation,
                                        const std::string& transcript) {
  const absl::MutexLock lock(&mutex_);
  for (Secrets& secrets : secrets_) {
    if (secrets.conversation == conversation && secrets.agent == agent) secrets.transcript = transcript;
  }
}

bool OpenConversations::KnowsSecretsOf(const std::string& agent, const std::string& transcript) const {
  const absl::MutexLock lock(&mutex_);
  return std::ranges::any_of(secrets_, [&](const Secrets& secrets) {
    return secrets.transcript == transcript && secrets.agent == agent;
  });
}

void OpenConversations::NoteErasure(RecentErasure erasure) {
  const absl::MutexLock lock(&mutex_);
  erasures_.push_front(std::move(erasure));
  if (erasures_.size() > kMostRemembered) erasures_.pop_back();
}

std::vector<RecentErasure> OpenConversations::RecentErasures(const std::string& agent, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  std::erase_if(erasures_,
                [&](const RecentErasure& erasure) { return erasure.erased < now - kErasureKeptFor; });
  std::vector<RecentErasure> own;
  std::ranges::copy_if(erasures_, std::back_inserter(own),
                       [&](const RecentErasure& erasure) { return erasure.agent == agent; });
  return own;
}

}  // namespace remora::memory
