#include "cli/transcripts/rewinds.h"

#include <algorithm>

#include "common/hash.h"

namespace remora::cli::capture {
namespace {

constexpr size_t kMostRecordsKnown = 20'000;

}  // namespace

bool Rewinds::Add(Kind kind, Value id, Value parent, std::vector<std::string> keys,
                  Conversation& conversation) {
  if (id.text().empty()) return true;
  // These three let a pass that begins in the middle see that a prompt simply goes on.
  Fields& state = conversation.state();
  if (!std::exchange(begun_, true) && !from_start_) {
    latest_message_ = AsNumber(state["latest_message"]);
    messages_[AsNumber(state["tip"])] = AsNumber(state["tip_message"]);
  }
  const uint64_t own = StableHash(id.text());
  if (messages_.contains(own)) return true;  // A resume or a compaction has written it again.

  const uint64_t answered = Answered(parent);
  if (kind == Kind::kPrompt && answered != 0 && answered != latest_message_) {
    if (!from_start_) return false;
    // Some writers give no record a parent.
    if (chained_ || !parent.is_null()) UndoAnswerTo(answered, conversation);
  }
  // A compaction starts a new tree, and a later prompt without a parent does not undo the old one.
  if (parent.is_null() && kind != Kind::kPrompt) ++root_;
  chained_ = parent.is_text();
  const bool is_message = kind == Kind::kPrompt || kind == Kind::kMessage || !parent.is_text();
  if (is_message) latest_message_ = own;
  const uint64_t message = messages_[own] = is_message ? own : answered;
  const bool can_be_undone = kind == Kind::kPrompt || (kind == Kind::kCommand && parent.is_text());
  records_.push_back({.id = own, .answers = can_be_undone ? answered : 0, .keys = std::move(keys)});
  if (records_.size() > kMostRecordsKnown) {
    messages_.erase(records_.front().id);
    records_.pop_front();
  }
  state["latest_message"] = std::to_string(latest_message_);
  state["tip"] = std::to_string(own);
  state["tip_message"] = std::to_string(message);
  return true;
}

bool Rewinds::Knows(Value id) const { return id.is_text() && messages_.contains(StableHash(id.text())); }

// 0 if the record does not say.
uint64_t Rewinds::Answered(Value parent) const {
  if (parent.is_null()) return root_;
  if (parent.text().empty()) return 0;
  const uint64_t id = StableHash(parent.text());
  const auto known = messages_.find(id);
  return known != messages_.end() ? known->second : id;
}

void Rewinds::UndoAnswerTo(uint64_t message, Conversation& conversation) {
  for (auto record = std::ranges::find(records_, message, &Record::answers); record != records_.end();
       ++record) {
    record->answers = 0;
    for (const std::string& key : std::exchange(record->keys, {})) conversation.Retract(key);
  }
}

}  // namespace remora::cli::capture
