// Substring search with LIKE, for both engines.
#pragma once

#include <absl/strings/str_replace.h>

#include <string>

#include "common/store/record_ref.h"

namespace remora::storage {

// Matches whatever contains `fragment`. Its escape character is the backslash.
inline std::string ContainsPattern(std::string_view fragment) {
  return "%" + absl::StrReplaceAll(std::string(fragment), {{"\\", "\\\\"}, {"%", "\\%"}, {"_", "\\_"}}) + "%";
}

// As an SQL expression.
inline std::string_view SearchableText(RecordKind kind) {
  return kind == RecordKind::kMemory ? "content" : "summary || ' ' || keywords";
}

}  // namespace remora::storage
