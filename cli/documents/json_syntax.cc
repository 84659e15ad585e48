#include "cli/documents/json_syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/documents/text.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  absl::StatusOr<std::optional<JsonNode>> Scan() {
    SkipSpace();
    if (at_ == text_.size()) return std::nullopt;
    JsonNode root{.start = at_, .key_end = at_};
    if (Value(root, 0) && at_ == text_.size()) return std::optional(std::move(root));
    // An early end is named by the last line that holds anything.
    const size_t place = std::min(at_, text_.find_last_not_of(" \t\r\n"));
    return InvalidArgument("line {} is not valid JSON: {}",
                           std::ranges::count(text_.substr(0, place), '\n') + 1,
                           at_ >= text_.size() ? "it ends too early" : cause_);
  }

 private:
  static constexpr int kMaxDepth = 200;

  bool Fail(const char* cause) {
    cause_ = text_.substr(at_).starts_with("/*") ? "a comment is never closed" : cause;
    return false;
  }

  char Peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool Take(char symbol) {
    if (Peek() != symbol) return false;
    ++at_;
    return true;
  }

  // Stops at a comment that never ends, which is then no valid token.
  void SkipSpace() {
    while (true) {
      while (Peek() == ' ' || Peek() == '\t' || Peek() == '\n' || Peek() == '\r') ++at_;
      if (Peek() != '/') return;
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with("//")) {
        at_ = LineEnd(text_, at_);
      } else if (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos) {
        at_ += rest.find("*/", 2) + 2;
      } else {
        return;
      }
    }
  }

  // Half of a surrogate pair is let through: JavaScript writes one when it cuts a string.
  bool String() {
    if (!Take('"')) return Fail("a key in straight double quotes should come here");
    while (!Take('"')) {
      if (static_cast<unsigned char>(Peek()) < ' ')
        return Fail("a text lacks its closing quote, or holds a tab");
      if (!Take('\\')) {
        ++at_;
      } else if (!Escape()) {
        return Fail("a backslash in a text must be doubled");
      }
    }
    return true;
  }

  bool Escape() {
    if (!Take('u'))
      return std::ranges::any_of(std::string_view(R"("\/bfnrt)"), [this](char c) { return Take(c); });
    const size_t end = at_ + 4;
    while (at_ < end && absl::ascii_isxdigit(Peek())) ++at_;
    return at_ == end;
  }

  bool Literal() {
    const size_t begin = at_;
    while (absl::ascii_isalnum(Peek()) || Peek() == '-' || Peek() == '+' || Peek() == '.') ++at_;
    return nlohmann::json::accept(text_.substr(begin, at_ - begin)) ||
           Fail("a value should come here; text needs straight double quotes");
  }

  bool Children(JsonNode& node, char close, int depth) {
    SkipSpace();
    while (!Take(close)) {
      if (!node.children.empty() && !node.children.back().comma)
        return Fail("a comma or a closing bracket is missing");
      JsonNode& child = node.children.emplace_back(JsonNode{.start = at_, .key_end = at_});
      if (close == '}') {
        if (!String()) return false;
        child.key_end = at_;
        SkipSpace();
        if (!Take(':')) return Fail("a colon is missing");
        SkipSpace();
      }
      if (!Value(child, depth + 1)) return false;
      if (Take(',')) child.comma = at_ - 1;
      SkipSpace();
    }
    return true;
  }

  // Also skips the space after it.
  bool Value(JsonNode& node, int depth) {
    node.begin = at_;
    bool sound = false;
    if (Take('{') || Take('[')) {
      sound = depth >= kMaxDepth ? Fail("it is nested too deeply")
                                 : Children(node, text_[node.begin] == '{' ? '}' : ']', depth);
    } else {
      sound = Peek() == '"' ? String() : Literal();
    }
    node.end = at_;
    if (sound) SkipSpace();
    return sound;
  }

  std::string_view text_;
  size_t at_ = 0;
  const char* cause_ = "something follows the end of the value";
};

void AppendCompact(std::string_view text, const JsonNode& node, const JsonNode* left_out, std::string& out) {
  const char first = text[node.begin];
  if (first != '{' && first != '[') {
    out += text.substr(node.begin, node.end - node.begin);
    return;
  }
  out += first;
  std::string_view separator;
  for (const JsonNode& child : node.children) {
    if (&child == left_out) continue;
    out += std::exchange(separator, ",");
    if (first == '{') out.append(text.substr(child.start, child.key_end - child.start)).push_back(':');
    AppendCompact(text, child, left_out, out);
  }
  out += text[node.end - 1];
}

}  // namespace

absl::StatusOr<std::optional<JsonNode>> ScanJson(std::string_view text) { return Scanner(text).Scan(); }

std::string Compact(std::string_view text, const JsonNode& node, const JsonNode* left_out) {
  std::string out;
  AppendCompact(text, node, left_out, out);
  return out;
}

}  // namespace remora::cli::setup
