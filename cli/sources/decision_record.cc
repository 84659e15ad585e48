#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "cli/sources/document.h"
#include "cli/sources/front_matter.h"
#include "cli/sources/outline.h"
#include "common/local_time.h"
#include "common/utf8.h"

namespace remora::cli::sources {
namespace {

// Takes the lines that give a field, such as "* **Status:** accepted" or "| Date | 2024-03-01 |", out of
// `block`.
void TakeFields(std::string& block, capture::Fields& fields) {
  static const LazyRE2 field = {
      R"((?i)[\s*_|>-]*(status|date|deciders|decision-makers|authors?|superseded by)[\s*_]*[:|][\s*_]*(.*))"};
  static const LazyRE2 table_frame = {R"((?i)(?:[\s|:-]|field|value)*\|\s*)"};
  std::vector<std::string> lines = absl::StrSplit(block, '\n');
  std::erase_if(lines, [&](const std::string& line) {
    std::string name;
    std::string value;
    if (!RE2::FullMatch(line, *field, &name, &value)) return RE2::FullMatch(line, *table_frame);
    fields[absl::AsciiStrToLower(name)] += value + "\n";
    return true;
  });
  block = absl::StrJoin(lines, "\n");
}

bool HoldsNoLonger(capture::Fields& fields) {
  // "Accepted" may stand above "Superseded by 7". "Supersedes 3" says the opposite.
  static const LazyRE2 ended = {
      R"((?im)^[^\pL\n]*(?:super[sc]eded|rejected|deprecated|withdrawn|obsolete|replaced|declined|abandoned)\b|)"
      R"((?:[,;(.]|now|but)\s*super[sc]eded by)"};
  static const LazyRE2 open = {R"((?i)^[^\pL]*(?:proposed|draft|pending|under review|in review)\b)"};
  static const LazyRE2 taken = {R"((?i)\b(?:accepted|approved|adopted)\b)"};
  static const LazyRE2 successor = {R"(\d|\]\()"};
  const std::string& status = fields["status"];
  return RE2::PartialMatch(status, *ended) || RE2::PartialMatch(fields["superseded by"], *successor) ||
         (RE2::PartialMatch(status, *open) && !RE2::PartialMatch(status, *taken));
}

std::optional<absl::Time> DayIn(const std::string& field) {
  static const LazyRE2 day = {R"((\d{4}-\d\d-\d\d))"};
  std::string found;
  return RE2::PartialMatch(field, *day, &found) ? ParseLocalTime(found) : std::nullopt;
}

// The outcome comes first.
void AddPart(const std::string& heading, const std::string& body, bool is_opening,
             std::vector<std::string>& parts) {
  static const LazyRE2 decides = {R"((?i)(?:the )?decision(?: outcome)?:?|outcome|resolution)"};
  if (RE2::FullMatch(heading, *decides)) {
    parts.insert(parts.begin(), body);
  } else {
    parts.push_back(is_opening ? body : fmt::format("{}: {}", heading, body));
  }
}

}  // namespace

Document ReadDecision(const std::string& text) {
  static const LazyRE2 number = {R"((?i)^(?:adr[\s#-]*\d+|\d+[.:]|\d{3,})[\s.:-]*)"};
  Page page = ParsePage(text);
  capture::Fields fields;
  for (const auto& [name, value] : page.front_matter) fields[absl::AsciiStrToLower(name)] = value + "\n";
  Outline outline = OutlineOf(page.body);
  std::string title = page.front_matter["title"];
  std::vector<std::string> parts;
  for (size_t i = 0; i < outline.sections.size(); ++i) {
    Section& section = outline.sections[i];
    const std::string heading(section.heading());
    const std::string name = absl::AsciiStrToLower(heading);
    const bool is_field = name == "status" || name == "date";
    const bool is_title = i == 1 && !is_field && (title.empty() || title == heading);
    if (is_title) title = heading;
    const bool is_opening = i == 0 || is_title;
    if (is_opening) {
      for (Section::Block& block : section.blocks) TakeFields(block.text, fields);
    }
    const std::string body(utf8::Trim(absl::StrJoin(PartsOf(section, SIZE_MAX / 2), "\n\n")));
    if (is_field) fields[name] += body + "\n";
    if (name.starts_with("status:")) fields["status"] += heading.substr(heading.find(':') + 1) + "\n";
    if (is_field || body.empty()) continue;
    AddPart(heading, body, is_opening, parts);
  }
  if (HoldsNoLonger(fields)) return {.is_void = true};
  if (parts.empty()) return {};
  std::string subject = title;
  RE2::Replace(&subject, *number, "");
  if (!subject.empty()) parts.front().insert(0, subject + ":\n");
  return {.passages = {{.text = absl::StrJoin(parts, "\n\n"),
                        .kind = "decision",
                        .time = DayIn(fields["date"]),
                        .heading = std::string(utf8::Prefix(title, 200))}},
          .code_spans = std::move(outline.code_spans)};
}

bool IsDecisionRecord(std::string_view path) {
  static const LazyRE2 record = {
      R"((?i)(?:^|/)\.?(?:adrs?|(?:architecture[-_]|design[-_])?decision(?:s|[-_]records|[-_]log))/.*\.md$)"};
  static const LazyRE2 other = {R"((?i)/(?:readme|_?index|[^/]*template|template[^/]*)\.md$)"};
  const re2::StringPiece name(path.data(), path.size());
  return RE2::PartialMatch(name, *record) && !RE2::PartialMatch(name, *other);
}

}  // namespace remora::cli::sources
