#include "cli/eval/questions.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "client/json/json.h"
#include "common/clock.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/store/record_ref.h"
#include "common/utf8.h"

namespace remora::cli::dashboard {
namespace {

using client::Json;
using client::Member;

constexpr size_t kMaxLineBytes = 1 << 20;
constexpr std::array<std::string_view, 7> kKeys = {"question", "expect_refs", "expect_text", "expect_nothing",
                                                   "category", "project_id",  "as_of"};

absl::StatusOr<std::optional<std::string>> TextAt(const Json& object, std::string_view key) {
  const Json& value = Member(object, key);
  if (value.is_null()) return std::nullopt;
  if (!value.is_string()) return InvalidArgument("{} must be a string", key);
  return value.get<std::string>();
}

// A string or a list of them, made comparable, without repeats.
absl::StatusOr<std::vector<std::string>> ListAt(const Json& object, std::string_view key) {
  std::vector<std::string> list;
  const Json& value = Member(object, key);
  if (value.is_null()) return list;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (!item.is_string()) return InvalidArgument("{} must be a string or a list of strings", key);
    std::string text = Comparable(item.get<std::string>());
    if (text.empty()) return InvalidArgument("{} holds a blank string", key);
    if (std::ranges::find(list, text) == list.end()) list.push_back(std::move(text));
  }
  return list;
}

absl::Status ReadExpectations(const Json& object, Question& question) {
  ASSIGN_OR_RETURN(question.phrases, ListAt(object, "expect_text"));
  ASSIGN_OR_RETURN(question.refs, ListAt(object, "expect_refs"));
  for (std::string& text : question.refs) {
    const std::optional<RecordRef> ref = RecordRef::Parse(text);
    if (!ref) return InvalidArgument("expect_refs must hold refs such as mem:12 or ep:3");
    text = ref->ToString();
  }
  const Json& nothing = Member(object, "expect_nothing");
  if (!nothing.is_null() && !nothing.is_boolean())
    return InvalidArgument("expect_nothing must be true or false");
  const bool expects = !question.refs.empty() || !question.phrases.empty();
  if (nothing == true && expects)
    return InvalidArgument("expect_nothing cannot go with expect_refs or expect_text");
  if (nothing != true && !expects) return InvalidArgument("give expect_refs, expect_text or expect_nothing");
  return absl::OkStatus();
}

absl::Status AddQuestion(std::string_view line, int64_t number, QuestionFile& file) {
  Json object;
  RETURN_IF_ERROR(client::ParseJson(line, object));
  if (!object.is_object()) return InvalidArgument("each line must be one JSON object");
  ASSIGN_OR_RETURN(const auto text, TextAt(object, "question"));
  if (!text || utf8::Trim(*text).empty()) return InvalidArgument("question is missing or blank");
  ASSIGN_OR_RETURN(const auto category, TextAt(object, "category"));
  ASSIGN_OR_RETURN(const auto as_of, TextAt(object, "as_of"));
  Question question{.line = number,
                    .text = *text,
                    .category = Comparable(category.value_or("")),
                    .as_of = as_of.value_or("")};
  if (question.category.empty()) question.category = "other";
  if (!question.as_of.empty() && !ParseTimestamp(question.as_of))
    return InvalidArgument("as_of must be ISO 8601, such as 2025-03-01");
  ASSIGN_OR_RETURN(question.project, TextAt(object, "project_id"));
  RETURN_IF_ERROR(ReadExpectations(object, question));
  file.questions.push_back(std::move(question));
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(kKeys, key) + std::ranges::count(file.unknown_keys, key) == 0)
      file.unknown_keys.push_back(key);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<QuestionFile> ReadQuestions(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(File opened, File::Open(path, File::Mode::kRead));
  LineReader reader(std::move(opened), kMaxLineBytes);
  QuestionFile file;
  while (true) {
    const absl::StatusOr<std::optional<std::string>> line = reader.Next();
    RETURN_IF_ERROR(Annotate(line.status(), path.string()));
    if (!*line) break;
    if (!utf8::IsValid(**line))
      return InvalidArgument("{}, line {}: it is not UTF-8; save the file as UTF-8", path.string(),
                             reader.line_number());
    if (utf8::Trim(**line).empty()) continue;
    RETURN_IF_ERROR(Annotate(AddQuestion(**line, reader.line_number(), file),
                             fmt::format("{}, line {}", path.string(), reader.line_number())));
  }
  if (file.questions.empty()) return InvalidArgument("{} holds no questions", path.string());
  return file;
}

std::string Comparable(std::string_view text) {
  std::string comparable;
  for (std::string_view rest = utf8::Trim(text); !rest.empty();) {
    if (const std::string_view word = utf8::TrimStart(rest); word.size() < rest.size()) {
      comparable += ' ';
      rest = word;
    }
    const std::string_view character = utf8::Prefix(rest, 1);
    comparable += character;
    rest.remove_prefix(character.size());
  }
  absl::AsciiStrToLower(&comparable);
  return comparable;
}

}  // namespace remora::cli::dashboard
