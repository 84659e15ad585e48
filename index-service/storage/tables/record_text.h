// Memories and episodes as text, for code that treats both alike.
#pragma once

#include <optional>
#include <string>

#include "index-service/storage/tables/record_table.h"

namespace remora::memory {

// A record's main text, which is embedded, quoted and compared.
inline const std::string& BodyOf(const storage::Memory& memory) { return memory.content; }
inline const std::string& BodyOf(const storage::Episode& episode) { return episode.summary; }

// What a record can be found by.
inline const std::string& SearchTextOf(const storage::Memory& memory) { return memory.content; }
inline std::string SearchTextOf(const storage::Episode& episode) {
  return episode.summary + "\n" + episode.keywords;
}

// Calls `use` with the memory or the episode that `ref` names, and returns its result; nullopt if `agent`
// has no such record.
template <typename Use>
auto WithRecord(storage::Connection& connection, std::string_view agent, RecordRef ref, Use use)
    -> absl::StatusOr<std::optional<std::decay_t<std::invoke_result_t<Use, storage::Memory&>>>> {
  const auto apply = [&](auto table) -> decltype(WithRecord(connection, agent, ref, use)) {
    ASSIGN_OR_RETURN(auto record, table.Find(agent, ref.id));
    if (!record) return std::nullopt;
    return std::optional(use(*record));
  };
  return ref.kind == RecordKind::kMemory ? apply(storage::MemoryTable(connection))
                                         : apply(storage::EpisodeTable(connection));
}

inline absl::StatusOr<std::optional<std::string>> FindBody(storage::Connection& connection,
                                                           std::string_view agent, RecordRef ref) {
  return WithRecord(connection, agent, ref, [](const auto& record) { return BodyOf(record); });
}

}  // namespace remora::memory
