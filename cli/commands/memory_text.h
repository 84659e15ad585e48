// Memories, as tools return them, for people.
#pragma once

#include <string>
#include <string_view>

#include "cli/base/command.h"
#include "client/json/json.h"

namespace remora::cli {

// The memory or episode `ref`, whole. NotFound names it.
absl::StatusOr<client::Json> FetchRecord(const Context& context, const std::string& ref);

// What is special about `row`, such as "[rule, pinned, #ci] ". Empty for a plain fact.
std::string Badges(const client::Json& row);

// A line that starts with the ref and the day. `text` is printable already.
void PrintRow(std::string_view ref, std::string_view time, std::string_view text);

// What further lines of such a text start with.
inline constexpr std::string_view kRowIndent = "                       ";

// A further line with the `when` of `row`, after its line break. Empty if it has none.
std::string WhenLine(const client::Json& row);

// What the reply to a write says about secrets.
void PrintRedactedIn(const client::Json& result);

}  // namespace remora::cli
