// Where the values of a JSON text are. Editing needs their places, and editors' files have comments and
// trailing commas; nlohmann/json offers neither.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::cli::setup {

// Positions are offsets in the text.
struct JsonNode {
  size_t start = 0;    // Of its key, if it has one; else of the value.
  size_t key_end = 0;  // Equal to `start` if it has none.
  size_t begin = 0;    // Of the value.
  size_t end = 0;
  std::optional<size_t> comma;  // The one after it.
  std::vector<JsonNode> children;
};

// Nullopt for a text of nothing but space and comments. InvalidArgument names the line and the cause.
absl::StatusOr<std::optional<JsonNode>> ScanJson(std::string_view text);

// The value as plain JSON, without space or comments, and without the node `left_out`. Strings and numbers
// keep their spelling.
std::string Compact(std::string_view text, const JsonNode& node, const JsonNode* left_out = nullptr);

}  // namespace remora::cli::setup
