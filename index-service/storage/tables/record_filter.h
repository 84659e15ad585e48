#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/store/traits.h"
#include "index-service/storage/connection.h"

namespace remora::storage {

// A place in the newest-first order of a table.
struct Cursor {
  absl::Time created;
  int64_t id = 0;
};

// Which memories or episodes a walk visits, and in what order.
struct RecordFilter {
  enum class Order : uint8_t { kById, kNewestFirst, kOldestFirst };

  std::optional<std::string> agent;    // Unset: every agent.
  std::optional<std::string> project;  // Unset: every project. Otherwise that one and the global pool.
  std::string channel;                 // Empty: every channel. Otherwise that one and the global one.
  Order order = Order::kById;
  std::optional<Cursor> older_than;
  std::optional<Cursor> newer_than;
  // These are for memories only. The last two are indexed within a tier.
  std::optional<Tier> tier;
  std::string kind;
  std::string shelf;
  std::string conversation;
  std::optional<bool> work;  // Whether its voice IsWork.
  std::string containing;    // From InOrder. It narrows no index, and case may or may not count.

  // "WHERE ..." and "ORDER BY ...", with placeholders for arguments().
  std::string Where() const;
  std::string_view OrderBy() const;
  Values arguments() const;
};

// For a text that has `fragments`, which are letters and digits, in this order.
std::string InOrder(std::span<const std::string> fragments);

// How many records pass `filter`, counting no further than `at_most`.
absl::StatusOr<int64_t> CountRecords(Connection& connection, RecordKind kind, const RecordFilter& filter,
                                     int64_t at_most = INT64_MAX);

}  // namespace remora::storage
