#pragma once

#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// Why a record was given.
inline constexpr const char* kGivenInBriefing = "briefing";
inline constexpr const char* kGivenForPrompt = "prompt";
inline constexpr const char* kGivenForEdit = "edit";
inline constexpr const char* kGivenForFailure = "failure";
inline constexpr const char* kGivenBeforeFork = "fork";  // To the conversation that this one copies.
// Nothing was given: the user had to say it again in a conversation that had it.
inline constexpr const char* kCorrectedAgain = "corrected";

struct Injection {
  std::string conversation;
  absl::Time at;
  std::string event;
  RecordRef record;    // Its id is 0 for a text that holds no record.
  int64_t tokens = 0;  // Of the whole text that it opened; 0 for the further records in that.
};

// Which of an agent's records each conversation has been given, and whether its context still holds them.
class InjectionTable {
 public:
  InjectionTable(Connection& connection, std::string_view agent) : connection_(connection), agent_(agent) {}

  absl::Status Add(const Injection& injection) {
    return connection_.Run(
        "INSERT INTO injections (agent_id, conversation, at_us, event, kind, record_id, tokens, in_context) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        {agent_, injection.conversation, injection.at, injection.event, injection.record.kind,
         injection.record.id, injection.tokens,
         injection.record.id != 0 && injection.event != kCorrectedAgain});
  }

  absl::StatusOr<std::vector<Injection>> InContext(std::string_view conversation) {
    return connection_.All(
        "SELECT conversation, at_us, event, kind, record_id FROM injections WHERE agent_id = $1 AND "
        "conversation = $2 AND in_context = 1",
        {agent_, conversation}, FromRow);
  }

  // Marks every record as out of the context, except those that `kept_event` injected.
  absl::Status EmptyContext(std::string_view conversation, std::string_view kept_event) {
    return connection_.Run(
        "UPDATE injections SET in_context = 0 WHERE agent_id = $1 AND conversation = $2 AND event <> $3",
        {agent_, conversation, kept_event});
  }

  // Newest first. An empty conversation means all.
  absl::StatusOr<std::vector<Injection>> Latest(std::string_view conversation, int64_t limit) {
    return connection_.All(
        fmt::format(
            "SELECT conversation, at_us, event, kind, record_id FROM injections WHERE agent_id = $1 {} "
            "AND record_id <> 0 AND event <> $4 "
            "ORDER BY at_us DESC, id DESC LIMIT $3",
            conversation.empty() ? "" : "AND conversation = $2"),
        {agent_, conversation, limit, kCorrectedAgain}, FromRow);
  }

  absl::StatusOr<bool> WasGiven(std::string_view conversation, RecordRef record, absl::Time before) {
    ASSIGN_OR_RETURN(const int64_t times,
                     connection_.Number("SELECT count(*) FROM injections WHERE agent_id = $1 AND "
                                        "conversation = $2 AND kind = $3 AND record_id = $4 AND at_us < $5",
                                        {agent_, conversation, record.kind, record.id, before}));
    return times > 0;
  }

  // For each memory that a prompt has called for: the last time.
  absl::StatusOr<std::vector<std::pair<int64_t, absl::Time>>> LastCalledFor() {
    return connection_.All(
        "SELECT record_id, max(at_us) FROM injections WHERE agent_id = $1 AND kind = $2 AND event = $3 GROUP "
        "BY record_id",
        {agent_, RecordKind::kMemory, kGivenForPrompt},
        [](const Row& row) { return std::pair(row.Integer(0), row.Time(1)); });
  }

  absl::Status Delete(std::string_view conversation) {
    return connection_.Run("DELETE FROM injections WHERE agent_id = $1 AND conversation = $2",
                           {agent_, conversation});
  }
  absl::Status DeleteBefore(absl::Time time) {
    return connection_.Run("DELETE FROM injections WHERE agent_id = $1 AND at_us < $2", {agent_, time});
  }

 private:
  static Injection FromRow(const Row& row) { return {row.Text(0), row.Time(1), row.Text(2), row.Ref(3)}; }

  Connection& connection_;
  const std::string agent_;
};

}  // namespace remora::storage
