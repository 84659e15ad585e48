// Where a page ended, as callers hold it.
#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <optional>
#include <string>

#include "index-service/storage/records.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::history {

inline std::string CursorAfter(const storage::Record& record) {
  return fmt::format("{}.{}", absl::ToUnixMicros(record.created), record.id);
}

// Nullopt for an empty text.
inline absl::StatusOr<std::optional<storage::Cursor>> ReadCursor(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 1));
  int64_t micros = 0;
  int64_t id = 0;
  if (!absl::SimpleAtoi(parts.first, &micros) || !absl::SimpleAtoi(parts.second, &id))
    return InvalidArgument("cursor must be the next_cursor of an earlier page");
  return std::optional(storage::Cursor{.created = absl::FromUnixMicros(micros), .id = id});
}

}  // namespace remora::history
