#include "client/json/json.h"

#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::client {
namespace {

// A noncharacter. It takes the place of whatever cannot be parsed, so that the place can be found.
constexpr std::string_view kMarker = "\uFDD0";
constexpr size_t kEscapeLength = 6;

// The code unit of the \uXXXX at the start of `text`, or 0.
unsigned EscapedUnit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < kEscapeLength || !text.starts_with("\\u")) return 0;
  const char* const end = text.data() + kEscapeLength;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : 0;
}

// The length of the character or escape that starts `text`. Sets `fault` if it is not text.
size_t Measure(std::string_view text, std::string_view& fault) {
  if (const unsigned unit = EscapedUnit(text); unit >= 0xD800 && unit <= 0xDFFF) {
    const unsigned next = EscapedUnit(text.substr(kEscapeLength));
    if (unit < 0xDC00 && next >= 0xDC00 && next <= 0xDFFF) return 2 * kEscapeLength;
    fault = "holds half of a UTF-16 surrogate pair, which is not text";
    return kEscapeLength;
  }
  if (text.starts_with("\\\\")) return 2;
  size_t length = 0;
  if (utf8::Next(text, length) == utf8::kInvalid) fault = "is not valid UTF-8";
  return length;
}

// Replaces what is not text, and returns what was wrong with the first of it.
std::string_view MendText(std::string& text, std::string_view replacement) {
  std::string mended;
  std::string_view first_fault;
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    std::string_view fault;
    const bool plain = text[at] != '\\' && static_cast<unsigned char>(text[at]) < 0x80;
    const size_t length = plain ? 1 : Measure(std::string_view(text).substr(at), fault);
    if (!fault.empty()) {
      mended.append(text, copied, at - copied).append(replacement);
      copied = at + length;
      if (first_fault.empty()) first_fault = fault;
    }
    at += length;
  }
  if (copied > 0) text = mended.append(text, copied);
  return first_fault;
}

// The path of the first marker, of at most a few steps.
std::optional<std::string> FindMarker(const Json& value, int steps_left = 5) {
  if (!value.is_structured()) return WasDamaged(value) ? std::optional<std::string>("") : std::nullopt;
  for (const auto& [key, child] : value.items()) {
    if (key.find(kMarker) != std::string::npos) return "";
    const std::optional<std::string> rest = FindMarker(child, steps_left - 1);
    if (!rest) continue;
    if (steps_left <= 0) return "";
    return value.is_array() ? fmt::format("[{}]{}", key, *rest)
                            : fmt::format(".{}{}", utf8::Prefix(key, 40), *rest);
  }
  return std::nullopt;
}

}  // namespace

void JsonPruner::Feed(std::string_view piece) {
  for (const char symbol : piece) {
    if (scanner_.IsStructure(symbol)) {
      FeedStructure(symbol);
    } else if (dropped_depth_ == 0) {
      text_ += symbol;
    }
  }
}

void JsonPruner::FeedStructure(char symbol) {
  const bool opens = symbol == '{' || symbol == '[';
  const bool closes = symbol == '}' || symbol == ']';
  if (dropped_depth_ > 0) {
    if (opens) ++dropped_depth_;
    if (closes) --dropped_depth_;
    return;
  }
  if (opens) open_.push_back({.start = text_.size(), .values_before = values_});
  if (closes && !open_.empty()) open_.pop_back();
  text_ += symbol;
  if (open_.size() > max_depth_) {
    DropInnermost(fmt::format("is nested deeper than the limit of {} levels", max_depth_));
  } else if (symbol == ':' && !open_.empty() && ++open_.back().members > kMaxJsonMembers) {
    DropInnermost(fmt::format("has more than the limit of {} members", kMaxJsonMembers));
  } else if ((opens || symbol == ',') && !open_.empty() && ++values_ > kMaxJsonValues) {
    DropInnermost(fmt::format("goes over the limit of {} values in one JSON text", kMaxJsonValues));
  }
}

void JsonPruner::DropInnermost(std::string fault) {
  text_.resize(open_.back().start);
  text_ += fmt::format("\"{}\"", kMarker);
  values_ = open_.back().values_before;
  open_.pop_back();
  dropped_depth_ = 1;
  if (fault_.empty()) fault_ = std::move(fault);
}

absl::Status ParseJson(std::string_view text, Json& value, BrokenText broken_text) {
  JsonPruner pruner(kMaxJsonDepth);
  pruner.Feed(text);
  const bool refuse = broken_text == BrokenText::kRefuse;
  std::string_view fault = MendText(pruner.text(), refuse ? kMarker : "\uFFFD");
  if (!refuse || !pruner.fault().empty()) fault = pruner.fault();
  value = Json::value_t::discarded;
  try {
    value = Json::parse(pruner.text());
  } catch (const Json::parse_error& error) {
    // The library's own message quotes the input.
    if (!fault.empty()) return InvalidArgument("the JSON {}", fault);
    if (error.byte > pruner.text().size()) return InvalidArgument("not valid JSON: it ends too early");
    return InvalidArgument("not valid JSON at byte {}", error.byte);
  } catch (const Json::out_of_range&) {
    return InvalidArgument("not valid JSON: a number is too large");
  }
  if (fault.empty()) return absl::OkStatus();
  const std::string path = FindMarker(value).value_or("");
  return InvalidArgument("{} {}", path.empty() ? "the JSON" : path.substr(path.starts_with('.') ? 1 : 0),
                         fault);
}

std::string ToText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

const Json& Member(const Json& object, std::string_view key) {
  static const Json null;
  const auto member = object.find(key);
  return member == object.end() ? null : *member;
}

bool WasDamaged(const Json& value) {
  return value.is_string() && value.get_ref<const std::string&>().find(kMarker) != std::string::npos;
}

}  // namespace remora::client
