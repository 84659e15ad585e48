// Tables with a column of secrets: Markdown, a database client's, CSV and TSV.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <string>

#include "common/utf8.h"
#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_rules.h"
#include "index-service/text/secrets/secret_values.h"

namespace remora::text {
namespace {

constexpr size_t kLongestRow = 1000;

// Removes the first line from `text`. Empty if it is too long for a row.
std::string_view TakeRow(std::string_view& text) {
  const size_t end = std::min(text.substr(0, kLongestRow).find('\n'), text.size());
  if (end > kLongestRow) return "";
  const std::string_view row = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return row;
}

// Without the quotes or the emphasis around it.
std::string_view CellAt(std::string_view row, char separator, ptrdiff_t column) {
  for (; column > 0; --column) row.remove_prefix(row.find(separator) + 1);
  std::string_view cell = utf8::Trim(row.substr(0, row.find(separator)));
  for (const std::string_view mark : {"**", "`", "\"", "'"}) {
    if (cell.size() > 2 * mark.size() && cell.starts_with(mark) && cell.ends_with(mark))
      cell = cell.substr(mark.size(), cell.size() - 2 * mark.size());
  }
  return cell;
}

// The values under the heading that is the match's group.
std::vector<std::string_view> ColumnUnder(const SecretMatch& match) {
  std::string_view left = Tail(match.before, kLongestValue);
  if (left.size() < match.before.size() && !IsOneOf('\n', left)) return {};
  left.remove_prefix(left.rfind('\n') + 1);
  std::string_view rest = match.after;
  const std::string_view right = TakeRow(rest);
  const std::string heading = std::string(left).append(match.group).append(right);
  const size_t first = IsOneOf('|', heading) ? heading.find('|') : heading.find_first_of(",;\t");
  if (first == std::string::npos) return {};
  const char separator = heading[first];
  // A list of arguments has commas too, but also spaces or brackets.
  static const LazyRE2 names = {R"((?:[^\s,;()=\[\]{}][^,;()=\[\]{}]*[,;\t]?)*)", kBytes};
  static const LazyRE2 rule = {R"([\s|+:]*-[-\s|+:=]*)", kBytes};
  if (separator == '|' ? !FullMatch(TakeRow(rest), rule) : !FullMatch(heading, names)) return {};

  const ptrdiff_t column = std::ranges::count(left, separator);
  const ptrdiff_t separators = std::ranges::count(heading, separator);
  std::vector<std::string_view> cells;
  while (!rest.empty()) {
    const std::string_view row = TakeRow(rest);
    const ptrdiff_t found = std::ranges::count(row, separator);
    if (separator == '|' ? found < std::max<ptrdiff_t>(column, 1) : found != separators) break;
    const std::string_view cell = CellAt(row, separator, column);
    // Another heading has its own match, and reading on for each would not take linear time.
    if (cell.find(match.group) != std::string_view::npos && !LooksLikePassword(cell)) break;
    if (!IsOneOf(' ', cell) && CouldBeSecret({.text = cell})) cells.push_back(cell);
  }
  return cells;
}

void PasswordColumn(const SecretMatch& match, std::vector<Secret>& secrets) {
  for (const std::string_view cell : ColumnUnder(match)) {
    if (LooksRandom(cell) || (LooksLikePassword(cell) && !IsVariableName(cell)))
      secrets.push_back({cell, kPasswordKind});
  }
}

void KeyColumn(const SecretMatch& match, std::vector<Secret>& secrets) {
  for (const std::string_view cell : ColumnUnder(match)) {
    if (LooksRandom(cell) && !IsCode(cell)) secrets.push_back({cell, kTokenKind});
  }
}

// No space may follow a comma, or most source files would cost another pass for their lists of arguments.
std::string HeadingOf(std::string_view nouns) {
  return absl::StrCat(R"((?im)(?:^ ?|\| *|[,;\t])[*`"]*(?:[a-z]+[ _])?()", std::string(nouns),
                      R"()s?(?: \(\w+\))?[*`"]* *(?:[|,;\t]|\r?$))");
}

}  // namespace

std::vector<SecretRule> TableRules() {
  return {
      {HeadingOf(absl::StrCat(std::string(kPasswordNouns), "|pass|pwd?")), PasswordColumn},
      {HeadingOf("(?:api|access|secret)[ _]?key|secret|token"), KeyColumn},
  };
}

}  // namespace remora::text
