// Finds the ids of captured conversations, without reading their rows.
#pragma once

#include <fmt/format.h>

#include <set>
#include <span>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"
#include "index-service/storage/like_pattern.h"

namespace remora::storage {

// Of those that have a digest.
inline absl::StatusOr<std::vector<std::string>> ConversationsStartingWith(Connection& connection,
                                                                          std::string_view agent,
                                                                          std::string_view start,
                                                                          int64_t limit) {
  const std::string pattern = ContainsPattern(start).substr(1);
  return connection.All(
      "SELECT conversation FROM episodes WHERE agent_id = $1 AND conversation <> '' AND "
      "conversation LIKE $2 ESCAPE '\\' ORDER BY conversation LIMIT $3",
      {agent, pattern, limit}, [](const Row& row) { return row.Text(0); });
}

// Of the memories with these ids.
inline absl::StatusOr<std::set<std::string>> ConversationsOf(Connection& connection,
                                                             std::span<const int64_t> ids) {
  constexpr size_t kBatch = 50;
  std::string sql = "SELECT conversation FROM memories WHERE id IN ($1";
  for (size_t i = 2; i <= kBatch; ++i) sql += fmt::format(", ${}", i);
  sql += ")";
  std::set<std::string> conversations;
  for (size_t start = 0; start < ids.size(); start += kBatch) {
    Values batch;
    for (size_t i = start; i < start + kBatch; ++i) batch.emplace_back(i < ids.size() ? ids[i] : 0);
    RETURN_IF_ERROR(connection.QueryAtOnce(sql, batch, [&](const Row& row) {
      conversations.insert(row.Text(0));
      return true;
    }));
  }
  return conversations;
}

}  // namespace remora::storage
