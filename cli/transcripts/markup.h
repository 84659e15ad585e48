// The tags that editors put around and beside what the user typed. Only known tags count: a prompt may well
// start with "<canvas>".
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/transcripts/value.h"

namespace remora::cli::capture {

// After white space.
bool OpensWith(std::string_view text, std::initializer_list<std::string_view> openings);

// `text` without the elements of these names. One that is never closed stays.
std::string WithoutElements(std::string_view text, std::initializer_list<std::string_view> names);

// What the first element of this name holds, trimmed.
std::optional<std::string_view> ElementText(std::string_view text, std::string_view name);

// Removes the tags of this name, and leaves what they hold. Returns whether there were any.
bool Unwrap(std::string& text, std::string_view name);

// The texts of a message's content: a string, or a list of strings and blocks, of which only text blocks
// count.
std::vector<std::string_view> TextBlocks(Value content);

// Adds `block` to `text` as a paragraph, unless it is blank.
void AppendBlock(std::string& text, std::string_view block);

std::string JoinedText(Value content);

}  // namespace remora::cli::capture
