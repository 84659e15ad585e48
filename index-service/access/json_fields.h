// Reads untrusted JSON of any shape.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace remora::access {

// Something other than an object if `text` is none. What nests deeply is dropped, as copying it would
// recurse.
inline nlohmann::json ParseShallow(std::string_view text) {
  constexpr int kDeepest = 16;
  const auto keep = [](int depth, auto /*event*/, auto& /*value*/) { return depth <= kDeepest; };
  return nlohmann::json::parse(text, keep, /*allow_exceptions=*/false);
}

inline const nlohmann::json& Field(const nlohmann::json& object, const char* name) {
  static const nlohmann::json none;
  return object.contains(name) ? object[name] : none;
}

inline std::optional<std::string> TextOf(const nlohmann::json& object, const char* name) {
  const nlohmann::json& value = Field(object, name);
  return value.is_string() ? std::optional(value.get<std::string>()) : std::nullopt;
}

// Whether `value` is `text`, or a list that holds it.
inline bool Names(const nlohmann::json& value, const std::string& text) {
  return value.is_array() ? std::ranges::any_of(value, [&](const auto& item) { return item == text; })
                          : value == text;
}

}  // namespace remora::access
