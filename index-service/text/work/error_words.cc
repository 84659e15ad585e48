#include "index-service/text/work/error_words.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>

#include "index-service/text/patterns.h"

namespace remora::work {
namespace {

std::string WithoutCircumstances(std::string_view line) {
  static const LazyRE2 suggestion = {R"((?i)[;.,]? \(?(?:did you mean|perhaps you meant).*)"};
  // The program or file that speaks, and the place in it.
  static const LazyRE2 speaker = {
      R"(^(?:(?:= note|vet|\S*[/.]\S*|\w*sh(?:: (?:line )?\d+)?|g?make(?:\[\d+\])?|cc1\w*)(?::| -) +|\d+:\d+ +)+)"};
  static const LazyRE2 exception = {R"(^(?:\w+\.)+([A-Z]\w+: ))"};
  // A port that a server listens on says which server it is. One that the system chose says nothing.
  static const LazyRE2 address = {R"((?:\b(?:\d{1,3}\.){3}\d{1,3}|\blocalhost|\[?::1?\]?):(\d+)\b)"};
  static const LazyRE2 incidental = {
      R"([^\s'"`(]*\.\w+(?::\d+)+|\(\d+,\d+\)|\S+:\(\.\S*\)|\b(?:line|column|col|pid|PID|offset|position|goroutine)[ =]\d+|)"
      R"(\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b|\b(?:\d{1,3}\.){3}\d{1,3}\b|)"
      R"(\d{4}[-/]\d\d[-/]\d\dT?|\d\d?:\d\d:\d\d[\d.,:+Z-]*|\b\d+(?:\.\d+)? ?(?:[mnµ]?s|seconds?)\b|\(imported by \S+\)|\b\d{5,}\b|\btmp\w{6,})"};
  std::string text(line);
  RE2::Replace(&text, *suggestion, "");
  RE2::Replace(&text, *exception, R"(\1)");
  RE2::Replace(&text, *speaker, "");
  RE2::GlobalReplace(&text, *address, R"( \1)");
  RE2::GlobalReplace(&text, *incidental, " ");
  return text;
}

// The name of a package is no path, though it may have slashes.
bool IsPath(std::string_view word) {
  static const LazyRE2 package = {R"(^(?:@|\w+://|[\w-]+(?:\.[\w-]+)+/))"};
  static const LazyRE2 path = {R"([/\\]\w|\.(?:py|rs|go|[cm]?[jt]sx?|[ch](?:c|h|pp|xx)?|o|java|rb)$)"};
  return text::PartialMatch(word, path) && !text::PartialMatch(word, package);
}

}  // namespace

std::vector<std::string> ErrorWords(std::string_view line) {
  static const LazyRE2 edges = {R"(([(\[<]*['"`‘“]*)(.+?)['"`’”]*[)\]>]*[.,:;]*)"};
  static const LazyRE2 vague = {
      R"((?i)(?:(?:fatal|error|errors|failed|failure|fail|build|command|tests?|compilation|an|unknown|occurred|\d+|)"
      R"(segmentation|fault|core|dumped|aborted|killed|permission|denied|timed|out|\w+error|\w*exception|npm|err!) ?)*)"};
  struct Word {
    std::string text;
    bool is_path = false;
  };
  std::vector<Word> all;
  bool has_subject = false;
  const std::string text = WithoutCircumstances(line);
  for (const absl::string_view token : absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    std::string opening;
    Word word;
    if (!RE2::FullMatch({token.data(), token.size()}, *edges, &opening, &word.text)) continue;
    const bool is_quoted = opening.find_first_not_of("([<") != std::string::npos;
    if (!is_quoted && word.text.find_first_not_of("()[]<>:,.;'\"`") == std::string::npos) continue;
    word.is_path = IsPath(word.text);
    has_subject = has_subject || (is_quoted && !word.is_path);
    all.push_back(std::move(word));
  }
  std::vector<std::string> words;
  for (const Word& word : all) {
    if (!word.is_path) words.push_back(word.text);
    if (word.is_path && !has_subject) words.push_back(word.text.substr(word.text.find_last_of("/\\") + 1));
  }
  if (text::FullMatch(absl::StrJoin(words, " "), vague)) words.clear();
  return words;
}

}  // namespace remora::work
