// Reading the value that follows a name, a flag or a phrase.
#pragma once

#include <string_view>

namespace remora::text {

struct Value {
  std::string_view text;  // Without its quotes, or the punctuation that follows it.
  bool quoted = false;
  bool ends_line = false;
};

// The value that `text` starts with, up to kLongestValue. A bare one also ends at any of `stops`.
Value ReadValue(std::string_view text, std::string_view stops = "");

// Not too short, and neither a placeholder nor a reference.
bool CouldBeSecret(const Value& value);

// Whether quoted words are a password, rather than a caption or a message.
bool IsPassphrase(std::string_view words);

// Whether `value`, with `rest` after it, is a quantity: "12 characters".
bool IsQuantity(std::string_view value, std::string_view rest);

}  // namespace remora::text
