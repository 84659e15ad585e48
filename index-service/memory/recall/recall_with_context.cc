#include "index-service/memory/recall/recall_with_context.h"

#include <algorithm>
#include <map>

#include "common/utf8.h"
#include "index-service/memory/core/source_and_metadata.h"

namespace remora::memory {
namespace {

struct Turn {
  std::string role;
  std::string content;
  std::string name;
  std::string user_id;
  std::string timestamp;
};

Turn ReadTurn(const std::string& json, std::vector<std::string>& unusable) {
  StringMembers members = ReadStringMembers(json, {"role", "content", "name", "user_id", "timestamp"});
  const std::vector<std::string>& values = members.values;
  Turn turn{values[0], std::string(utf8::Trim(values[1])), values[2], values[3], values[4]};
  unusable = std::move(members.mistyped);
  if (!turn.timestamp.empty() && !ParseTimestamp(turn.timestamp)) unusable.emplace_back("timestamp");
  return turn;
}

// Existing callers of this tool match on the "discord:" prefix.
std::string SourceOf(const Turn& turn) {
  if (turn.role == "assistant") return MakeSource("Agent", "self", std::nullopt);
  const std::string name = turn.name.empty() ? "User" : turn.name;
  return MakeSource("User", "discord:" + (turn.user_id.empty() ? name : turn.user_id), name);
}

void SortByTime(std::vector<Recalled>& rows) {
  std::multimap<absl::Time, Recalled> by_time;  // Keeps the order of equals.
  for (Recalled& row : rows) {
    const absl::Time time = ParseTimestamp(row.timestamp).value_or(absl::InfinitePast());
    by_time.emplace(time, std::move(row));
  }
  rows.clear();
  for (auto& [time, row] : by_time) rows.push_back(std::move(row));
}

}  // namespace

absl::StatusOr<MergedRecall> RecallWithContext(Core& core, const Call& call, RecallQuery query,
                                               const std::vector<std::string>& turns) {
  const std::string& mode = core.settings().external_context_mode;
  MergedRecall merged;
  std::vector<Recalled> spoken;
  for (size_t i = 0; i < turns.size(); ++i) {
    std::vector<std::string> unusable;
    const Turn turn = ReadTurn(turns[i], unusable);
    if (!unusable.empty() && mode == "reject") {
      return InvalidArgument("external_context[{}].{} must be a string, and a timestamp must be ISO 8601", i,
                             unusable.front());
    }
    if (!unusable.empty() && mode == "warn")
      merged.unusable.push_back({.turn = i, .fields = std::move(unusable)});
    if (turn.content.empty()) continue;
    query.exclude.push_back(turn.content);
    if (turn.role == "user" || turn.role == "assistant") {
      spoken.push_back({.content = turn.content,
                        .source = SourceOf(turn),
                        .timestamp = turn.timestamp,
                        .from_conversation = true});
    } else {
      merged.filter_only_roles.insert(turn.role.empty() ? "(unset)" : turn.role);
    }
  }
  ASSIGN_OR_RETURN(static_cast<RecallResult&>(merged), Recall(core, call, query));
  std::ranges::move(spoken, std::back_inserter(merged.rows));
  SortByTime(merged.rows);
  return merged;
}

}  // namespace remora::memory
