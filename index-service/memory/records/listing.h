// Pages of memories and episodes, newest first.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::memory {

struct ListQuery {
  std::string agent;  // Empty: every agent.
  std::optional<std::string> project;
  int64_t limit = 0;   // Clamped to the kind's largest page.
  std::string cursor;  // Empty for the first page.
  std::optional<absl::Time> before;
  // Of memories.
  std::optional<Tier> tier = Tier::kCurated;  // Unset: all.
  std::string kind;
  std::vector<std::string> tags;
  std::string conversation;  // Only its turns.
  std::optional<Currency> currency;
  bool retired = false;  // Whether to list the retired too, if `currency` is unset.
  bool pinned = false;
  // Of episodes.
  bool digests = false;
};

template <typename Kind>
struct Page {
  struct Row {
    Kind record;
    // The whole lengths of the texts that were cut to previews, because the page's budget was spent.
    std::optional<int64_t> body_length;
    std::optional<int64_t> keywords_length;
  };

  std::vector<Row> rows;
  std::optional<std::string> next_cursor;  // If there are more.
  std::optional<int64_t> budget_chars;     // If a text was cut.
  std::optional<int64_t> budget_rows;      // If the clamp held rows back.
};

absl::StatusOr<Page<storage::Memory>> ListMemories(Core& core, const ListQuery& query);
absl::StatusOr<Page<storage::Episode>> ListEpisodes(Core& core, const ListQuery& query);

}  // namespace remora::memory
