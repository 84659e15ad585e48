#include "cli/transcripts/value.h"

#include <nlohmann/json.hpp>

#include "common/clock.h"

namespace remora::cli::capture {

Value Value::operator[](std::string_view key) const {
  if (!is_object()) return {};
  for (const auto& [name, member] : json_->get_ref<const client::Json::object_t&>()) {
    if (name == key) return Value(member);
  }
  return {};
}

Value Value::Or(Value other) const { return !exists() || (is_text() && text().empty()) ? other : *this; }

bool Value::exists() const { return json_ != nullptr && !json_->is_null(); }
bool Value::is_null() const { return json_ != nullptr && json_->is_null(); }
bool Value::is_text() const { return exists() && json_->is_string(); }
bool Value::is_number() const { return exists() && json_->is_number(); }
bool Value::is_object() const { return exists() && json_->is_object(); }
bool Value::is_list() const { return exists() && json_->is_array(); }
bool Value::is_true() const { return exists() && json_->is_boolean() && json_->get<bool>(); }
bool Value::is_false() const { return exists() && json_->is_boolean() && !json_->get<bool>(); }

std::string_view Value::text() const {
  return is_text() ? std::string_view(json_->get_ref<const std::string&>()) : "";
}

double Value::number() const { return is_number() ? json_->get<double>() : 0; }

std::optional<absl::Time> Value::time() const {
  if (is_text()) return ParseTimestamp(text());
  constexpr double kTooManySeconds = 1e11;  // The year 5138.
  const double seconds = number() < kTooManySeconds ? number() : number() / 1000;
  if (seconds <= 0 || seconds >= kTooManySeconds) return std::nullopt;
  return absl::FromUnixMicros(std::llround(seconds * 1e6));
}

std::vector<Value> Value::items() const {
  std::vector<Value> items;
  if (!is_list()) return items;
  items.reserve(json_->size());
  for (const client::Json& item : *json_) items.emplace_back(item);
  return items;
}

client::Json Value::Copy() const { return exists() ? *json_ : client::Json(); }

}  // namespace remora::cli::capture
