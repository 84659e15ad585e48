#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <span>

#include "cli/documents/document.h"
#include "cli/documents/json_syntax.h"
#include "cli/documents/text.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

using Steps = std::span<const std::string>;

Json Read(std::string_view compact) {
  Json value;
  // What is too deep or too wide to read is left out of the value, and is none of ours.
  client::ParseJson(compact, value, client::BrokenText::kReplace).IgnoreError();
  return value;
}

// Puts `value` under the objects that `steps` name. A first index stands for a new array.
Json Nested(Steps steps, Json value) {
  for (const std::string& step : std::views::reverse(steps))
    value = step == "0" ? Json::array({std::move(value)}) : Json::object({{step, std::move(value)}});
  return value;
}

class JsonDocument : public Document {
 public:
  absl::Status Load(std::string text) {
    ASSIGN_OR_RETURN(std::optional<JsonNode> root, ScanJson(text));
    if (!root) {
      AppendParagraph(text, "{}");
      return Load(std::move(text));
    }
    if (text[root->begin] != '{') return InvalidArgument("it is JSON, but not an object");
    text_ = std::move(text);
    root_ = *std::move(root);
    return absl::OkStatus();
  }

  const std::string& text() const override { return text_; }

  std::optional<Json> Get(const KeyPath& path) const override {
    const JsonNode* node = Find(path);
    if (node == nullptr) return std::nullopt;
    return std::optional<Json>(std::in_place, Read(Compact(text_, *node)));
  }

  std::optional<std::string> Spelling(const KeyPath& path) const override {
    const JsonNode* node = Find(path);
    if (node == nullptr) return std::nullopt;
    return text_.substr(node->begin, node->end - node->begin);
  }

  absl::Status Set(const KeyPath& path, const Json& value) override {
    const Steps steps = path;
    size_t known = steps.size();
    while (Find(steps.first(known)) == nullptr) --known;
    const JsonNode& node = *Find(steps.first(known));
    if (known == steps.size() || text_[node.begin] == 'n') {
      const bool spread = IsSpread(*Find(steps.first(known - 1)));
      RETURN_IF_ERROR(
          Replace(steps.first(known), Spell(Nested(steps.subspan(known), value), spread, node.start)));
    } else {
      RETURN_IF_ERROR(Insert(steps.first(known + 1), Nested(steps.subspan(known + 1), value)));
    }
    return Get(path) == value ? absl::OkStatus() : Unsafe();
  }

  absl::Status Respell(const KeyPath& path, const std::string& spelling) override {
    return Replace(path, spelling);
  }

  absl::Status Remove(const KeyPath& path) override {
    const JsonNode* node = Find(path);
    if (node == nullptr) return absl::OkStatus();
    const JsonNode& parent = *Find(Steps(path).first(path.size() - 1));
    const JsonNode* previous = node == &parent.children.front() ? nullptr : std::prev(node);
    std::string text = text_;
    if (node->comma) text.erase(*node->comma, 1);
    const size_t before = text.find_last_not_of(" \t", node->start - 1) + 1;
    const size_t after = text.find_first_not_of(" \t", node->end);
    if (before != LineStart(text, node->start)) {
      text.erase(before, node->end - before);
    } else if (after != LineEnd(text, node->end)) {
      // A closing bracket goes back to the line before, unless a comment would swallow it there.
      const bool rejoins = node == &parent.children.back() && previous != nullptr &&
                           text.find("//", previous->end) > node->start;
      const size_t begin = rejoins ? text.find_last_not_of(" \t\r\n", node->start - 1) + 1 : node->start;
      text.erase(begin, (rejoins ? node->end : after) - begin);
    } else {
      EraseLines(text, node->start, node->end);
    }
    if (!node->comma && previous != nullptr) text.erase(*previous->comma, 1);
    return Adopt(std::move(text), Compact(text_, root_, node), std::nullopt);
  }

 private:
  const JsonNode* Child(const JsonNode& node, const std::string& step) const {
    if (text_[node.begin] == '[') {
      size_t index = 0;
      return absl::SimpleAtoi(step, &index) && index < node.children.size() ? &node.children[index] : nullptr;
    }
    // Of two equal keys the last one counts, as in JavaScript.
    for (const JsonNode& child : std::views::reverse(node.children)) {
      if (Read(std::string_view(text_).substr(child.start, child.key_end - child.start)) == step)
        return &child;
    }
    return nullptr;
  }

  const JsonNode* Find(Steps steps) const {
    const JsonNode* node = &root_;
    for (size_t i = 0; i < steps.size() && node != nullptr; ++i) node = Child(*node, steps[i]);
    return node;
  }

  // Whether its children have, or are to get, a line each.
  bool IsSpread(const JsonNode& node) const {
    if (node.children.empty()) return &node == &root_ || IsSpread(root_);
    return LineEnd(text_, node.begin) < node.children.back().start;
  }

  std::string IndentAt(size_t at) const {
    const size_t start = LineStart(text_, at);
    return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
  }

  std::string IndentUnit() const {
    const std::string unit = root_.children.empty() ? "" : IndentAt(root_.children.back().start);
    return unit.empty() ? "  " : unit;
  }

  // For a value that starts on a line with the indent of `at`, and `deeper` after that.
  std::string Spell(const Json& value, bool spread, size_t at, const std::string& deeper = "") const {
    if (!spread) return value.dump();
    const std::string unit = IndentUnit();
    return WithNewlinesOf(text_, absl::StrReplaceAll(value.dump(static_cast<int>(unit.size()), unit[0]),
                                                     {{"\n", "\n" + IndentAt(at) + deeper}}));
  }

  absl::Status Replace(Steps steps, const std::string& spelling) {
    const JsonNode& node = *Find(steps);
    std::string text = text_;
    text.replace(node.begin, node.end - node.begin, spelling);
    return Adopt(std::move(text), Compact(text_, root_, &node), steps);
  }

  // Makes `value` the last child of its container.
  absl::Status Insert(Steps steps, const Json& value) {
    const Steps above = steps.first(steps.size() - 1);
    const JsonNode& parent = *Find(above);
    const bool in_array = steps.back() == std::to_string(parent.children.size());
    if (text_[parent.begin] != (in_array ? '[' : '{'))
      return InvalidArgument("{} is not {}", absl::StrJoin(above, "."), in_array ? "a list" : "an object");

    const std::string key = in_array ? "" : Json(steps.back()).dump() + ":";
    return Adopt(IsSpread(parent) ? WithLineIn(parent, key, value) : WithItemIn(parent, key + value.dump()),
                 Compact(text_, root_), steps);
  }

  std::string WithItemIn(const JsonNode& parent, const std::string& item) const {
    std::string text = text_;
    if (parent.children.empty()) return text.insert(parent.begin + 1, item);
    const JsonNode& last = parent.children.back();
    return last.comma ? text.insert(*last.comma + 1, item + ",") : text.insert(last.end, "," + item);
  }

  std::string WithLineIn(const JsonNode& parent, const std::string& key, const Json& value) const {
    const JsonNode* last = parent.children.empty() ? nullptr : &parent.children.back();
    const size_t model = last != nullptr ? last->start : parent.begin;
    const std::string deeper = last != nullptr ? "" : IndentUnit();
    const std::string newline = WithNewlinesOf(text_, "\n") + IndentAt(model);
    std::string lines = newline + deeper + key + (key.empty() ? "" : " ") + Spell(value, true, model, deeper);
    if (last != nullptr && last->comma) lines += ',';

    // After any comment, which belongs to the child before.
    const size_t close = parent.end - 1;
    const size_t tail = text_.find_last_not_of(" \t\r\n", close - 1) + 1;
    const bool closes_apart = LineEnd(text_, tail) < close;
    if (last == nullptr && !closes_apart) lines += newline;
    std::string text = text_;
    text.insert(closes_apart ? LineEnd(text, tail) : tail, lines);
    if (last != nullptr && !last->comma) text.insert(last->end, ",");
    return text;
  }

  // Takes `text`, if it says `rest` apart from the value at `changed`.
  absl::Status Adopt(std::string text, const std::string& rest, std::optional<Steps> changed) {
    if (!Load(std::move(text)).ok()) return Unsafe();
    return Compact(text_, root_, changed ? Find(*changed) : nullptr) == rest ? absl::OkStatus() : Unsafe();
  }

  std::string text_;
  JsonNode root_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Document>> ParseJsonDocument(std::string text) {
  auto document = std::make_unique<JsonDocument>();
  RETURN_IF_ERROR(document->Load(std::move(text)));
  return document;
}

}  // namespace remora::cli::setup
