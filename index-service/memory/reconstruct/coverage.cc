#include "index-service/memory/reconstruct/coverage.h"

#include <algorithm>
#include <set>

#include "common/utf8.h"
#include "index-service/text/literals.h"
#include "index-service/text/terms.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::reconstruct {
namespace {

std::set<std::string> TermsOf(std::string_view text) {
  std::set<std::string> terms;
  text::ForEachTerm(text, [&](const text::Term& term) { terms.emplace(term.key); });
  return terms;
}

}  // namespace

std::vector<QueryPart> CoverageOf(std::string_view query, std::span<const Row* const> rows) {
  std::vector<std::set<std::string>> held;
  held.reserve(rows.size());
  for (const Row* row : rows) held.push_back(TermsOf(row->body));

  const std::string normalized = text::Normalize(query);
  std::vector<QueryPart> parts;
  std::string_view counted = normalized;  // What is left after the `characters` counted so far.
  size_t characters = 0;
  for (const text::Token& token : text::Tokens(normalized)) {
    const std::set<std::string> terms = TermsOf(token.text);
    if (terms.empty()) continue;
    const auto skipped = static_cast<size_t>(token.text.data() - counted.data());
    characters += utf8::Length(counted.substr(0, skipped));
    counted.remove_prefix(skipped);
    QueryPart part{.span = {characters, characters + utf8::Length(token.text)},
                   .identifier = text::IsIdentifier(token.text)};
    for (size_t i = 0; i < rows.size(); ++i) {
      if (std::ranges::includes(held[i], terms)) part.holders.push_back(rows[i]->ref);
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace remora::reconstruct
