// toml++ says what a text means, but forgets its layout. So a scanner finds the statements of a text that
// toml++ has accepted, and toml++ checks each edit.
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <toml++/toml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <span>

#include "cli/documents/document.h"
#include "cli/documents/text.h"
#include "common/os/encoding.h"
#include "common/os/toml_file.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

using Steps = std::span<const std::string>;

bool IsBare(char symbol) { return absl::ascii_isalnum(symbol) || symbol == '_' || symbol == '-'; }

bool StartsWith(Steps path, Steps prefix) {
  return path.size() >= prefix.size() && std::ranges::equal(path.first(prefix.size()), prefix);
}

struct Statement {
  enum class Kind : uint8_t { kHeader, kLine, kInline };

  Kind kind = Kind::kHeader;
  KeyPath path;
  size_t scope = 0;  // How many steps of the path come from the header or the inline table around it.
  size_t start = 0;
  size_t value = 0;  // Where the value starts, unless it is a header.
  size_t end = 0;
};

using enum Statement::Kind;

class TomlScanner {
 public:
  explicit TomlScanner(const std::string& text) : text_(text) {}

  std::vector<Statement> Scan() && {
    KeyPath table;
    for (SkipSpace(); at_ < text_.size(); SkipSpace()) {
      if (text_[at_] != '[') {
        Pair(kLine, table);
        continue;
      }
      const size_t start = std::exchange(at_, text_.find_first_not_of('[', at_));
      table = Key({});
      at_ = LineEnd(text_, at_);
      statements_.push_back({.path = table, .start = start, .end = at_});
    }
    return std::move(statements_);
  }

 private:
  void SkipSpace() {
    while (absl::ascii_isspace(text_[at_]) || text_[at_] == '#')
      at_ = text_[at_] == '#' ? LineEnd(text_, at_) : at_ + 1;
  }

  void SkipString() {
    const char quote = text_[at_];
    const std::string fence(text_.compare(at_, 3, std::string(3, quote)) == 0 ? 3 : 1, quote);
    at_ += fence.size();
    while (text_.compare(at_, fence.size(), fence) != 0) at_ += quote == '"' && text_[at_] == '\\' ? 2 : 1;
    while (text_[at_] == quote) ++at_;
  }

  KeyPath Key(KeyPath path) {
    while (true) {
      SkipSpace();
      const size_t start = at_;
      while (IsBare(text_[at_])) ++at_;
      if (at_ > start) {
        path.push_back(text_.substr(start, at_ - start));
      } else {
        SkipString();
        path.push_back(
            toml::parse("key = " + text_.substr(start, at_ - start))["key"].value_or(std::string()));
      }
      SkipSpace();
      if (text_[at_] != '.') return path;
      ++at_;
    }
  }

  void Pair(Statement::Kind kind, const KeyPath& scope) {
    Statement pair{.kind = kind, .scope = scope.size(), .start = at_};
    pair.path = Key(scope);
    ++at_;
    SkipSpace();
    pair.value = at_;
    const size_t index = statements_.size();
    statements_.push_back(pair);
    Value(pair.path);
    statements_[index].end = at_;
  }

  void Value(const KeyPath& path) {
    const char first = text_[at_];
    if (first == '"' || first == '\'') {
      SkipString();
    } else if (first == '[' || first == '{') {
      ++at_;
      for (SkipSpace(); text_[at_] != ']' && text_[at_] != '}'; SkipSpace()) {
        if (text_[at_] == ',') {
          ++at_;
        } else if (first == '{') {
          Pair(kInline, path);
        } else {
          Value(path);
        }
      }
      ++at_;
    } else {
      at_ =
          text_.find_last_not_of(" \t", std::min(text_.find_first_of(",]}#\r\n", at_), text_.size()) - 1) + 1;
    }
  }

  const std::string& text_;
  size_t at_ = 0;
  std::vector<Statement> statements_;
};

Json ToJson(const toml::node& node) {
  if (const toml::table* table = node.as_table()) {
    Json object = Json::object();
    for (const auto& [key, child] : *table) object[std::string(key.str())] = ToJson(child);
    return object;
  }
  if (const toml::array* array = node.as_array()) {
    Json list = Json::array();
    for (const toml::node& child : *array) list.push_back(ToJson(child));
    return list;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  return nullptr;
}

// JSON's strings, numbers and booleans are TOML's too.
std::string Spell(const Json& value) {
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(Spell(item));
  return fmt::format("[{}]", absl::StrJoin(items, ", "));
}

std::string SpellKey(Steps steps) {
  return absl::StrJoin(steps, ".", [](std::string* out, const std::string& step) {
    *out += !step.empty() && std::ranges::all_of(step, IsBare) ? step : Json(step).dump();
  });
}

// Erases the value at `steps`, and the tables on the way that are then empty.
void Erase(toml::table& table, Steps steps) {
  toml::table* inner = table[steps.front()].as_table();
  if (inner != nullptr && steps.size() > 1) Erase(*inner, steps.subspan(1));
  if (steps.size() == 1 || (inner != nullptr && inner->empty())) table.erase(steps.front());
}

class TomlDocument : public Document {
 public:
  absl::Status Load(std::string text) {
    RETURN_IF_ERROR(CheckTomlDepth(text));
    try {
      table_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
      return InvalidArgument("line {} is not valid TOML ({})", error.source().begin.line,
                             error.description());
    }
    // The parser skips one mark, and the scanner none.
    if (text.starts_with(kUtf8Mark)) return InvalidArgument("it has two byte order marks");
    text_ = std::move(text);
    statements_ = TomlScanner(text_).Scan();
    return absl::OkStatus();
  }

  const std::string& text() const override { return text_; }

  std::optional<Json> Get(const KeyPath& path) const override {
    const toml::node* node = &table_;
    for (const std::string& step : path) {
      node = node->is_table() ? node->as_table()->get(step) : nullptr;
      if (node == nullptr) return std::nullopt;
    }
    return std::optional<Json>(std::in_place, ToJson(*node));
  }

  std::optional<std::string> Spelling(const KeyPath& path) const override {
    const Statement* pair = FindPair(path);
    if (pair == nullptr) return std::nullopt;
    return text_.substr(pair->value, pair->end - pair->value);
  }

  absl::Status Set(const KeyPath& path, const Json& value) override {
    if (value.is_object()) {
      for (const auto& [key, member] : value.items()) RETURN_IF_ERROR(Set(Below(path, key), member));
      return absl::OkStatus();
    }
    for (KeyPath above; above.size() < path.size(); above.push_back(path[above.size()])) {
      if (const std::optional<Json> found = Get(above); found && !found->is_object())
        return InvalidArgument("{} is not a table", SpellKey(above));
    }
    RETURN_IF_ERROR(FindPair(path) != nullptr ? Respell(path, Spell(value))
                                              : Adopt(Inserted(path, Spell(value)), path));
    return Get(path) == value ? absl::OkStatus() : Unsafe();
  }

  absl::Status Respell(const KeyPath& path, const std::string& spelling) override {
    const Statement* pair = FindPair(path);
    if (pair == nullptr) return Unsafe();
    return Adopt(std::string(text_).replace(pair->value, pair->end - pair->value, spelling), path);
  }

  absl::Status Remove(const KeyPath& path) override {
    // Last first, so that no header goes before its keys.
    while (const Statement* last = FindLast([&](const Statement& s) { return StartsWith(s.path, path); })) {
      RETURN_IF_ERROR(Adopt(Without(*last), path));
    }
    return absl::OkStatus();
  }

 private:
  template <typename Predicate>
  const Statement* FindLast(const Predicate& wanted) const {
    const auto found = std::find_if(statements_.rbegin(), statements_.rend(), wanted);
    return found == statements_.rend() ? nullptr : &*found;
  }

  const Statement* FindPair(const KeyPath& path) const {
    return FindLast([&](const Statement& s) { return s.kind != kHeader && s.path == path; });
  }

  std::string Inserted(Steps path, const std::string& spelling) const {
    const Steps table = path.first(path.size() - 1);
    const auto pair = [&](size_t scope) {
      return fmt::format("{} = {}", SpellKey(path.subspan(scope)), spelling);
    };
    std::string text = text_;

    const Statement* neighbour = FindLast([&](const Statement& s) {
      return StartsWith(s.path, table) &&
             (s.kind == kHeader ? s.path.size() == table.size()
                                : s.scope <= table.size() && s.path.size() > table.size());
    });
    if (neighbour != nullptr && neighbour->kind == kInline)
      return text.insert(neighbour->end, ", " + pair(neighbour->scope));
    if (neighbour != nullptr) {
      const size_t line = LineStart(text, neighbour->start);
      const std::string addition = "\n" + text.substr(line, neighbour->start - line) +
                                   pair(neighbour->kind == kHeader ? table.size() : neighbour->scope);
      return text.insert(LineEnd(text, neighbour->end), WithNewlinesOf(text, addition));
    }
    // Nothing outside an inline table can add to it.
    if (const Statement* around =
            FindLast([&](const Statement& s) { return s.kind != kHeader && StartsWith(table, s.path); })) {
      const size_t last = text.find_last_not_of(" \t", around->end - 2);
      return text.insert(last + 1, (last == around->value ? " " : ", ") + pair(around->path.size()));
    }
    if (table.empty()) return WithNewlinesOf(text, pair(0) + "\n") + text;
    AppendParagraph(text, fmt::format("[{}]\n{}", SpellKey(table), pair(table.size())));
    return text;
  }

  std::string Without(const Statement& statement) const {
    std::string text = text_;
    if (statement.kind == kHeader) {
      EraseParagraph(text, statement.start, statement.end);
    } else if (statement.kind == kLine) {
      EraseLines(text, statement.start, statement.end);
    } else {
      const size_t before = text.find_last_not_of(" \t", statement.start - 1);
      const size_t after = text.find_first_not_of(" \t", statement.end);
      const size_t begin = text[before] == ',' ? before : before + 1;
      text.erase(begin, (text[before] != ',' && text[after] == ',' ? after + 1 : statement.end) - begin);
    }
    return text;
  }

  // Takes `text`, if it says the same apart from the value at `changed`.
  absl::Status Adopt(std::string text, const KeyPath& changed) {
    toml::table before = table_;
    if (!Load(std::move(text)).ok()) return Unsafe();
    toml::table after = table_;
    Erase(before, changed);
    Erase(after, changed);
    return before == after ? absl::OkStatus() : Unsafe();
  }

  std::string text_;
  toml::table table_;
  std::vector<Statement> statements_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Document>> ParseTomlDocument(std::string text) {
  auto document = std::make_unique<TomlDocument>();
  RETURN_IF_ERROR(document->Load(std::move(text)));
  return document;
}

}  // namespace remora::cli::setup
