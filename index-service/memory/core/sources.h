// The exchanges that memories came from. An exchange is a prompt and the replies up to the next one.
#pragma once

#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/record_filter.h"
#include "index-service/text/memory_matcher.h"

namespace remora::memory {

// How long before and after it was written a memory's words are looked for in conversations.
inline constexpr absl::Duration kSaidBefore = absl::Minutes(30);
inline constexpr absl::Duration kSaidAfter = absl::Minutes(10);

inline bool IsUsersTurn(const storage::Memory& turn) {
  return turn.voice != storage::Voice::kAgent && !storage::IsWork(turn.voice);
}
inline absl::Time WrittenAt(const storage::Memory& memory) {
  return memory.provenance.at.value_or(memory.created);
}
// Whether what holds in `project` holds where `record` is.
inline bool Reaches(std::string_view project, const storage::Record& record) {
  return project.empty() || record.project == project;
}

// One conversation's turns, oldest first.
storage::RecordFilter TurnsOf(const std::string& agent, const std::string& conversation);
// The same, with the rows of its work among them.
storage::RecordFilter RowsOf(const std::string& agent, const std::string& conversation);

// The rows of `tier` from around `time` in `project`, or in any if that is empty. A few hundred at most.
absl::StatusOr<std::vector<storage::Memory>> RowsAround(storage::Connection& connection,
                                                        const std::string& agent, const std::string& project,
                                                        Tier tier, absl::Time time);

// The stored turns and work of the exchange that has the turn with this id, oldest first.
absl::StatusOr<std::vector<storage::Memory>> ExchangeOf(storage::Connection& connection,
                                                        const std::string& agent, std::string_view turn_id);

// Likewise, of the exchange before the one that `prompt` opens.
absl::StatusOr<std::vector<storage::Memory>> ExchangeBefore(storage::Connection& connection,
                                                            const storage::Memory& prompt);

bool Says(std::string_view text, const text::MemoryMatcher& matcher, text::Closeness closeness);

// For a memory whose source no transcript names: looks for it by words and time, and links it.
absl::Status FindSource(storage::Connection& connection, const storage::LockedAgent& agent,
                        storage::Memory memory);

// For rows from before schema 7: finds the memories' sources, marks the prompts that hand over a document,
// and retires the candidates that were taken from one. Safe to repeat.
absl::Status TraceOlderRows(Core& core, const std::string& agent);

}  // namespace remora::memory
