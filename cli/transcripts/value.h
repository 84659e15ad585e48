#pragma once

#include <absl/time/time.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "client/json/json.h"

namespace remora::cli::capture {

// A view of JSON whose shape nobody has promised. What is absent or of another type reads as empty.
class Value {
 public:
  Value() = default;
  explicit Value(const client::Json& json) : json_(&json) {}

  Value operator[](std::string_view key) const;
  // This, unless it is absent, null or "".
  Value Or(Value other) const;

  bool exists() const;   // And is not null.
  bool is_null() const;  // And is not merely absent.
  bool is_text() const;
  bool is_number() const;
  bool is_object() const;
  bool is_list() const;
  bool is_true() const;
  bool is_false() const;

  std::string_view text() const;
  double number() const;
  // From ISO 8601, or from seconds or milliseconds since 1970.
  std::optional<absl::Time> time() const;
  std::vector<Value> items() const;
  client::Json Copy() const;  // Null if it is absent.

 private:
  const client::Json* json_ = nullptr;
};

inline bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

}  // namespace remora::cli::capture
