#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <span>

#include "cli/setup/document.h"
#include "cli/setup/json_syntax.h"
#include "cli/setup/text.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

using Steps = std::span<const std::string>;

Json Read(std::string_view compact) {
  Json value;
  // What is too deep or too wide to read is left out of the value, and is none of ours.
  shim::ParseJson(compact, value, shim::BrokenText::kReplace).IgnoreError();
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
    const std::vector<JsonNode>& siblings = Find(Steps(path).first(path.size() - 1))->children;
    std::string text = text_;
    if (node->comma) text.erase(*node->comma, 1);
    const size_t before = text.find_last_not_of(" \t", node->start - 1) + 1;
    const size_t after = text.find_first_not_of(" \t", node->end);
    if (before != LineStart(text, node->start)) {
      text.erase(before, node->end - before);
    } else if (after != LineEnd(text, node->end)) {
      text.erase(node->start, after - node->start);
    } else {
      EraseLines(text, node->start, node->end);
    }
    if (!node->comma && node != &siblings.front()) text.erase(*std::prev(node)->comma, 1);
    return Adopt(std::move(text), Compact(text_, root_, node), std::nullopt);
  }

 private:
  static absl::Status Unsafe() { return Internal("it is laid out in a way that cannot be edited safely"); }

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

    const bool spread = IsSpread(parent);
    const JsonNode* last = parent.children.empty() ? nullptr : &parent.children.back();
    const size_t model = last != nullptr ? last->start : parent.begin;
    const std::string deeper = last != nullptr ? "" : IndentUnit();
    std::string child = Spell(value, spread, model, deeper);
    if (!in_array) child.insert(0, Json(steps.back()).dump() + (spread ? ": " : ":"));

    std::string text = text_;
    if (spread) {
      // After any comment, which belongs to the child before.
      const std::string newline = WithNewlinesOf(text, "\n");
      const size_t close = parent.end - 1;
      const size_t tail = text.find_last_not_of(" \t\r\n", close - 1) + 1;
      if (last != nullptr && last->comma) child += ',';
      if (last == nullptr && LineEnd(text, tail) > close) child += newline + IndentAt(parent.begin);
      text.insert(LineEnd(text, tail) < close ? LineEnd(text, tail) : tail,
                  newline + IndentAt(model) + deeper + child);
      if (last != nullptr && !last->comma) text.insert(last->end, ",");
    } else {
      text.insert(last != nullptr ? last->end : parent.begin + 1, (last != nullptr ? "," : "") + child);
    }
    return Adopt(std::move(text), Compact(text_, root_), steps);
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
