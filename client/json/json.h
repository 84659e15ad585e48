// JSON from outside, read so that no input can hurt us and any fault can be named.
#pragma once

#include <absl/status/status.h>

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace remora::client {

using Json = nlohmann::ordered_json;

// Printing and copying JSON recurse, and finding a key in an ordered object is linear.
inline constexpr size_t kMaxJsonDepth = 64;
inline constexpr size_t kMaxJsonMembers = 4096;
// A parsed value takes many times the room of its text. An empty list or object counts twice.
inline constexpr size_t kMaxJsonValues = 1'000'000;

enum class BrokenText : uint8_t {
  kRefuse,
  kReplace,  // Invalid UTF-8 and lone surrogates become U+FFFD.
};

// Reads `text` into `value`. InvalidArgument says what is wrong, and where, without quoting any value.
// After a syntax error `value` is discarded. After any other fault it holds what was sound, so that a
// request can still be answered under its id.
absl::Status ParseJson(std::string_view text, Json& value, BrokenText broken_text = BrokenText::kRefuse);

// Compact, with non-ASCII text unescaped; always valid UTF-8.
std::string ToText(const Json& value);

// `object[key]`, or null if that is absent or `object` is no object.
const Json& Member(const Json& object, std::string_view key);

// Whether `value` is a string that stands for something ParseJson refused.
bool WasDamaged(const Json& value);

// Tells the strings of a JSON text from the rest, a byte at a time. It does not validate.
class JsonScanner {
 public:
  // Takes the next byte. Returns false if it is part of a string, or one of its quotes.
  bool IsStructure(char symbol) {
    if (!in_string_ && symbol != '"') return true;
    if (symbol == '"' && !escaped_) in_string_ = !in_string_;
    escaped_ = symbol == '\\' && !escaped_;
    return false;
  }

 private:
  bool in_string_ = false;
  bool escaped_ = false;
};

// Copies JSON text, which may come in pieces, without the containers that nest too deeply, have too many
// members, or bring the whole over its limit of values. It does not validate.
class JsonPruner {
 public:
  explicit JsonPruner(size_t max_depth) : max_depth_(max_depth) {}

  void Feed(std::string_view piece);

  std::string& text() { return text_; }
  // What was wrong with the first container that was dropped; empty if none was.
  const std::string& fault() const { return fault_; }

 private:
  struct Container {
    size_t start = 0;  // In `text_`.
    size_t members = 0;
    size_t values_before = 0;
  };

  void FeedStructure(char symbol);
  void DropInnermost(std::string fault);

  size_t max_depth_;
  std::string text_;
  std::string fault_;
  std::vector<Container> open_;
  size_t values_ = 0;         // In the containers of `text_`.
  size_t dropped_depth_ = 0;  // How many dropped containers are open.
  JsonScanner scanner_;
};

}  // namespace remora::client
